"""Fits the weights of `network.py` to what each move wins against a random player.

python examples/train.py network.npz [HANDS]
"""

import sys

import numpy as np
from network import MOVES, Floats, features

from tournament import make_env

HIDDEN, STEP, SCALE = 32, 0.003, 1 / 8


def train(hands: int) -> tuple[Floats, Floats]:
    env, chance = make_env("holdem"), np.random.default_rng(1)
    inner, outer = chance.normal(0, 0.3, (9, HIDDEN)), chance.normal(0, 0.05, (HIDDEN, len(MOVES)))
    for hand in range(hands):
        env.reset(seed=hand)
        taken = []
        while not env.terminations["player_0"]:
            batch = env.batch()
            legal, inputs = batch.legal[0, MOVES], features(batch)[0] * SCALE
            values = np.maximum(inputs @ inner, 0) @ outer
            if env.agent_selection != "player_0" or chance.random() < 0.2:
                values = chance.random(len(MOVES))
            move = np.where(legal, values, -np.inf).argmax()
            if env.agent_selection == "player_0":
                taken.append((inputs, move))
            env.step(MOVES[move])
        for inputs, move in taken:
            hidden = np.maximum(inputs @ inner, 0)
            error = STEP * (env.rewards["player_0"] / 50 - hidden @ outer[:, move])
            inner += error * np.outer(inputs, outer[:, move] * (hidden > 0))
            outer[:, move] += error * hidden
    return inner, outer


if __name__ == "__main__":
    weights = train(int(sys.argv[2]) if sys.argv[2:] else 200_000)
    inner, outer = (np.rint(1000 * each).astype(np.int16) for each in weights)
    np.savez(sys.argv[1], inner=inner, outer=outer)
