"""What a call of `tournament.run` costs besides its hands, in a loop of short runs."""

import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import tournament

CASES: dict[str, tuple[int, dict[str, Any]]] = {  # How many calls are timed, and their keys.
    "inline": (30, {}),
    "inline, record=none": (30, {"record": "none"}),
    "inline, with a report": (5, {"report": True}),
    "on Ray": (10, {"cluster": "local"}),
    "on Ray, a Python bot": (
        5,
        {"cluster": "local", "bots": ["tight", Path(__file__).with_name("plain.py")]},
    ),
}
USUAL = {"bots": ["tight", "loose"], "cluster": "inline", "report": False, "progress": False}
_seeds = count()


def one_call(keys: dict[str, Any]) -> tuple[float, float]:
    """The milliseconds on the clock, and those of this process's CPU, for a run of 64 hands."""
    with tempfile.TemporaryDirectory() as out:
        began, used = time.perf_counter(), time.process_time()
        tournament.run(USUAL | keys, hands=64, seed=next(_seeds), out=out)
        return 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - used)


if __name__ == "__main__":
    print(f"{'ms a call':<24}{'first':>8}{'later':>8}{'CPU':>8}")
    for name, (calls, keys) in CASES.items():
        first, *later = (one_call(keys) for _ in range(1 + calls))
        clock, cpu = map(median, zip(*later, strict=True))
        print(f"{name:<24}{first[0]:>8,.0f}{clock:>8,.0f}{cpu:>8,.0f}", flush=True)
