"""Playing the rows that a league lacks, and writing its ledger."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from tournament.cluster.pools import Pool, Pools
from tournament.errors import RunError
from tournament.execute.ahead import Ahead
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.bot_messages import BotMessages, Listener
from tournament.execute.closing_audit import audit_at_the_end, audit_the_rest
from tournament.execute.dispatcher import play
from tournament.execute.progress import Progress
from tournament.execute.run_writer import RunWriter
from tournament.league.fingerprints import playing_estimator
from tournament.league.job_keys import JobKeys
from tournament.league.ledger_feed import LedgerFeed
from tournament.league.summed_writer import SummedWriter, Unsettled
from tournament.planning.plan import Plan
from tournament.processes.signals import uninterrupted
from tournament.records.activity import add_times
from tournament.stats.tables.standings import Summary
from tournament.store.kept_rows import DamagedRows, KeptRows
from tournament.store.manifest import Manifest
from tournament.worker.tasks import Findings, Played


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
        kept: KeptRows,
        keys: JobKeys,
        use_globals: set[int],
    ) -> None:
        job, self._cluster = plan.job, plan.config.cluster
        self._writer, self._manifest, self._scheduler = writer, manifest, writer.scheduler
        self._kept, self._keys, self._use_globals = kept, keys, use_globals
        self._feed = LedgerFeed(job, writer, kept, keys)
        self._job = replace(
            job,
            dealing=replace(job.dealing, estimator=playing_estimator(plan)),
            recorded=range(0),
            keeps_moves=job.keeps_moves or bool(job.recorded),
        )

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
            self._kept.save()
            self._manifest.hands_added = self._feed.hands_added
            return self._writer.finish(status)

    def _play_all(self, pools: Pools, messages: BotMessages, listener: Listener) -> None:
        audits, announced = AuditSchedule(self._job, messages), 0
        while True:
            with suppress(DamagedRows):
                if self._feed.advance():
                    break
                if not self._feed.has_ruling:
                    pool = pools.get(self._cluster, self._job.resources)
                    with pool.working_on(self._job, messages):
                        self._play_missing(pool, audits, messages, listener)
                        if self._scheduler.stopper and not any(
                            map(len, self._scheduler.requests(1))
                        ):
                            self._audit_at_the_end(pool, audits, messages)
            self._check_settled()
            for ruling in self._scheduler.disqualified[announced:]:
                messages(ruling)
                announced += 1
            if self._kept.has_changed:
                self._kept.reopen()
            self._feed.start_afresh()
        self._check_settled()

    def _check_settled(self) -> None:
        if isinstance(self._writer, SummedWriter):
            self._writer.check_settled()

    def _play_missing(
        self, pool: Pool, audits: AuditSchedule, messages: BotMessages, listener: Listener
    ) -> None:
        """Play up to the end, or to a ruling."""
        job, feed = self._job, self._feed
        length = sum(int(requests["hands"].sum()) for requests in feed.missing())
        progress = Progress(job, listener, feed.hands_added, feed.hands_added + length)
        messages.on_heartbeat, progress.times = progress.hear, self._writer.times
        wanted, progress.ahead = self._scheduler.wanted, Ahead(job)
        progress.ahead.start_line(self._scheduler.next_row)
        results = play(job, pool, feed.missing(), length, {}, wanted, audits, ahead=progress.ahead)
        with closing(progress), closing(results):
            while not pool.workers:
                pool.collect()
                progress.update(pool)
            last = time.perf_counter()
            for played in results:
                waited = time.perf_counter() - last
                self._manifest.play_seconds += waited
                self._check(audits, results)
                with uninterrupted():
                    if played is not None and len(played.batch):
                        self._kept.add(self._keys.as_kept(played))
                        add_times(self._writer.times, played.times)
                        progress.add(played.batch.rows)
                    if self._kept.is_due(within=waited):
                        self._kept.save()
                if played is not None:
                    feed.advance()
                progress.update(pool)
                last = time.perf_counter()
                if feed.has_ruling:
                    break

    def _audit_at_the_end(self, pool: Pool, audits: AuditSchedule, messages: BotMessages) -> None:
        if audit_at_the_end(self._job, pool, audits, self._scheduler.disqualified, messages):
            self._check(audits, iter(()))

    def _check(self, audits: AuditSchedule, results: Iterator[Played | None]) -> None:
        if not audits.findings.reasons and audits.findings.use_globals <= self._use_globals:
            return
        with uninterrupted():
            self._kept.save()
        audit_the_rest(audits, results)
        raise NewFindings(audits.findings)
