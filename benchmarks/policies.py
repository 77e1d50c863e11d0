"""What it costs to state a policy in place of `act`, and to answer one with a local best response.

Each figure is the CPU time of a heads-up hand, from the difference between two lengths of run.
"""

import io
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np

import tournament
from tournament import Action, Batch, BatchBot, Bot, Observation
from tournament.planning.plan import make_plan
from tournament.solve.local_response import save_local_response

ROW = np.array([0.25, 0.75, 0, 0, 0, 0])


class Acts(Bot):
    """Folds one time in four."""

    def act(self, obs: Observation) -> Action:
        return Action.fold() if self.rng.random() < 0.25 else Action.call()


class States(Bot):
    """States the same."""

    def policy(self, obs: Observation) -> dict[Action, float]:
        return {Action.fold(): 0.25, Action.call(): 0.75}


class ActsInBatches(BatchBot):
    """Folds one time in four."""

    def act(self, batch: Batch) -> Any:
        return np.where(batch.random[:, 0] < 0.25, self.FOLD, self.CALL)


class StatesInBatches(BatchBot):
    """States the same."""

    def policy(self, batch: Batch) -> Any:
        return np.tile(ROW, (len(batch), 1))


def entry(bot_class: type) -> str:
    return f"{Path(__file__).resolve()}:{bot_class.__name__}"


def microseconds(bots: list[Any], hands: int) -> float:
    seconds = []
    for length in (hands, hands, 3 * hands):  # The first run loads everything.
        with tempfile.TemporaryDirectory() as out, redirect_stderr(io.StringIO()):
            keys = {"cluster": "inline", "record": "none", "luck": False, "report": False}
            began = time.process_time()
            tournament.run(bots=bots, hands=length, seed=1, out=out, **keys)
            seconds.append(time.process_time() - began)
    return (seconds[2] - seconds[1]) / (2 * hands) * 1e6


def main() -> None:
    for acting, stating in [(Acts, States), (ActsInBatches, StatesInBatches)]:
        plain, stated = (microseconds([entry(c), "caller"], 100_000) for c in (acting, stating))
        print(f"{stating.__name__:<20}{stated:>8.1f} µs a hand, {stated / plain:.1f} times act's")
    print("A local best response, with its default settings, to")
    targets = {"a built-in bot": "caller", "a Bot": entry(States)}
    for name, target in (targets | {"a BatchBot": entry(StatesInBatches)}).items():
        plan = make_plan(None, {"bots": {"it": target, "other": "caller"}, "cluster": "inline"})
        with tempfile.TemporaryDirectory() as folder:
            save_local_response(Path(folder), plan.job.bots["it"])
            taken = microseconds([folder, target], 1000 if target == "caller" else 30)
        print(f"{name:<20}{taken / 1000:>8.2f} ms a hand", flush=True)


if __name__ == "__main__":
    main()
