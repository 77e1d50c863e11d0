"""CPU time to solve Leduc to an exploitability of 0.01, against OpenSpiel."""

import time
from typing import Any

from common import ROUNDS, keep_to_one_core

from tournament.games.stakes import table_for
from tournament.solve.exact import ExactSolver

TARGET = 0.01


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


def main() -> None:
    keep_to_one_core()
    seconds, iterations = min(ours() for _ in range(ROUNDS))
    print(f"ours:      {seconds * 1e3:7.1f} ms, {iterations} iterations")
    try:
        import pyspiel
    except ImportError:
        print("OpenSpiel is not installed.")
        return
    peer, iterations = theirs(pyspiel)
    print(f"OpenSpiel: {peer * 1e3:7.1f} ms, {iterations} iterations")
    print(f"ours / OpenSpiel: {seconds / peer:.3f}")


if __name__ == "__main__":
    main()
