"""What `record=moves` costs on W1, beside `record=none`, and how fast its hands come back."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ONE_CORE, ROUNDS, keep_to_one_core
from speed import W1

HANDS = 10_000_000
QUERIES = {
    "the first 5 hands": "hands.head(5).collect()",
    "the mean pot of all": "hands.select(pl.col('pot').mean()).collect(engine='streaming')",
}
_READER = """
import resource, sys, time
import polars as pl, tournament
began = time.process_time()
hands = tournament.load(sys.argv[1]).hands
{query}
print(time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def play(record: str, out: Path) -> float:
    """Hands a second."""
    words = [*ONE_CORE, *W1, f"record={record}", f"hands={HANDS}", "seed=1", f"out={out}"]
    subprocess.run(
        [sys.executable, "-m", "tournament", "run", *words], check=True, capture_output=True
    )
    return HANDS / float(json.loads((out / "manifest.json").read_text())["play_seconds"])


def main() -> None:
    keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        runs = [Path(scratch, str(turn)) for turn in range(ROUNDS)]
        shares = [play("moves", run) / play("none", run.with_suffix(".none")) for run in runs]
        size = sum(path.stat().st_size for path in (runs[0] / "moves").iterdir()) / HANDS
        print(f"record=moves: {median(shares):.0%} of record=none's speed, {size:.2f} bytes a hand")
        for name, query in QUERIES.items():
            command = [sys.executable, "-c", _READER.format(query=query), str(runs[0])]
            seconds, peak = map(float, subprocess.check_output(command).split())
            peak /= 2**20 if sys.platform == "darwin" else 2**10
            print(f"{name}, of {HANDS:,}: {seconds:.1f} CPU seconds, {peak:,.0f} MiB at most")


if __name__ == "__main__":
    main()
