"""CPU time to start a hand and to copy one, against OpenSpiel, and to work out an exact equity."""

import importlib.util
import math
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

from common import keep_to_one_core
from peers import WORKLOADS, openspiel_game
from release import COMMIT, release_python

from tournament import Action, start_hand

Call = Callable[[], object]
EXACT_EQUITY = """
import sys, time, timeit
from tournament import equity
print(min(timeit.repeat(lambda: equity(sys.argv[1:]), timer=time.process_time, number=5)) / 5)
print([(each.wins, each.ties, each.losses) for each in equity(sys.argv[1:])])
"""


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


def exact_equity(python: list[str], hands: list[str]) -> tuple[float, str]:
    """Its seconds, and its counts."""
    output = subprocess.check_output([*python, "-c", EXACT_EQUITY, *hands], text=True)
    seconds, counts = output.splitlines()
    return float(seconds), counts


def main() -> None:
    release = release_python()
    keep_to_one_core()
    peers = theirs() if importlib.util.find_spec("pyspiel") else []
    for index, (name, call) in enumerate(ours().items()):
        own = microseconds(call)
        ratio = f"{own / microseconds(peers[index]):.2f}" if peers else "unknown"
        print(f"{name}: {own:.2f} µs; ours / OpenSpiel: {ratio}")
    for hands in ["AsAh", "KdKc"], ["AsKs", "QhJh"]:
        seconds, counts = exact_equity([sys.executable], hands)
        then, their_counts = exact_equity(release, hands) if release else (math.nan, counts)
        if counts != their_counts:
            sys.exit(f"The equity of {hands} is not that of {COMMIT}.")
        print(f"exact equity of {hands}: {seconds * 1e3:.1f} ms; x {COMMIT}: {then / seconds:.1f}")


if __name__ == "__main__":
    main()
