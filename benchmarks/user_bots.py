"""Python bots beside OpenSpiel on W1: the README's, random ones, and a network."""

import tempfile
from pathlib import Path
from statistics import median

from common import ONE_CORE, ROUNDS, keep_to_one_core, ratio, run_peer, run_tournament
from shared_deals import readme_bot

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"


def pair(file: Path) -> str:
    return f"bots=[{file},{file}]"


def work(scratch: Path) -> dict[str, list[str]]:
    (mine := scratch / "my_bot.py").write_text(readme_bot())
    network = pair(EXAMPLES / "network.py")
    # Each lasts several seconds, so that the audits are a small part of it.
    return {
        "README's, by default": ["cluster=inline", f"bots=[{mine},tight]", "hands=6e5"],
        "plain Bot": [*ONE_CORE, pair(HERE / "plain.py"), "hands=3e6"],
        "BatchBot": [*ONE_CORE, pair(HERE / "vectorised.py"), "hands=4e6"],
        "network": [*ONE_CORE, network, "hands=1e6"],
        "network, one by one": [*ONE_CORE, network, "batch_size=1", "hands=8000"],
    }


def main(scratch: Path) -> None:
    keep_to_one_core()
    print(f"{'bots':<22}{'hands/s':>12}{'x OpenSpiel':>13}{'decisions':>11}")
    speeds = {}
    for name, words in work(scratch).items():
        ours, spiel = [], []
        for _ in range(ROUNDS):
            reading = run_tournament(*words)
            ours.append(reading.hands_per_second)
            if peer := run_peer("openspiel", "W1", 1):
                spiel.append(peer.hands_per_second)
        speeds[name] = median(ours)
        figures = f"{speeds[name]:>12,.0f}{ratio(ours, spiel, '.2f'):>13}"
        print(f"{name:<22}{figures}{reading.decisions_per_hand:>11.2f}", flush=True)
    gain = speeds["network"] / speeds["network, one by one"]
    print(f"Batches make the network {gain:.0f} times as fast.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
