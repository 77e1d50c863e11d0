"""Running a solve in its folder, so that it can stop at any moment and go on."""

import json
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tournament.config.yaml_file import yaml_text
from tournament.errors import InputError
from tournament.processes.memory import half_the_memory
from tournament.processes.signals import uninterrupted
from tournament.records.activity import Status
from tournament.solve.exact import ExactSolver, NotSmall
from tournament.solve.problem import Problem
from tournament.solve.progress import Progress
from tournament.solve.sampled import SampledSolver
from tournament.store.files import whole_file, write_whole
from tournament.store.solve import CONFIG, FACTS, STATE

_HEADER = "# To repeat this solve: tournament solve THIS_FILE"
_STEP_SECONDS = 0.2
_SAVE_SECONDS = 30.0  # The least between two saves of the state. Saving takes at most 5% besides.

Solver = ExactSolver | SampledSolver


def solver_for(problem: Problem) -> Solver:
    """Raises InputError, and quickly, if the game is too large."""
    game, stacks = problem.structure.first, problem.structure.stacks
    if problem.abstraction:
        memory = problem.config.cluster.memory or half_the_memory()
        return SampledSolver(game, stacks, problem.abstraction, problem.seed, memory)
    try:
        return ExactSolver(game, stacks)
    except NotSmall as error:
        raise InputError(f"{error} Of the large games, only hold'em can be solved.") from None


def restore(solver: Solver, folder: Path) -> None:
    """Take up the saved state, if there is any."""
    if not (folder / STATE).exists():
        return
    try:
        with np.load(folder / STATE) as state:
            solver.restore(state)
    except (zipfile.BadZipFile, EOFError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / STATE} is damaged, or {CONFIG} has changed: {error}. Remove {STATE}, and "
            "the solve starts again."
        ) from None


def _write_facts(folder: Path, facts: dict[str, Any]) -> None:
    write_whole(folder / FACTS, json.dumps(facts, indent=2).encode() + b"\n")


def _save_state(solver: Solver, folder: Path) -> None:
    with uninterrupted(), whole_file(folder / STATE) as file:
        np.savez(file, allow_pickle=False, **solver.state())


def _iterate(solver: Solver, target: int, folder: Path, show: Callable[[Status], None]) -> None:
    first, step = solver.iterations, 1
    progress, next_save = Progress(target, "iterations", first), time.monotonic() + _SAVE_SECONDS
    try:
        while solver.iterations < target:
            with uninterrupted():
                solver.run(min(step, target - solver.iterations))
            show(status := progress.at(solver.iterations))
            step = max(1, min(4 * step, int(status.speed * _STEP_SECONDS)))
            if (now := time.monotonic()) >= next_save and solver.iterations < target:
                _save_state(solver, folder)
                next_save = now + max(_SAVE_SECONDS, 20 * (time.monotonic() - now))
    except KeyboardInterrupt:
        _save_state(solver, folder)
        raise
    if solver.iterations > first:
        _save_state(solver, folder)


def solve(
    problem: Problem, solver: Solver, folder: Path, show: Callable[[Status], None]
) -> dict[str, Any]:
    """Do the iterations that are missing, and make the folder a bot. It must be locked."""
    for partial in folder.glob(".*.partial"):  # A kill may have left half of a large state.
        partial.unlink()
    with uninterrupted():
        _write_facts(folder, {"status": "unfinished"})
        write_whole(folder / CONFIG, f"{_HEADER}\n{yaml_text(problem.saved())}".encode())
    _iterate(solver, problem.iterations, folder, show)
    facts: dict[str, Any] = {"iterations": solver.iterations}
    if isinstance(solver, ExactSolver):
        facts |= {"method": "exact", "exploitability": solver.exploitability()}
    else:
        facts |= {"method": "sampled", "information_sets": solver.information_sets}
    solver.save(folder, problem.context, facts)
    _write_facts(folder, {"status": "complete", **facts})
    return facts
