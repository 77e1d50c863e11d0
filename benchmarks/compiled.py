"""W1 with a compiled bot that chooses at random, beside the floor and the built-in `random`."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ROUNDS, keep_to_one_core, run_peer, run_tournament
from speed import ONE_CORE, W1, ratio

SOURCE = Path(__file__).resolve().with_name("at_random.c")
HANDS = 30_000_000


def build(folder: str) -> Path:
    library = Path(folder, "at_random.so")
    include = subprocess.check_output([sys.executable, "-m", "tournament", "--include"], text=True)
    flags = ["-O2", "-shared", "-fPIC", f"-I{include.strip()}"]
    subprocess.run(["cc", *flags, "-o", library, SOURCE], check=True)
    return library


def main() -> None:
    keep_to_one_core()
    print(f"{'bots':<12}{'hands/s':>12}{'of floor':>10}{'decisions':>11}")
    with tempfile.TemporaryDirectory() as folder:
        library = build(folder)
        compiled = ["limit=no_limit", f"bots=[{library},{library}]"]
        for name, words in {"compiled": compiled, "built in": W1}.items():
            ours, floor = [], []
            for _ in range(ROUNDS):
                ours.append(run_tournament(*ONE_CORE, *words, f"hands={HANDS}"))
                floor.append(run_peer("floor", "W1", 2))
            decisions = ours[0].decisions_per_hand
            if floor[0] and abs(decisions / floor[0].decisions_per_hand - 1) > 0.01:
                sys.exit(f"{name} is not the floor's work: {decisions:.2f} decisions a hand.")
            speed = median(reading.hands_per_second for reading in ours)
            share = ratio(ours, floor, ".0%")
            print(f"{name:<12}{speed:>12,.0f}{share:>10}{decisions:>11.2f}", flush=True)


if __name__ == "__main__":
    main()
