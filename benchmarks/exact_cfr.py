"""CPU time to solve Leduc to an exploitability of 0.01, and to copy a hand, against OpenSpiel."""

import time
import timeit
from collections.abc import Callable
from typing import Any

from common import ROUNDS, keep_to_one_core

from tournament import Action, start_hand
from tournament.games.stakes import table_for
from tournament.solve.exact import ExactSolver

TARGET = 0.01
COPIES = 100_000


def ours() -> tuple[float, int]:
    """Building the tree counts, and so does measuring the exploitability after every iteration."""
    table = table_for({"variant": "leduc"})
    began = time.process_time()
    solver = ExactSolver(table.game, table.stacks)
    while solver.exploitability() > TARGET:
        solver.run(1)
    return time.process_time() - began, solver.iterations


def theirs(pyspiel: Any) -> tuple[float, int]:
    """Their C++ CFR+. The time that it takes to measure the exploitability is left out."""
    game = pyspiel.load_game("leduc_poker")
    began = time.process_time()
    solver = pyspiel.CFRPlusSolver(game)
    seconds, iterations = time.process_time() - began, 0
    while not iterations or pyspiel.exploitability(game, solver.average_policy()) > TARGET:
        began = time.process_time()
        solver.evaluate_and_update_policy()
        seconds += time.process_time() - began
        iterations += 1
    return seconds, iterations


def nanoseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, timer=time.process_time, number=COPIES)) / COPIES * 1e9


def main() -> None:
    keep_to_one_core()
    seconds, iterations = min(ours() for _ in range(ROUNDS))
    hand = start_hand("leduc", seed=1)
    for action in (Action.raise_to(2), Action.call()):
        hand.apply(action)
    copy = nanoseconds(hand.copy)
    print(f"ours:      {seconds * 1e3:7.1f} ms, {iterations} iterations; a copy {copy:.0f} ns")
    try:
        import pyspiel
    except ImportError:
        print("OpenSpiel is not installed.")
        return
    peer, iterations = theirs(pyspiel)
    state = pyspiel.load_game("leduc_poker").new_initial_state()
    for number in (0, 2, 2, 1, 4):  # Two cards, a bet, a call and the board.
        state.apply_action(number)
    clone = nanoseconds(state.clone)
    print(f"OpenSpiel: {peer * 1e3:7.1f} ms, {iterations} iterations; a copy {clone:.0f} ns")
    print(f"ours / OpenSpiel: solving {seconds / peer:.3f}, a copy {copy / clone:.2f}")


if __name__ == "__main__":
    main()
