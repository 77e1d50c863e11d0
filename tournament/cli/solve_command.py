"""tournament solve"""

import shlex
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.bots.strategy_files import FILE_NAME, facts_in
from tournament.config.overrides import parse_arguments
from tournament.errors import InputError, harmless
from tournament.games.table_keys import table_keys
from tournament.records.words import counted
from tournament.report.bot_word import bot_word
from tournament.report.heading import structure_words
from tournament.report.progress import Console
from tournament.solve.problem import Problem, read_problem
from tournament.solve.sampled import SampledSolver
from tournament.solve.solving import Solver, restore, solve, solver_for
from tournament.store.folder import claim_folder, locked
from tournament.store.outcome import resume_command
from tournament.store.solve import CONFIG, STATE, is_solve


def _heading(problem: Problem, solver: Solver) -> str:
    table = structure_words(problem.structure)
    work = counted(problem.iterations, "iteration")
    if isinstance(solver, SampledSolver):
        size = counted(solver.information_sets, "information set")
        return f"{table}, seed {problem.seed}\nSampled CFR over {size}, {work}"
    return f"{table}\nExact CFR, {work}"


def _ending(problem: Problem, facts: Mapping[str, Any], folder: Path) -> str:
    keys = table_keys(problem.structure.first, problem.structure.stacks)
    bots = shlex.quote(f"bots=[{bot_word(folder)},random]")
    lines = [
        f"{folder} is now a bot. To play it:\n  tournament run {bots} {keys}",
        f"To solve further:\n  {resume_command(folder)} iterations={2 * problem.iterations}",
    ]
    if "exploitability" in facts:
        lines.insert(0, f"Exploitability: {facts['exploitability']:.3g} chips a hand.")
    return "\n".join(lines)


def _finish(problem: Problem, solver: Solver, folder: Path) -> None:
    with locked(folder):
        restore(solver, folder)
        # The state may have been removed, and a shorter solve must not then replace the bot.
        in_bot = facts_in(folder / FILE_NAME).get("iterations", 0)
        if (done := max(solver.iterations, in_bot)) > problem.iterations:
            raise InputError(f"{folder} has had {done:,} iterations already.")
        print(harmless(_heading(problem, solver)), flush=True)
        if in_bot and not solver.iterations:
            print(f"{STATE} is gone, so this starts again from the first iteration.", flush=True)
        solver.run(0)  # So that building its tables is not counted in the speed.
        try:
            with Console() as console:
                console.shows_progress = problem.config.progress
                facts = solve(problem, solver, folder, console.progress)
        except KeyboardInterrupt:
            saved = counted(solver.iterations, "iteration")
            print(harmless(f"\nStopped after {saved}. To go on: {resume_command(folder)}"))
            raise
    print(harmless(f"\n{_ending(problem, facts, folder)}"))


def resume_solve(folder: Path, overrides: Mapping[str, Any]) -> None:
    for key in overrides:
        if key.partition(".")[0] not in ("iterations", "progress", "cluster"):
            raise InputError(f"a solve cannot change {key} as it goes on. Give iterations=TOTAL.")
    problem = read_problem(folder / CONFIG, overrides)
    _finish(problem, solver_for(problem), folder)


def _same_solve(folder: Path, problem: Problem) -> Problem:
    """The problem with the folder's seed, if it has none. Raises InputError if it is another."""
    before = read_problem(folder / CONFIG, {})
    if problem.config.seed is None:
        problem = replace(problem, seed=before.seed)
    old, new = before.saved(), problem.saved()
    if changed := [k for k in old | new if k != "iterations" and old.get(k) != new.get(k)]:
        raise InputError(
            f"out: {folder} holds a solve with another {changed[0]}. Pick a new folder, or go on "
            f"with that one: {resume_command(folder)}"
        )
    return problem


def main(options: Namespace) -> int:
    arguments = parse_arguments(options.words)
    problem = read_problem(arguments.file, arguments.single())
    out = problem.config.out
    if out and is_solve(Path(out)):
        problem = _same_solve(Path(out), problem)
        _finish(problem, solver_for(problem), Path(out))
    else:
        solver = solver_for(problem)
        _finish(problem, solver, claim_folder(out, f"solve-{problem.structure.name}"))
    return 0
