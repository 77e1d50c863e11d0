"""CPU time to start a hand and to copy one, against OpenSpiel, and to work out an exact equity."""

import importlib.util
import time
import timeit
from collections.abc import Callable
from functools import partial

from common import keep_to_one_core
from peers import WORKLOADS, openspiel_game

from tournament import Action, equity, start_hand

Call = Callable[[], object]


def microseconds(call: Call, number: int = 20_000) -> float:
    return min(timeit.repeat(call, timer=time.process_time, number=number)) / number * 1e6


def ours() -> dict[str, Call]:
    holdem, leduc = start_hand("holdem", seed=1), start_hand("leduc", seed=1)
    for hand, amount in (holdem, 6), (leduc, 2):
        hand.apply(Action.raise_to(amount))
        hand.apply(Action.call())
    return {
        "start_hand": partial(start_hand, "holdem", blinds=[1, 2], stacks=[200, 200]),
        "a copy on the flop": holdem.copy,
        "a copy in Leduc": leduc.copy,
    }


def theirs() -> list[Call]:
    """Its first state has no cards yet, and ours has."""
    import pyspiel

    game = openspiel_game(WORKLOADS["W1"])
    holdem, leduc = game.new_initial_state(), pyspiel.load_game("leduc_poker").new_initial_state()
    # Each has the hole cards, a raise, a call and the board.
    for state, numbers in (holdem, (0, 9, 18, 27, 2, 1, 36, 45, 50)), (leduc, (0, 2, 2, 1, 4)):
        for number in numbers:
            state.apply_action(number)
    return [game.new_initial_state, holdem.clone, leduc.clone]


def main() -> None:
    keep_to_one_core()
    peers = theirs() if importlib.util.find_spec("pyspiel") else []
    for index, (name, call) in enumerate(ours().items()):
        own = microseconds(call)
        ratio = f"{own / microseconds(peers[index]):.2f}" if peers else "unknown"
        print(f"{name}: {own:.2f} µs; ours / OpenSpiel: {ratio}")
    for hands in ["AsAh", "KdKc"], ["AsKs", "QhJh"]:
        exact = microseconds(partial(equity, hands), 20)
        sampled = microseconds(partial(equity, hands, samples=equity(hands)[0].deals), 1)
        print(f"exact equity of {hands}: {exact:.0f} µs; / as many samples: {exact / sampled:.3f}")


if __name__ == "__main__":
    main()
