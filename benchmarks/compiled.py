"""W1 with a compiled bot that chooses at random, beside the floor.

A run is timed by its `play_seconds`, which take in its audits, and it shares one core with them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ONE_CORE, ROUNDS, check_same_work, keep_to_one_core, run_peer, run_tournament

SOURCE = Path(__file__).resolve().with_name("at_random.c")
LENGTHS = 10_000_000, 40_000_000  # The audits cost about the same in both.


def build(folder: str) -> Path:
    library = Path(folder, "at_random.so")
    include = subprocess.check_output([sys.executable, "-m", "tournament", "--include"], text=True)
    flags = ["-O2", "-shared", "-fPIC", f"-I{include.strip()}"]
    subprocess.run(["cc", *flags, "-o", library, SOURCE], check=True)
    return library


def measure(library: Path, hands: int) -> tuple[float, float, float]:
    """One run's hands a second, its share of the floor, and its decisions a hand."""
    bots = f"bots=[{library},{library}]"
    ours = run_tournament(*ONE_CORE, "limit=no_limit", bots, f"hands={hands}")
    floor = run_peer("floor", "W1", 2)
    assert floor is not None, "it needs only the compiler that built the bot"
    check_same_work("the compiled bot's play", ours, floor)
    speed = ours.hands_per_second
    return speed, speed / floor.hands_per_second, ours.decisions_per_hand


def main() -> None:
    keep_to_one_core()
    print(f"{'compiled bot':<20}{'hands/s':>12}{'of floor':>10}{'decisions':>11}")
    with tempfile.TemporaryDirectory() as folder:
        library = build(folder)
        for hands in LENGTHS:
            readings = [measure(library, hands) for _ in range(ROUNDS)]
            speed, share, decisions = map(median, zip(*readings, strict=True))
            print(f"{f'{hands:,} hands':<20}{speed:>12,.0f}{share:>10.0%}{decisions:>11.2f}")


if __name__ == "__main__":
    main()
