"""W1 with a compiled bot that chooses at random, beside the floor.

Its share of the floor is given for a whole run's `play_seconds`, which take in the audits; and for
the processor time, in all processes, that a long run takes beyond a short one.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ROUNDS, Reading, keep_to_one_core, run_peer, run_tournament
from speed import ONE_CORE

SOURCE = Path(__file__).resolve().with_name("at_random.c")
SHORT, LONG = 10_000, 30_000_000


def build(folder: str) -> Path:
    library = Path(folder, "at_random.so")
    include = subprocess.check_output([sys.executable, "-m", "tournament", "--include"], text=True)
    flags = ["-O2", "-shared", "-fPIC", f"-I{include.strip()}"]
    subprocess.run(["cc", *flags, "-o", library, SOURCE], check=True)
    return library


def timed_run(library: Path, hands: int) -> tuple[Reading, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    bots = f"bots=[{library},{library}]"
    reading = run_tournament(*ONE_CORE, "limit=no_limit", bots, f"hands={hands}")
    return reading, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    keep_to_one_core()
    speeds: dict[str, list[tuple[float, float]]] = {"whole run": [], "each further hand": []}
    with tempfile.TemporaryDirectory() as folder:
        library = build(folder)
        for _ in range(ROUNDS):
            short_seconds = timed_run(library, SHORT)[1]
            ours, seconds = timed_run(library, LONG)
            floor = run_peer("floor", "W1", 2)
            assert floor is not None, "it needs only the compiler that built the bot"
            if abs(ours.decisions_per_hand / floor.decisions_per_hand - 1) > 0.01:
                sys.exit(f"not the floor's work: {ours.decisions_per_hand:.2f} decisions a hand.")
            further = (LONG - SHORT) / (seconds - short_seconds)
            speeds["whole run"].append((ours.hands_per_second, floor.hands_per_second))
            speeds["each further hand"].append((further, floor.hands_per_second))
    print(f"{'compiled bot':<20}{'hands/s':>12}{'of floor':>10}{'decisions':>11}")
    for name, pairs in speeds.items():
        speed, share = median(a for a, _ in pairs), median(a / b for a, b in pairs)
        print(f"{name:<20}{speed:>12,.0f}{share:>10.0%}{ours.decisions_per_hand:>11.2f}")


if __name__ == "__main__":
    main()
