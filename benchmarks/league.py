"""What adding one bot to a league costs, beside making that league, as bots and hands grow.

Each argument is a size, such as 500x640 for 500 bots and 640 hands a matchup.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = sys.argv[1:] or ["250x64", "250x640", "500x64", "500x256"]


def update(folder: Path, bluffs: range, *words: str) -> tuple[float, int]:
    """The seconds of CPU that it takes, and the hands that it plays."""
    grid = f"bots.tight.grid.bluff={[number / 1000 for number in bluffs]}".replace(" ", "")
    began = os.times()
    command = [sys.executable, "-m", "tournament", "league", str(folder), *words, grid]
    subprocess.run(command, check=True, capture_output=True)
    ended = os.times()
    seconds = ended.children_user + ended.children_system
    seconds -= began.children_user + began.children_system
    return seconds, json.loads((folder / "manifest.json").read_text())["hands_added"]


def main() -> None:
    for size in SIZES:
        bots, hands = map(int, size.split("x"))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "league")
            keys = "bots=[tight]", f"hands={hands}", "seed=1", "cluster=inline"
            readings = {
                f"making a league of {bots - 1}": update(folder, range(bots - 1), *keys),
                "adding one bot": update(folder, range(bots)),
                "changing nothing": update(folder, range(bots)),
                "replacing one bot": update(folder, range(1, bots + 1)),
            }
        print(f"{bots} bots, {hands:,} hands a matchup")
        whole = next(iter(readings.values()))[0]
        for name, (seconds, played) in readings.items():
            print(
                f"  {name:<24}{played:>12,} hands {seconds:7.1f} s {seconds / whole:7.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
