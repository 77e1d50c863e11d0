"""Playing the rows that a league lacks, and writing its ledger."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

import numpy as np

from tournament.cluster.pools import Pool, Pools
from tournament.errors import RunError
from tournament.execute.ahead import Ahead
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.bot_messages import BotMessages, Listener
from tournament.execute.closing_audit import audit_at_the_end, audit_the_rest
from tournament.execute.dispatcher import play
from tournament.execute.progress import Progress
from tournament.execute.run_writer import RunWriter
from tournament.league.fitting import Fitting
from tournament.league.ledger_feed import LedgerFeed
from tournament.league.row_store import RowStore
from tournament.league.stores import Stores, playing_job
from tournament.league.summed_writer import SummedWriter, Unsettled
from tournament.planning.plan import Plan
from tournament.processes.signals import uninterrupted
from tournament.records.activity import add_times
from tournament.records.rows import BlockRequests, joined
from tournament.stats.tables.standings import Summary
from tournament.store.kept_rows import DamagedRows
from tournament.store.manifest import Manifest
from tournament.worker.tasks import Findings, Played

_STEPS_TO_DOUBLE = 8


class _AtWork(NamedTuple):
    """The workers of an update, and those that hear from them."""

    pool: Pool
    audits: AuditSchedule
    messages: BotMessages
    listener: Listener


class NewFindings(Exception):
    """Audits have found bots that must play in another way, so their rows cannot stand."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings


