"""What counting leaks costs a whole run, its tables and report included, with the quickest bots there are."""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from common import keep_to_one_core

import tournament

HERE = Path(__file__).resolve().parent
HANDS, ROUNDS = 500_000, 5
TRIVIAL = """from tournament import Action, Bot
ACTION = Action.{}()
class Trivial(Bot):
    def act(self, obs):
        return ACTION
"""


def seconds(**keys: Any) -> float:
    """Of the processor's time."""
    with tempfile.TemporaryDirectory() as scratch:
        began = time.process_time()
        tournament.run(cluster="inline", seed=1, out=Path(scratch, "run"), progress=False, **keys)
        return time.process_time() - began


def main() -> None:
    keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        calls, folds = Path(scratch, "calls.py"), Path(scratch, "folds.py")
        for file, action in (calls, "call"), (folds, "fold"):
            file.write_text(TRIVIAL.format(action))
        work: dict[str, dict[str, Any]] = {
            "a Bot that calls, against tight": {"bots": [calls, "tight"]},
            "the caller, with luck=false": {"bots": [calls, "tight"], "luck": False},
            "a Bot that folds, against raiser": {"bots": [folds, "raiser"]},
            "the folder, with luck=false": {"bots": [folds, "raiser"], "luck": False},
            "a random Bot, at six seats": {"bots": [HERE / "plain.py", "random"], "seats": 6},
            "a random BatchBot": {"bots": [HERE / "vectorised.py", "random"]},
            "random against random, built in": {"bots": ["random", "random"]},
        }
        print(f"{'bots':<36}{'hands/s, off':>14}{'speed with leaks':>18}")
        for name, keys in work.items():
            seconds(hands=1000, **keys)
            hands = HANDS * 2 // keys.get("seats", 2)
            pairs = [
                [seconds(hands=hands, leaks=leaks, **keys) for leaks in (False, True)]
                for _ in range(ROUNDS)
            ]
            speed = hands / median(off for off, _ in pairs)
            print(
                f"{name:<36}{speed:>14,.0f}{median(off / on for off, on in pairs):>18.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
