"""One run, from its plan to a finished folder."""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from tournament.cluster.failures import naming_ray
from tournament.cluster.pools import Pool, Pools
from tournament.cluster.start import is_ray_job
from tournament.errors import InputError, RunError
from tournament.execute.ahead import Ahead
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.bot_messages import BotMessages, LacksFiles, Listener
from tournament.execute.check_leaks import repair_leaks
from tournament.execute.closing_audit import audit_at_the_end, audit_the_rest
from tournament.execute.dispatcher import play
from tournament.execute.early_audit import audit_early
from tournament.execute.fitted.past import saved_past
from tournament.execute.fitted.saved import RunShelf, repair_stand_ins
from tournament.execute.fitted.scoring import Scoring
from tournament.execute.repair_hands import repair_hands
from tournament.execute.repair_moves import repair_moves
from tournament.execute.run_progress import RunProgress
from tournament.execute.run_writer import RunWriter
from tournament.execute.separation import must_separate, start_over
from tournament.execute.unused_workers import UnusedWorkers
from tournament.execute.waiting_dispatcher import WaitingDispatcher
from tournament.planning.plan import Plan
from tournament.processes.signals import uninterrupted
from tournament.stats.tables.standings import Summary
from tournament.store.files import all_or_nothing, write_whole
from tournament.store.folder import claim_folder, locked, save_inputs
from tournament.store.handed_out import mark_handed_out
from tournament.store.manifest import Manifest
from tournament.store.outcome import Outcome, resume_command
from tournament.worker.job import Job
from tournament.worker.tasks import Findings, Played

REFUSAL = "cannot_resume.txt"  # The file that says why a run must not go on.
_Results = Generator[Played | None, None, None]


class _StartOver(Exception):
    """Audits have found bots that must be kept apart, so nothing that was played can stand."""

    def __init__(self, findings: Findings, is_interrupted: bool) -> None:
        self.findings, self.is_interrupted = findings, is_interrupted


def new_manifest(plan: Plan) -> Manifest:
    return Manifest(**vars(plan.job.info), started=datetime.now(UTC).isoformat(timespec="seconds"))


def folder_for(plan: Plan, name: str, pools: Pools) -> Path:
    """Make the run's folder, after the last checks that could refuse the run."""
    out = plan.config.out
    if is_ray_job() and not (out and Path(out).is_absolute()):
        raise InputError("out must be an absolute path in a Ray job, whose own folder is not kept.")
    pools.check(plan.config.cluster, plan.job.resources)
    return claim_folder(out, name)


def begin(plan: Plan, out: Path) -> Manifest:
    """Save in an empty folder all that it takes to resume the run. The folder must be locked."""
    manifest = new_manifest(plan)
    with uninterrupted(), all_or_nothing(out):
        save_inputs(out, plan.config, plan.user_entries)
        if plan.is_handed_out and plan.config.seed is not None:
            mark_handed_out(out, plan.config.seed)
        manifest.write(out)
    return manifest


def play_run(
    plan: Plan, out: Path, pools: Pools, listener: Listener, manifest: Manifest | None = None
) -> Outcome:
    """Play a new run. An interruption ends it early, and the manifest says so.

    The folder is empty, or else `begin` has filled it and returned `manifest`.
    """
    with locked(out):
        manifest = manifest or begin(plan, out)
        for note in plan.notes:
            listener.note(note)
        for warning in plan.warnings:
            listener.warn(warning)
        return continue_run(plan, out, manifest, pools, listener)


