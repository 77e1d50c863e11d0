"""One run, from its plan to a finished folder."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from tournament.cluster.pools import Pools
from tournament.errors import InputError, RunError
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.begin import begin, new_manifest
from tournament.execute.bot_messages import BotMessages, LacksFiles, Listener
from tournament.execute.dispatcher import play
from tournament.execute.repair_hands import repair_hands
from tournament.execute.run_writer import RunWriter
from tournament.execute.separation import must_separate, start_over
from tournament.planning.plan import Plan
from tournament.processes.signals import uninterrupted
from tournament.stats.tables.standings import Summary
from tournament.store.files import write_whole
from tournament.store.lock import locked
from tournament.store.manifest import Manifest
from tournament.store.outcome import Outcome, resume_command
from tournament.store.results import derive_summary, remove_tables, save_tables
from tournament.worker.tasks import Findings, Played

_REFUSAL = "cannot_resume.txt"


class _StartOver(Exception):
    """Audits have found bots that must be kept apart, so nothing that was played can stand."""

    def __init__(self, findings: Findings, is_interrupted: bool) -> None:
        self.findings, self.is_interrupted = findings, is_interrupted


def play_run(plan: Plan, out: Path, pools: Pools, listener: Listener) -> Outcome:
    """Play into an empty folder. An interruption ends the run early, and the manifest says so."""
    with locked(out):
        manifest = begin(plan, out)
        for warning in plan.warnings:
            listener.warn(warning)
        return continue_run(plan, out, manifest, pools, listener)


def continue_run(
    plan: Plan, out: Path, manifest: Manifest, pools: Pools, listener: Listener
) -> Outcome:
    """Play whatever the folder's ledger lacks. The folder must be locked."""
    folder = out.absolute()
    if (folder / _REFUSAL).exists():
        raise InputError(f"this run cannot go on: {(folder / _REFUSAL).read_text()}")
    messages = BotMessages(plan.job, listener, folder)
    for bot in plan.job.user_bots.values():
        for printed in bot.printed:
            messages(printed)
    while True:
        try:
            return _play_to_the_end(plan, out, manifest, pools, messages, listener)
        except LacksFiles as error:
            # A resume plays from the folder's copy alone, and so could not notice.
            write_whole(folder / _REFUSAL, str(error).encode())
            raise
        except _StartOver as over:
            with uninterrupted():
                plan = start_over(plan, over.findings, folder, listener)
                manifest = replace(new_manifest(plan), status="interrupted")
                manifest.write(folder)
            if over.is_interrupted:
                raise KeyboardInterrupt from None


def _play_to_the_end(
    plan: Plan,
    out: Path,
    manifest: Manifest,
    pools: Pools,
    messages: BotMessages,
    listener: Listener,
) -> Outcome:
    folder = out.absolute()
    manifest.status = "running"
    writer = RunWriter(plan.job, folder, manifest)
    try:
        manifest.write(folder)
        remove_tables(folder)
        gap = writer.catch_up(listener.warn)
        try:
            while gap is not None:
                _play(plan, writer, gap, pools, messages, listener)
                with uninterrupted():
                    writer.save()
                    gap = writer.catch_up(listener.warn)
            pool = partial(pools.get, plan.config.cluster, plan.job.resources)
            repair_hands(plan.job, writer.hands, pool, listener.warn)
            _play(plan, writer, None, pools, messages, listener)
        except KeyboardInterrupt:
            if gap is not None:
                raise  # With a gap in the ledger there are no standings.
            return Outcome(out, folder, manifest, _finish(writer, "interrupted"))
        except _StartOver:
            raise
        except BaseException:
            with suppress(OSError, RunError):
                _finish(writer, "failed")
            raise
        return Outcome(out, folder, manifest, _finish(writer, "complete"))
    except OSError as error:
        cause = f"cannot write {error.filename or out}: {error.strerror or error}"
        raise RunError(
            f"{cause}. What was saved is safe. To go on: {resume_command(out)}"
        ) from None


def _play(
    plan: Plan,
    writer: RunWriter,
    gap: int | None,
    pools: Pools,
    messages: BotMessages,
    listener: Listener,
) -> None:
    """To the end of the run, or of a gap in its ledger, whose hands are recorded already."""
    job = plan.job if gap is None else replace(plan.job, recorded=range(0))
    scheduler, ledger = writer.scheduler, writer.ledger
    end = None if gap is None else ledger.rows + gap

    def rows_left() -> int | None:
        return None if end is None else end - ledger.rows

    def show_progress() -> None:
        listener.progress(ledger.length, ledger.length + scheduler.length_ahead, job.info.counts)

    if next(scheduler.requests(rows_left()), None) is None:
        return
    if pools.must_start(plan.config.cluster) and sys.stderr.isatty():
        listener.note("Starting the workers. With cluster=inline, play starts at once.")
    pool = pools.get(plan.config.cluster, job.resources)
    timed_to, audits = 0.0, AuditSchedule(job, messages)
    with pool.working_on(job, messages):
        while next(scheduler.requests(rows_left()), None) is not None:
            out, invalidations = len(scheduler.disqualified), scheduler.invalidations
            requests = scheduler.requests(rows_left())
            with closing(
                play(job, pool, requests, scheduler.length_ahead, {}, scheduler.wanted, audits)
            ) as results:
                while not pool.workers:
                    pool.collect()
                timed_to = timed_to or time.perf_counter()
                show_progress()
                for played in results:
                    if must_separate(job, audits.findings):
                        _stop_for(audits, results)
                    waited = time.perf_counter() - timed_to
                    timed_to += waited
                    writer.manifest.play_seconds += waited
                    with uninterrupted():
                        if played is not None:
                            writer.add(played)
                        if ledger.is_due(within=waited):
                            writer.save()
                    show_progress()
                    if scheduler.invalidations > invalidations:
                        break
            for ruling in scheduler.disqualified[out:]:
                messages(ruling)


def _stop_for(audits: AuditSchedule, results: Iterator[Played | None]) -> NoReturn:
    """First the bots that have had no audit get theirs, so that the run starts over only once."""
    blocks: set[int] = set()
    try:
        while not audits.has_seen_all and len(blocks) < 3:
            if played := next(results):
                blocks.update(played.batch.rows["block"].tolist())
    except StopIteration:
        pass
    except KeyboardInterrupt:
        raise _StartOver(audits.findings, is_interrupted=True) from None
    raise _StartOver(audits.findings, is_interrupted=False)


def _finish(writer: RunWriter, status: str) -> Summary:
    with uninterrupted():
        writer.save()
        summary = derive_summary(writer.folder, replace(writer.manifest, status=status))
        save_tables(writer.folder, summary, writer.manifest)
        writer.manifest.status = status
        writer.manifest.write(writer.folder)
    return summary
