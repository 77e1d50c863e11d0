"""What adding one bot to a league of 499 costs, beside making that league."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BOTS = 500
HANDS = int(sys.argv[1]) if sys.argv[1:] else 256


def update(folder: Path, bots: int, *words: str) -> tuple[float, int]:
    """The seconds of CPU that it takes, and the hands that it plays."""
    grid = f"bots.tight.grid.bluff={[number / 1000 for number in range(bots)]}".replace(" ", "")
    began = os.times()
    command = [sys.executable, "-m", "tournament", "league", str(folder), *words, grid]
    subprocess.run(command, check=True, capture_output=True)
    ended = os.times()
    seconds = ended.children_user + ended.children_system
    seconds -= began.children_user + began.children_system
    return seconds, json.loads((folder / "manifest.json").read_text())["hands_added"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "league")
        keys = "bots=[tight]", f"hands={HANDS}", "seed=1", "cluster=inline"
        readings = {
            f"making a league of {BOTS - 1}": update(folder, BOTS - 1, *keys),
            "adding one bot": update(folder, BOTS),
            "changing nothing": update(folder, BOTS),
        }
    whole = next(iter(readings.values()))[0]
    for name, (seconds, hands) in readings.items():
        print(f"{name:<24}{hands:>12,} hands {seconds:7.1f} s {seconds / whole:7.1%}")


if __name__ == "__main__":
    main()
