"""How `run` and `resume` play, and what they print before and after."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournament.api import Session
from tournament.cluster.pools import Pools
from tournament.errors import RunError
from tournament.execute.resume import reopened
from tournament.execute.run_loop import continue_run
from tournament.planning.plan import Plan
from tournament.report import terminal
from tournament.report.heading import heading, late_stop_note
from tournament.report.page import write_report
from tournament.report.progress import Console
from tournament.store.files import failure_words
from tournament.store.outcome import Outcome


class TerminalSession(Session):
    """A session of the command line, which prints each run's heading and results."""

    is_program = False

    def __init__(self, pools: Pools, config_file: Path | None = None) -> None:
        super().__init__(pools)
        self._source = config_file and config_file.parent  # It may be a saved run's folder.

    def say(self, text: str) -> None:
        print(text, file=self._pools.stdout, flush=True)

    def resume(
        self, folder: Path, overrides: Mapping[str, Any], go_on: str, outdated: Path | None = None
    ) -> tuple[Plan, Outcome]:
        """Go on with a saved run. The file `outdated` is removed once the run is accepted."""
        self._source = folder
        with Console() as console, reopened(folder, overrides, self._pools, console) as opened:
            plan, manifest = opened
            console.shows_progress = plan.config.progress
            if outdated:
                outdated.unlink(missing_ok=True)
            self._announce(plan, console)
            had = manifest.hands_played
            outcome = continue_run(plan, folder, manifest, self._pools, console)
            if (outcome.manifest.status, outcome.manifest.hands_played) == ("complete", had):
                console.note("No hands were added: the run was complete.")
        self._conclude(plan, outcome, go_on)
        return plan, outcome

    def _announce(self, plan: Plan, console: Console) -> None:
        self.say(heading(plan))
        if note := late_stop_note(plan):
            console.note(note)
        if self._source is not None and (self._source / "manifest.json").exists():
            copies = self._source / "bots"
            homes = [bot.sources.root.resolve() for bot in plan.job.bots_with_files.values()]
            if any(home.is_relative_to(copies.resolve()) for home in homes):
                console.note(f"The bots play from the run's own copies, in {copies}.")

    def _conclude(self, plan: Plan, outcome: Outcome, go_on: str) -> None:
        self.say("\n" + terminal.results(outcome, go_on, plan.config.report))
        try:
            if plan.config.report:
                write_report(outcome)
        except OSError as error:
            cause = failure_words(error, outcome.folder)
            raise RunError(f"{cause}. The results are saved. To finish: {go_on}") from None
        if outcome.manifest.status != "complete":
            raise KeyboardInterrupt


def check_not_worse(plan: Plan, outcome: Outcome) -> None:
    """Raises RunError if the run fails its `fail_if_worse`."""
    if plan.config.fail_if_worse and outcome.shortfall:
        raise RunError(outcome.shortfall)
