"""`tournament.run`, for programs and notebooks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tournament.cluster.pools import Pools
from tournament.config import checks
from tournament.config.overrides import parse_arguments
from tournament.execute.begin import folder_for
from tournament.execute.run_loop import play_run
from tournament.planning.plan import make_plan
from tournament.report.page import write_report
from tournament.report.progress import Console
from tournament.store.outcome import resume_command
from tournament.store.results import Run


def run(*args: str | os.PathLike[str] | Sequence[str] | Mapping[str, Any], **keys: Any) -> Run:
    """Play a tournament, as `tournament run` does, and return its results.

    The arguments are the command's: a config file and `"key=value"` overrides. Keys may also be
    given as keywords or in a dict, and those come last.

    Raises InputError before anything is written, and RunError if the run breaks.
    """
    words: list[str] = []
    values: dict[str, Any] = {}
    for argument in args:
        if isinstance(argument, Mapping):
            values |= checks.mapping("the config", argument)
        else:
            words += map(str, argument if isinstance(argument, list | tuple) else [argument])
    arguments = parse_arguments(words)
    plan = make_plan(arguments.file, arguments.single() | values | keys)
    with Pools() as pools, Console(is_program=True) as console:
        folder = folder_for(plan, plan.job.structure.name, pools).absolute()
        outcome = play_run(plan, folder, pools, console)
    write_report(outcome)
    if outcome.manifest.status != "complete":
        raise KeyboardInterrupt(f"the hands so far are saved. To go on: {resume_command(folder)}")
    return Run(folder)
