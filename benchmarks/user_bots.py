"""W1 with bots that are not built in, beside OpenSpiel; and what batches do for a network."""

from pathlib import Path
from statistics import median

from common import ONE_CORE, ROUNDS, keep_to_one_core, long_enough, ratio, run_peer, run_tournament

SECONDS = 2.5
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
        trial = 12_000 if "batch_size=1" in words else 100_000
        sized = long_enough([*ONE_CORE, *words], SECONDS, trial)
        ours, spiel = [], []
        for _ in range(ROUNDS):
            reading = run_tournament(*sized)
            ours.append(reading.hands_per_second)
            if peer := run_peer("openspiel", "W1", 1):
                spiel.append(peer.hands_per_second)
        speeds[name] = median(ours)
        figures = f"{speeds[name]:>12,.0f}{ratio(ours, spiel, '.2f'):>13}"
        print(f"{name:<22}{figures}{reading.decisions_per_hand:>11.2f}", flush=True)
    gain = speeds["network"] / speeds["network, one by one"]
    print(f"Batches make the network {gain:.0f} times as fast.")


if __name__ == "__main__":
    main()
