"""`tournament.run`, for programs and notebooks."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from tournament.config import checks
from tournament.config.overrides import parse_arguments
from tournament.execute.conduct import conduct
from tournament.execute.plan import make_plan
from tournament.execute.pools import Pools
from tournament.report.progress import progress_bar
from tournament.store.folder import claim_folder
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
    folder = claim_folder(plan.config.out, plan.job.game.variant.name).absolute()
    with Pools() as pools, progress_bar(plan.job.hands) as progress:
        outcome = conduct(plan, folder, pools, progress, partial(warnings.warn, stacklevel=3))
    if outcome.manifest.status != "complete":
        raise KeyboardInterrupt(f"the hands played so far are in {folder}")
    return Run(folder)
