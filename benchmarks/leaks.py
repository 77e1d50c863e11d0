"""What counting leaks costs a whole run, its tables included, with the quickest bots there are."""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from common import keep_to_one_core

import tournament

HERE = Path(__file__).resolve().parent
HANDS, ROUNDS = 300_000, 9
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


def pairs(**keys: Any) -> list[tuple[float, float]]:
    """Without leaks and with them, in turn, so that a busy machine slows both alike."""
    seconds(**keys | {"hands": 1000})
    return [(seconds(leaks=False, **keys), seconds(leaks=True, **keys)) for _ in range(ROUNDS)]


def main() -> None:
    keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        calls, folds = Path(scratch, "calls.py"), Path(scratch, "folds.py")
        for file, action in (calls, "call"), (folds, "fold"):
            file.write_text(TRIVIAL.format(action))
        work: dict[str, dict[str, Any]] = {
            "a Bot that folds, against raiser": {"bots": [folds, "raiser"]},
            "the same, with luck=false": {"bots": [folds, "raiser"], "luck": False},
            "a Bot that calls, against tight": {"bots": [calls, "tight"]},
            "random against random, built in": {"bots": ["random", "random"]},
        }
        for name, keys in work.items():
            speed = median(off / on for off, on in pairs(hands=HANDS, report=False, **keys))
            print(f"{name}: {speed:.0%} of its speed with leaks=false", flush=True)
        added = median(on - off for off, on in pairs(hands=20_000, bots=[calls, "tight"]))
        print(f"A short run with its report takes {added * 1000:.0f} ms more.")


if __name__ == "__main__":
    main()
