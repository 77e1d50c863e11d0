"""Starting runs: `tournament.run`, and the session that the commands share with it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tournament.bots.class_files import keeping_class_files
from tournament.cluster.pools import Pools
from tournament.config import checks
from tournament.config.hydra_api import resolved
from tournament.config.overrides import parse_arguments
from tournament.execute.run_loop import folder_for, play_run
from tournament.execute.saved_run import Run
from tournament.planning.plan import Plan, make_plan
from tournament.report.page import write_report
from tournament.report.progress import Console
from tournament.store.manifest import Manifest
from tournament.store.outcome import Outcome, resume_command


class Session:
    """Plays runs one after another on the same workers, and writes the report of each."""

    is_program = True

    def __init__(self, pools: Pools) -> None:
        self._pools = pools

    def start(self, plan: Plan, begun: tuple[Path, Manifest] | None = None) -> Outcome:
        """Play a new run, in a new folder unless one has been `begun` for it.

        Raises KeyboardInterrupt if the run was cut short.
        """
        folder, manifest = begun or (folder_for(plan, plan.job.structure.name, self._pools), None)
        if self.is_program:  # It may change its working folder before it reads the results.
            folder = folder.absolute()
        with Console(self.is_program) as console:
            console.shows_progress = plan.config.progress
            self._announce(plan, console)
            outcome = play_run(plan, folder, self._pools, console, manifest)
        if begun:  # It is one of a sweep's.
            self._pools.expect_another_run()
        self._conclude(plan, outcome, resume_command(folder))
        return outcome

    def _announce(self, plan: Plan, console: Console) -> None:
        """Say what is about to be played. A program knows that already."""

    def _conclude(self, plan: Plan, outcome: Outcome, go_on: str) -> None:
        """Report on a run that has ended. `go_on` is the command that would finish it."""
        if plan.config.report:
            write_report(outcome)
        if outcome.manifest.status != "complete":
            raise KeyboardInterrupt(f"the hands so far are saved. To go on: {go_on}")


def run(*args: str | os.PathLike[str] | Sequence[str] | Mapping[str, Any], **keys: Any) -> Run:
    """Play a tournament, as `tournament run` does, and return its results.

    The arguments are the command's: a config file and `"key=value"` overrides. Keys may also be
    given as keywords, in a dict or in a `DictConfig`, and those come last.

    A private Ray and its workers are kept for the next call, until `shutdown` is called.

    Raises InputError before anything is written, and RunError if the run breaks.
    """
    words: list[str] = []
    values: dict[str, Any] = {}
    for argument in map(resolved, args):
        if isinstance(argument, Mapping):
            values |= checks.mapping("the config", argument)
        else:
            words += map(str, argument if isinstance(argument, list | tuple) else [argument])
    arguments = parse_arguments(words)
    with keeping_class_files():
        plan = make_plan(arguments.file, arguments.single() | values | resolved(keys))
        with Pools(keeps=True) as pools:
            return Run(Session(pools).start(plan).place)
