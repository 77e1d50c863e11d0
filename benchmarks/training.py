"""Training steps for each second of CPU time, with their encoding, against OpenSpiel's."""

import importlib.util
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from common import ROUNDS, keep_to_one_core
from peers import WORKLOADS, openspiel_game

from tournament import Batch, BatchBot, make_env, make_vector_env

SECONDS = 0.7
Steps = Callable[[], int]  # Plays a little, and counts the learner's decisions.


def random_actions(masks: Any, numbers: Any) -> Any:
    """As in W1: uniform over those of fold, call, pot and all in that are legal."""
    can_fold, can_raise = masks[:, BatchBot.FOLD], masks[:, BatchBot.POT]
    choice = (numbers * (1 + can_fold + 2 * can_raise)).astype(np.int64) + 1 - can_fold
    return np.array([BatchBot.FOLD, BatchBot.CALL, BatchBot.POT, BatchBot.ALL_IN])[choice]


class RandomBatches(BatchBot):
    def act(self, batch: Batch) -> Any:
        return random_actions(batch.features[:, :6].astype(int), batch.random[:, 0])


def vector_steps(variant: str = "holdem", **keys: Any) -> Steps:
    env, chance = make_vector_env(variant, **keys), np.random.default_rng(1)
    _, infos = env.reset(seed=1)

    def steps() -> int:
        nonlocal infos
        masks = infos["action_mask"]
        *_, infos = env.step(random_actions(masks, chance.random(len(masks))))
        # A row that offers only a check is not counted: its hand is over.
        return int(np.count_nonzero(masks[:, BatchBot.FOLD] | masks[:, BatchBot.POT]))

    return steps


def pettingzoo_steps() -> Steps:
    env, chance = make_env("holdem", flat=True), random.Random(1)
    moves = BatchBot.FOLD, BatchBot.CALL, BatchBot.POT, BatchBot.ALL_IN

    def steps() -> int:
        env.reset()
        count = 0
        while not (last := env.last())[2]:
            env.step(chance.choice([move for move in moves if last[0]["action_mask"][move]]))
            count += 1
        return count

    return steps


def openspiel_steps() -> Steps:
    from open_spiel.python import rl_environment

    env, chance = rl_environment.Environment(openspiel_game(WORKLOADS["W1"])), random.Random(1)

    def steps() -> int:
        now, count = env.reset(), 0
        while not now.last():
            legal = now.observations["legal_actions"][now.observations["current_player"]]
            now, count = env.step([chance.choice(legal)]), count + 1
        return count

    return steps


def per_second(steps: Steps) -> float:
    count, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < SECONDS:
        count += steps()
    return count / seconds


def main() -> None:
    keep_to_one_core()
    rows = {
        "make_vector_env, itself": vector_steps(opponents="self"),
        "  at 64 tables": vector_steps(opponents="self", tables=64),
        "  at 8,192 tables": vector_steps(opponents="self", tables=8192),
        "  with SameStep": vector_steps(opponents="self", autoreset_mode="SameStep"),
        "  against random": vector_steps(opponents="random"),
        "  against a BatchBot": vector_steps(opponents=RandomBatches()),
        "make_env": pettingzoo_steps(),
    }
    if importlib.util.find_spec("pyspiel"):
        rows["OpenSpiel's rl_environment"] = openspiel_steps()
    readings = [{name: per_second(steps) for name, steps in rows.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(each[name] for each in readings) for name in rows}
    peer = medians.get("OpenSpiel's rl_environment")
    for name, pace in medians.items():
        ratio = f"{pace / peer:.1f}" if peer else "unknown"
        print(f"{name}: {pace:,.0f} steps a second; ours / OpenSpiel: {ratio}")


if __name__ == "__main__":
    main()
