"""What `run` and `resume` both say, before and after play."""

from collections.abc import Callable
from pathlib import Path

from tournament.errors import RunError
from tournament.planning.plan import Plan
from tournament.report import terminal
from tournament.report.heading import heading
from tournament.report.page import write_report
from tournament.report.progress import Console
from tournament.store.files import failure_words
from tournament.store.outcome import Outcome

Say = Callable[[str], None]


def announce(plan: Plan, saved_run: Path | None, say: Say, console: Console) -> None:
    """`saved_run` is the folder that the config may have come from."""
    say(heading(plan))
    if saved_run is not None and (saved_run / "manifest.json").exists():
        copies = saved_run / "bots"
        homes = [bot.sources.root.resolve() for bot in plan.job.user_bots.values()]
        if any(home.is_relative_to(copies.resolve()) for home in homes):
            console.note(f"The bots play from the run's own copies, in {copies}.")


def conclude(plan: Plan, outcome: Outcome, go_on: str, say: Say) -> None:
    """Raises KeyboardInterrupt if the run was cut short. `go_on` would finish it."""
    say("\n" + terminal.results(outcome, plan.job.places, go_on))
    try:
        write_report(outcome)
    except OSError as error:
        cause = failure_words(error, outcome.folder)
        raise RunError(f"{cause}. The results are saved. To finish: {go_on}") from None
    if outcome.manifest.status != "complete":
        raise KeyboardInterrupt
