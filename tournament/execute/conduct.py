"""One run, from its plan to a finished folder."""

import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tournament.errors import InputError, RunError
from tournament.execute.begin import begin
from tournament.execute.books import Books
from tournament.execute.driver import play
from tournament.execute.mending import mend_hands
from tournament.execute.news import Listener, Newsdesk
from tournament.execute.plan import Plan, make_plan
from tournament.execute.pools import Pools
from tournament.execute.signals import uninterrupted
from tournament.stats.standings import Summary
from tournament.store.lock import locked
from tournament.store.manifest import Manifest
from tournament.store.outcome import Outcome, resume_command
from tournament.store.results import derive_summary, remove_tables, save_tables


def _gaps_in_copy(plan: Plan, folder: Path) -> list[str]:
    """Find out now, while the originals are there, if the folder lacks a file that a bot loads."""
    try:
        if plan.job.guests:
            make_plan(folder / "config.yaml", {"on_bad_entry": "refuse"})
    except InputError as error:
        advice = "List what it needs in bots.NAME.files=[...]."
        return [f"this run's folder will not repeat it, since there {error} {advice}"]
    return []


def conduct(plan: Plan, out: Path, pools: Pools, listener: Listener) -> Outcome:
    """Play into an empty folder. An interruption ends the run early, and the manifest says so."""
    with locked(out):
        manifest = begin(plan, out)
        for warning in [*plan.warnings, *_gaps_in_copy(plan, out)]:
            listener.warn(warning)
        return carry_on(plan, out, manifest, pools, listener)


def carry_on(
    plan: Plan, out: Path, manifest: Manifest, pools: Pools, listener: Listener
) -> Outcome:
    """Play whatever the folder's ledger lacks. The folder must be locked."""
    folder = out.absolute()
    manifest.status = "running"
    books = Books(plan.job, folder, manifest)
    news = Newsdesk(plan.job, listener, folder)
    for bot in plan.job.guests.values():
        for printed in bot.printed:
            news(printed)
    try:
        manifest.write(folder)
        remove_tables(folder)
        gap = books.catch_up(listener.warn)
        try:
            while gap is not None:
                _play(plan, books, gap, pools, news, listener)
                with uninterrupted():
                    books.save()
                    gap = books.catch_up(listener.warn)
            pool = partial(pools.get, plan.config.cluster, plan.job.resources)
            mend_hands(plan.job, books.hands, pool, listener.warn)
            _play(plan, books, None, pools, news, listener)
        except KeyboardInterrupt:
            if gap is not None:
                raise  # With a gap in the ledger there are no standings.
            return Outcome(out, folder, manifest, _finish(books, "interrupted"))
        except BaseException:
            with suppress(OSError, RunError):
                _finish(books, "failed")
            raise
        return Outcome(out, folder, manifest, _finish(books, "complete"))
    except OSError as error:
        cause = f"cannot write {error.filename or out}: {error.strerror or error}"
        raise RunError(
            f"{cause}. What was saved is safe. To go on: {resume_command(out)}"
        ) from None


def _play(
    plan: Plan, books: Books, gap: int | None, pools: Pools, news: Newsdesk, listener: Listener
) -> None:
    """To the end of the run, or of a gap in its ledger, whose hands are recorded already."""
    job = plan.job if gap is None else replace(plan.job, recorded=range(0))
    director, ledger = books.director, books.ledger
    end = None if gap is None else ledger.rows + gap

    def rows_left() -> int | None:
        return None if end is None else end - ledger.rows

    def show_progress() -> None:
        listener.progress(ledger.length, ledger.length + director.hands_ahead, job.terms.counts)

    if next(director.tickets(rows_left()), None) is None:
        return
    if pools.must_start(plan.config.cluster) and sys.stderr.isatty():
        listener.note("Starting the workers. With cluster=inline, play starts at once.")
    pool = pools.get(plan.config.cluster, job.resources)
    timed_to = 0.0
    with pool.working_on(job, news):
        while next(director.tickets(rows_left()), None) is not None:
            out, recalls = len(director.disqualified), director.recalls
            tickets = director.tickets(rows_left())
            with closing(
                play(job, pool, tickets, director.hands_ahead, {}, director.wanted)
            ) as results:
                while not pool.workers:
                    pool.collect()
                timed_to = timed_to or time.perf_counter()
                show_progress()
                for played in results:
                    waited = time.perf_counter() - timed_to
                    timed_to += waited
                    books.manifest.play_seconds += waited
                    with uninterrupted():
                        if played is not None:
                            books.add(played)
                        if ledger.is_due(within=waited):
                            books.save()
                    show_progress()
                    if director.recalls > recalls:
                        break
            for ruling in director.disqualified[out:]:
                news(ruling)


def _finish(books: Books, status: str) -> Summary:
    with uninterrupted():
        books.save()
        summary = derive_summary(books.folder, replace(books.manifest, status=status))
        save_tables(books.folder, summary, books.manifest)
        books.manifest.status = status
        books.manifest.write(books.folder)
    return summary