class LeaguePlay:
    """Fills an empty ledger from the kept rows, and has the workers play those that are missing.

    `use_globals` has the entrants that are known to use the global generators.
    """

    def __init__(
        self,
        plan: Plan,
        writer: RunWriter,
        manifest: Manifest,
        stores: Stores,
        use_globals: set[int],
    ) -> None:
        self._job, self._cluster = playing_job(plan), plan.config.cluster
        self._writer, self._manifest, self._scheduler = writer, manifest, writer.scheduler
        self._stores, self._use_globals = stores, use_globals
        self._feed = LedgerFeed(plan.job, writer, stores)
        self._hands_played = self._length = 0  # By the workers: so far, and by the end.

    def to_the_end(self, pools: Pools, messages: BotMessages, listener: Listener) -> Summary:
        """Play until done, interrupted or broken, and save the tables.

        Raises NewFindings or Unsettled.
        """
        self._writer.open(listener.warn)
        try:
            self._play_all(pools, messages, listener)
        except KeyboardInterrupt:
            return self._finish("interrupted")
        except (NewFindings, Unsettled):
            self._writer.pending.close()
            raise
        except BaseException:
            with suppress(OSError, RunError):
                self._finish("failed")
            raise
        return self._finish("complete")

    def _finish(self, status: str) -> Summary:
        with uninterrupted():
            self._save()
            self._manifest.hands_added = self._feed.hands_added
            return self._writer.finish(status)

    def _play_all(self, pools: Pools, messages: BotMessages, listener: Listener) -> None:
        audits, announced = AuditSchedule(self._job, messages), 0
        with ExitStack() as working:
            pool: Pool | None = None
            while True:
                with suppress(DamagedRows):
                    if self._feed.advance():
                        break
                    if not self._feed.has_ruling:
                        if pool is None:
                            pool = pools.get(self._cluster, self._job.resources)
                            working.enter_context(pool.working_on(self._job, messages))
                        self._get_missing(_AtWork(pool, audits, messages, listener))
                self._check_settled()
                for ruling in self._scheduler.disqualified[announced:]:
                    messages(ruling)
                    announced += 1
                self._reopen()
                self._feed.start_afresh()
            if pool and self._scheduler.stopper:
                self._audit_at_the_end(pool, audits, messages)
        self._check_settled()

    def _reopen(self) -> None:
        with uninterrupted():
            for kept in self._stores.all_kept:
                if kept.has_changed:
                    kept.reopen()

    def _check_settled(self) -> None:
        if isinstance(self._writer, SummedWriter):
            self._writer.check_settled()

    def _get_missing(self, at: _AtWork) -> None:
        """Up to the end or to a ruling. A fitted league goes only one step."""
        feed, played, fitting = self._feed, self._stores.played, self._stores.fitting
        self._length = self._hands_played + sum(
            int(each["hands"][played.lacks(each) if fitting else ...].sum())
            for each in feed.missing()
        )
        if fitting is None:
            self._play(feed.missing(), at)
            return
        requests = fitting.first_lacked(joined(list(feed.missing(self._end_of_step()))))
        for bunch in fitting.bunches(requests[played.lacks(requests)]):
            for some in _without_repeats(bunch):
                self._play(iter([some]), at)
        self._reopen()
        self._score(fitting, requests[fitting.scored.lacks(requests)], at)

    def _end_of_step(self) -> int:
        """That of the next stage, or sooner if much of that might be played past a stop."""
        block = int(next(self._feed.missing())["block"][0])
        end = self._job.blocks.stage_of(block).stop
        if self._scheduler.stopper:
            return min(end, max(self._job.info.first_look, block + 1 + block // _STEPS_TO_DOUBLE))
        return end

    def _play(self, requests: Iterator[BlockRequests], at: _AtWork) -> None:
        job, feed, (pool, audits, messages, listener) = self._job, self._feed, at
        is_fed = not self._stores.fitting  # Or else the rows must be scored first.
        progress = Progress(job, listener, self._hands_played, self._length)
        messages.on_heartbeat, progress.times = progress.hear, self._writer.times
        wanted = self._scheduler.wanted if is_fed else lambda requests: requests
        progress.ahead, length = Ahead(job), self._length - self._hands_played
        results = play(job, pool, requests, length, {}, wanted, audits, ahead=progress.ahead)
        with closing(progress), closing(results):
            while not pool.workers:
                pool.collect()
                progress.update(pool)
            for played, waited in self._timed(results):
                self._check(audits, results)
                self._keep(self._stores.played, played, waited)
                if played is not None:
                    add_times(self._writer.times, played.times)
                    progress.add(played.batch.rows)
                    self._hands_played = progress.done
                    if is_fed:
                        feed.advance()
                progress.update(pool)
                if feed.has_ruling:
                    break

    def _score(self, fitting: Fitting, requests: BlockRequests, at: _AtWork) -> None:
        progress = Progress(self._job, at.listener, 0, int(requests["hands"].sum()), "Scoring")
        with closing(progress), closing(fitting.scores(requests, at.pool)) as results:
            for scored, waited in self._timed(results):
                self._keep(self._stores.counted, scored, waited)
                if scored is not None:
                    progress.add(scored.batch.rows)
                progress.update(at.pool)

    def _timed(self, results: Iterator[Played | None]) -> Iterator[tuple[Played | None, float]]:
        """Each result, and the seconds that were waited for it."""
        last = time.perf_counter()
        for played in results:
            waited = time.perf_counter() - last
            self._manifest.play_seconds += waited
            yield played, waited
            last = time.perf_counter()

    @staticmethod
    def _keep(store: RowStore, played: Played | None, waited: float) -> None:
        with uninterrupted():
            if played is not None and len(played.batch):
                store.kept.add(store.keys.as_kept(played))
            if store.kept.is_due(within=waited):
                store.kept.save()

    def _save(self) -> None:
        with uninterrupted():
            for kept in self._stores.all_kept:
                kept.save()

    def _audit_at_the_end(self, pool: Pool, audits: AuditSchedule, messages: BotMessages) -> None:
        if audit_at_the_end(self._job, pool, audits, self._scheduler.disqualified, messages):
            self._check(audits, iter(()))

    def _check(self, audits: AuditSchedule, results: Iterator[Played | None]) -> None:
        if not audits.findings.reasons and audits.findings.use_globals <= self._use_globals:
            return
        self._save()
        audit_the_rest(audits, results)
        raise NewFindings(audits.findings)


def _without_repeats(requests: BlockRequests) -> Iterator[BlockRequests]:
    """In order, and in as few parts as keep any block of a matchup from being in one twice.

    After a disqualification, a matchup may have had several line-ups.
    """
    while len(requests):
        numbers = requests["block"] * (requests["matchup"].max() + 1) + requests["matchup"]
        firsts = np.unique(numbers, return_index=True)[1]
        yield requests[firsts]
        requests = np.delete(requests, firsts)
