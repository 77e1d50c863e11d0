"""W1 with bots that are not built in, beside OpenSpiel; and what batches do for a network."""

from pathlib import Path
from statistics import median

from common import ROUNDS, keep_to_one_core, run_peer, run_tournament
from speed import long_enough, ratio

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"


def pair(file: Path) -> str:
    return f"bots=[{file},{file}]"


WORK = {
    "plain Bot": [pair(HERE / "plain.py")],
    "BatchBot": [pair(HERE / "vectorised.py")],
    "network": [pair(EXAMPLES / "network.py")],
    "network, one by one": [pair(EXAMPLES / "network.py"), "batch_size=1"],
}


def main() -> None:
    keep_to_one_core()
    print(f"{'bots':<22}{'hands/s':>12}{'x OpenSpiel':>13}{'decisions':>11}")
    speeds = {}
    for name, words in WORK.items():
        sized = long_enough(
            words, 100_000 if name in ("plain Bot", "BatchBot", "network") else 12_000
        )
        ours, spiel = [], []
        for _ in range(ROUNDS):
            ours.append(run_tournament(*sized))
            spiel.append(run_peer("openspiel", "W1", 1))
        speeds[name] = median(reading.hands_per_second for reading in ours)
        figures = f"{speeds[name]:>12,.0f}{ratio(ours, spiel, '.2f'):>13}"
        print(f"{name:<22}{figures}{ours[0].decisions_per_hand:>11.2f}", flush=True)
    gain = speeds["network"] / speeds["network, one by one"]
    print(f"Batches make the network {gain:.0f} times as fast.")


if __name__ == "__main__":
    main()
