"""A bot that waits half a second for each decision: many tables at once, beside one at a time."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

BOT = """
import asyncio
from tournament import Action, Bot

class Waits(Bot):
    async def act(self, obs):
        await asyncio.sleep(0.5)
        return Action.call()
"""


def hands_a_second(folder: Path, concurrency: int, hands: int) -> float:
    """Against `caller`, every hand has the same four decisions."""
    out = folder / str(concurrency)
    words = [f"bots=[{folder / 'waits.py'},caller]", f"hands={hands}", f"out={out}", "seed=1"]
    words += [f"bots.waits.resources.concurrency={concurrency}", *sys.argv[1:]]
    command = [sys.executable, "-m", "tournament", "run", *words]
    subprocess.run(command, check=True, capture_output=True)
    manifest = json.loads((out / "manifest.json").read_text())
    return float(manifest["hands_played"] / manifest["play_seconds"])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "waits.py").write_text(BOT)
        alone = hands_a_second(folder, 1, 6)
        print(f"{'at once':>8}{'hands':>8}{'hands/s':>10}{'x one by one':>14}")
        for concurrency, hands in (16, 250), (64, 1000), (1024, 10_000):
            speed = hands_a_second(folder, concurrency, hands)
            print(f"{concurrency:>8}{hands:>8,}{speed:>10.1f}{speed / alone:>14.1f}", flush=True)


if __name__ == "__main__":
    main()
