"""What a program's decision costs, in bare round trips, with the starts of its processes counted.

Every time is CPU time on one core, of all processes. The same program has both seats.
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from common import keep_to_one_core
from round_trips import pipe_round_trip, print_cost, print_heading, tcp_round_trip

import tournament

HERE = Path(__file__).resolve().parent
ENTRIES = HERE.parent / "examples/entries"
PYTHON = [sys.executable, "-S"]  # What the installed packages add to each start is left out.
STARTS = 20
MATCH = 2000  # Hands, in both seatings.


def json_program(file: Path, **settings: object) -> dict[str, object]:
    entry = {"command": [*PYTHON, file.name], "protocol": "json", "folder": str(file.parent)}
    return entry | {"price": 0.3} | settings


PLAIN = json_program(ENTRIES / "odds/odds.py")
BRIEF = HERE / "brief_odds.py"
INLINE: dict[str, Any] = {"cluster": "inline", "report": False}
BARE = {"luck": False, "duplicate": False, "record": "none"}
WORK: dict[str, tuple[object, int, dict[str, Any]]] = {  # With the hands to play, and other keys.
    "JSON": (PLAIN, 8000, BARE),
    "JSON, only_new": (json_program(BRIEF), 8000, BARE),
    "JSON, only_new and tables": (json_program(BRIEF, asks={"tables": 100}), 8000, BARE),
    "JSON, fields and tables": (json_program(ENTRIES / "odds/quick.py"), 20_000, BARE),
    "ACPC": (str(ENTRIES / "pairs"), 10_000, BARE),
    "JSON, default settings": (PLAIN, 8000, {}),
}


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def spent(entry: object, keys: dict[str, Any], hands: int) -> tuple[float, int]:
    """The seconds that a run takes, and its decisions. It is played here, to spare the imports."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(StringIO()):
        began, bots, out = cpu_seconds(), {"a": entry, "b": entry}, Path(folder, "run")
        run = tournament.run(bots=bots, hands=hands, seed=1, out=out, **INLINE | keys)
        return cpu_seconds() - began, run.manifest["decisions"]


def start_seconds() -> float:
    """Of a Python program that reads JSON."""
    began = cpu_seconds()
    for _ in range(STARTS):
        subprocess.run([*PYTHON, "-c", "import json"], check=True)
    return (cpu_seconds() - began) / STARTS


def main() -> None:
    keep_to_one_core()
    print_heading()
    for name, (entry, hands, keys) in WORK.items():
        peer = tcp_round_trip if name == "ACPC" else pipe_round_trip
        spent(entry, keys, 10)
        print_cost(name, partial(spent, entry, keys), (MATCH, hands), peer)
    print(f"Starting Python and importing json takes {1000 * start_seconds():.0f} ms.")


if __name__ == "__main__":
    main()