def continue_run(
    plan: Plan, out: Path, manifest: Manifest, pools: Pools, listener: Listener
) -> Outcome:
    """Play whatever the folder's ledger lacks. The folder must be locked."""
    folder = out.absolute()
    messages = BotMessages(plan.job, listener, folder)
    for bot in plan.job.user_bots.values():
        for printed in bot.printed:
            messages(printed)
    while True:
        try:
            with naming_ray(f"What was saved is safe. To go on: {resume_command(out)}"):
                writer = RunWriter(plan.job, folder, manifest)
                summary = _RunLoop(plan, writer, pools, messages, listener).play_to_the_end()
            return Outcome(out, folder, manifest, summary)
        except OSError as error:
            cause = f"cannot write {error.filename or out}: {error.strerror or error}"
            raise RunError(
                f"{cause}. What was saved is safe. To go on: {resume_command(out)}"
            ) from None
        except LacksFiles as error:
            # A resume plays from the folder's copy alone, and so could not notice.
            write_whole(folder / REFUSAL, str(error).encode())
            raise
        except _StartOver as over:
            with uninterrupted():
                plan = start_over(plan, over.findings, folder, listener)
                # A plan that was read from a saved config lacks the skipped entries.
                manifest = replace(new_manifest(plan), skipped=manifest.skipped)
                manifest.status = "interrupted"
                manifest.write(folder)
            if over.is_interrupted:
                raise KeyboardInterrupt from None


