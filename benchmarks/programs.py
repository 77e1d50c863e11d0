"""What a program's decision costs, in bare round trips, with the starts of its processes counted.

Every time is CPU time on one core, of all processes. The same program has both seats.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ROUNDS, keep_to_one_core
from round_trips import decision_seconds, pipe_round_trip, tcp_round_trip

HERE = Path(__file__).resolve().parent
ENTRIES = HERE.parent / "examples/entries"
PYTHON = [sys.executable, "-S"]  # What the installed packages add to each start is left out.
STARTS = 20


def json_program(file: Path, **settings: object) -> dict[str, object]:
    entry = {"command": [*PYTHON, file.name], "protocol": "json", "folder": str(file.parent)}
    return entry | {"price": 0.3} | settings


PLAIN = json_program(ENTRIES / "odds/odds.py")
BRIEF = HERE / "brief_odds.py"
DEFAULTS = ["luck=auto", "duplicate=true", "record=sample"]
WORK = {  # With the hands to play, and any other keys.
    "JSON": (PLAIN, 20_000, []),
    "JSON, only_new": (json_program(BRIEF), 20_000, []),
    "JSON, only_new and tables": (json_program(BRIEF, asks={"tables": 100}), 20_000, []),
    "JSON, fields and tables": (json_program(ENTRIES / "odds/quick.py"), 60_000, []),
    "JSON, default settings": (PLAIN, 20_000, DEFAULTS),
    "ACPC": (str(ENTRIES / "pairs"), 20_000, []),
}


def start_seconds() -> float:
    """Of a Python program that reads JSON."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(STARTS):
        subprocess.run([*PYTHON, "-c", "import json"], check=True)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / STARTS


def main() -> None:
    keep_to_one_core()
    print(f"{'a decision':<30}{'µs':>8}{'round trip':>12}{'times':>8}")
    for name, (entry, hands, keys) in WORK.items():
        peer = tcp_round_trip if name == "ACPC" else pipe_round_trip
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "programs.yaml")
            config.write_text(json.dumps({"bots": {"a": entry, "b": entry}}))
            pairs = [(decision_seconds([str(config), *keys], hands), peer()) for _ in range(ROUNDS)]
        ours, bare = (1e6 * median(each) for each in zip(*pairs, strict=True))
        print(f"{name:<30}{ours:>8.1f}{bare:>12.1f}{ours / bare:>8.1f}", flush=True)
    print(f"Starting Python and importing json takes {1000 * start_seconds():.0f} ms.")


if __name__ == "__main__":
    main()