class _RunLoop:
    """Has the workers play the rows that the scheduler asks for, and gives them to the writer."""

    def __init__(
        self, plan: Plan, writer: RunWriter, pools: Pools, messages: BotMessages, listener: Listener
    ) -> None:
        self._job, self._cluster = plan.job, plan.config.cluster
        self._shows_progress = plan.config.progress
        self._writer, self._scheduler = writer, writer.scheduler
        self._pools, self._messages, self._listener = pools, messages, listener
        self._ahead = Ahead(plan.job)
        workers = 0 if self._cluster.name == "inline" else self._cluster.workers or 0
        self._unused = UnusedWorkers(plan.job, listener.note, time.monotonic, workers)

    def play_to_the_end(self) -> Summary:
        """Play until the run ends, is interrupted or breaks. In each case its tables are saved."""
        self._writer.open(self._listener.warn)
        try:
            self._fill_gaps()
            repair_moves(self._job, self._writer.folder, self._pool, self._listener)
            repair_stand_ins(self._job, self._writer.folder, self._pool, self._listener)
            out = [ruling.bot for ruling in self._scheduler.disqualified]
            repair_leaks(self._job, self._writer.folder, out, self._pool, self._listener)
            repair_hands(self._job, self._writer.hands, self._pool, self._listener)
            self._play_the_rest()
            partings = self._writer.partings()
        except KeyboardInterrupt:
            if self._writer.is_in_gap:
                self._writer.pending.close()
                raise  # With a gap in the ledger there are no standings.
            return self._writer.finish("interrupted")
        except _StartOver:
            self._writer.pending.close()
            raise
        except BaseException:
            with suppress(OSError, RunError):
                self._writer.finish("failed")
            raise
        return self._writer.finish("complete", partings)

    def _fill_gaps(self) -> None:
        """Play the rows of the ledger's damaged segments again. Their hands are still recorded."""
        while self._writer.is_in_gap:
            if self._job.is_fitted:  # The gap's stand-ins may need the moves before it.
                folder, below = self._writer.folder, self._writer.rows
                repair_moves(self._job, folder, self._pool, self._listener, below)
            self._play(replace(self._job, recorded=range(0)))
            with uninterrupted():
                self._writer.save()
                self._writer.catch_up(self._listener.warn)

    def _play_the_rest(self) -> None:
        """If this is cut short, what is finished ahead of the ledger is kept for a resume."""
        if not self._job.waits:  # Its dispatcher saves what is ahead by itself.
            self._ahead = Ahead(self._job, self._writer.pending)
        try:
            self._play(self._job)
        except BaseException:
            with suppress(OSError, RunError):
                self._ahead.save()
            raise
        self._writer.discard_pending(sys.maxsize)  # Those past the point of stopping.

    def _play(self, job: Job) -> None:
        """Play to the end of the run, or of the gap that the ledger has reached."""
        if not self._has_rows_to_play():
            return
        if self._shows_progress and self._pools.must_start(self._cluster) and sys.stderr.isatty():
            self._listener.note("Starting the workers. With cluster=inline, play starts at once.")
        pool = self._pool()
        self._progress = RunProgress(job, self._writer, self._listener)
        self._messages.on_heartbeat, self._progress.ahead = self._progress.hear, self._ahead
        with closing(self._progress):
            if job.waits:
                self._play_in_turns(replace(job, most_workers=1), pool)
            else:
                self._play_in_tasks(job, pool)

    def _play_in_tasks(self, job: Job, pool: Pool) -> None:
        audits = AuditSchedule(job, self._messages)
        with pool.working_on(job, self._messages):
            while self._has_rows_to_play():
                self._take_until_plans_change(self._results(job, pool, audits), pool)
            if self._scheduler.stopper and not self._writer.is_in_gap:
                self._audit_at_the_end(job, pool, audits)

    def _play_in_turns(self, job: Job, pool: Pool) -> None:
        if job.audited and not self._writer.length and not self._writer.pending.rows():
            with self._messages.muted():
                findings = audit_early(job, pool, self._messages)
            if must_separate(job, findings):
                raise _StartOver(findings, is_interrupted=False)
        scoring = self._scoring(job, pool)
        dispatcher = WaitingDispatcher(job, scoring.pool, self._writer, self._messages)
        with pool.working_on(job, dispatcher.notify), closing(scoring), closing(dispatcher):
            while self._has_rows_to_play():
                requests = self._scheduler.requests(self._writer.rows_left_in_gap)
                self._take_until_plans_change(scoring.scored(dispatcher.play(requests)), pool)

    def _scoring(self, job: Job, pool: Pool) -> Scoring:
        folder = self._writer.folder
        return Scoring(job, pool, saved_past(folder, self._writer.saved_files), RunShelf(folder))

    def _audit_at_the_end(self, job: Job, pool: Pool, audits: AuditSchedule) -> None:
        was_due = audit_at_the_end(job, pool, audits, self._scheduler.disqualified, self._messages)
        if was_due and must_separate(job, audits.findings):
            raise _StartOver(audits.findings, is_interrupted=False)

    def _results(self, job: Job, pool: Pool, audits: AuditSchedule) -> _Results:
        scheduler = self._scheduler
        requests = scheduler.requests(self._writer.rows_left_in_gap)
        self._ahead.start_line(scheduler.next_row)
        length, unused = scheduler.length_ahead, None if self._writer.is_in_gap else self._unused
        scoring = self._scoring(job, pool)
        results = play(
            job,
            scoring.pool,
            requests,
            length,
            {},
            scheduler.wanted,
            audits,
            ahead=self._ahead,
            unused=unused,
        )
        with closing(results := scoring.scored(results, self._ahead)):
            for played in results:
                if must_separate(job, audits.findings):
                    _stop_for(audits, results)
                yield played

    def _take_until_plans_change(self, results: _Results, pool: Pool) -> None:
        """A ruling, such as a disqualification, may void the rows that were given out."""
        scheduler = self._scheduler
        invalidations, announced = scheduler.invalidations, len(scheduler.disqualified)
        with closing(results):
            while not pool.workers:
                pool.collect()
                self._progress.update(pool)
            self._writer.start_clock()
            self._progress.update(pool)
            for played in self._timed(results):
                self._writer.take(played)
                self._progress.update(pool)
                if scheduler.invalidations > invalidations:
                    self._progress.forget_unfinished()
                    break
        for ruling in scheduler.disqualified[announced:]:
            self._messages(ruling)

    def _timed(self, results: _Results) -> Iterator[Played | None]:
        """The wait that an interruption cuts short is time played too."""
        try:
            yield from results
        except KeyboardInterrupt:
            self._writer.take(None)
            raise

    def _pool(self) -> Pool:
        return self._pools.get(self._cluster, self._job.resources)

    def _has_rows_to_play(self) -> bool:
        return next(self._scheduler.requests(self._writer.rows_left_in_gap), None) is not None


def _stop_for(audits: AuditSchedule, results: Iterator[Played | None]) -> NoReturn:
    try:
        audit_the_rest(audits, results)
    except KeyboardInterrupt:
        raise _StartOver(audits.findings, is_interrupted=True) from None
    raise _StartOver(audits.findings, is_interrupted=False)
