"""Writing only the new part of a large league's ledger, and its tables from kept sums."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from tournament.execute.run_writer import RunWriter
from tournament.execute.scheduler import Scheduler
from tournament.league.kept_sums import KeptSums
from tournament.records.rows import BlockRequests
from tournament.stats.rates import Counts
from tournament.stats.tables.standings import Summary, summarize
from tournament.store.kept_rows import KeptRows
from tournament.store.ledger import read_ledger
from tournament.store.manifest import Manifest
from tournament.store.results import derive_summary, read_faults
from tournament.store.settled import Settled, SummedTotals, whole_ledger
from tournament.worker.job import Job
from tournament.worker.tasks import Played

# With fewer, writing the whole ledger again takes no longer than playing one bot's matchups.
FEWEST_BOTS = 32
_ROWS_AT_A_TIME = 4096


def is_large(job: Job) -> bool:
    return len(job.bots) >= FEWEST_BOTS


def can_keep_sums(job: Job) -> bool:
    """Where a matchup stops depends on how many there are, and hands are numbered by that too."""
    keeps_every_hand = job.keeps_moves or job.counts_leaks or job.recorded.stop >= job.length
    return is_large(job) and job.places == 2 and not job.info.is_watched and not keeps_every_hand


class Unsettled(Exception):
    """The sums of these bots cannot stand in for their rows after all."""

    def __init__(self, bots: set[str]) -> None:
        self.bots = bots


class _UnsettledRows(Scheduler):
    """A scheduler that passes over settled matchups.

    It still asks for their rows that have recorded hands, for those that are `shown` in the
    report, and for their last one, so that what is written ends where the whole ledger does.
    """

    def __init__(self, job: Job, settled: Settled, shown: Counts) -> None:
        super().__init__(job)
        matchups, blocks = job.pairing.matchups, job.blocks
        self._unsettled = np.flatnonzero(~settled.matchups)
        chosen = np.flatnonzero(settled.matchups)
        extra = [(blocks.count - 1) * matchups + chosen[-1:], shown]
        for block in range(blocks.count):
            if (hands := job.recorded.stop - blocks.start(block) * matchups) <= 0:
                break
            extra.append(block * matchups + chosen[chosen < hands])
        self._extra = np.unique(np.concatenate(extra))

    def _numbers(self, first: int, end: int) -> Counts:
        """The rows from the number `first` up to the block `end`."""
        matchups = self._job.pairing.matchups
        rows = np.add.outer(np.arange(first // matchups, end) * matchups, self._unsettled).ravel()
        extra = self._extra[slice(*self._extra.searchsorted([first, end * matchups]))]
        return np.sort(np.concatenate([rows[rows >= first], extra]), kind="stable")

    def requests(
        self, most: int | None = None, below: int | None = None
    ) -> Iterator[BlockRequests]:
        job, matchups = self._job, self._job.pairing.matchups
        most = job.rows if most is None else most
        first, end = self.next_row, min(below or job.blocks.count, job.blocks.count)
        step = max(1, _ROWS_AT_A_TIME // max(len(self._unsettled), 1))
        while most > 0 and first < end * matchups and job.pairing.can_go_on(self._left):
            stop = min(first // matchups + step, end)
            requests, first = self._requests_for(self._numbers(first, stop)), stop * matchups
            if len(requests):
                yield requests[:most]
                most -= len(requests)


class SummedWriter(RunWriter):
    """Writes the matchups that are not settled. A bot with faults has none that is.

    So the scheduler sees all the hands of each bot that it might disqualify.
    """

    def __init__(
        self, job: Job, folder: Path, manifest: Manifest, sums: KeptSums, kept: KeptRows
    ) -> None:
        super().__init__(job, folder, manifest)
        self._sums, self._kept, self._losses = sums, kept, kept.losses
        settled = sums.settled
        self._settled = set(compress(job.bots, settled.are_settled))
        self._faulty: set[str] = set()
        self.scheduler = _UnsettledRows(job, settled, sums.rows_with_biggest_pots())
        wanted = map(settled.keys.of, self.scheduler.requests())
        kept.keep_to(np.concatenate(list(wanted)) if self._settled else None)
        settled.write(folder)

    def add(self, played: Played) -> None:
        super().add(played)
        self._faulty.update(incident.bot for incident in played.batch.incidents)

    def check_settled(self) -> None:
        """Raises Unsettled. Call this before a ruling is told, and at the end."""
        has_lost_rows = self._kept.losses > self._losses
        if bots := self._settled if has_lost_rows else self._settled & self._faulty:
            raise Unsettled(bots)

    def _summary(self, manifest: Manifest) -> Summary:
        folder, sums = self.folder, self._sums
        if manifest.status != "complete":
            totals = SummedTotals(self._job.pairing.matchups)
            for batch in whole_ledger(folder):
                totals.add(batch.rows)
            self._note(manifest, totals)
            return derive_summary(folder, manifest)
        faults = read_faults(folder, manifest, read_ledger(folder))
        is_out = np.isin(manifest.bots, list(faults.disqualified))
        is_faulty = is_out | [bool(faults.of(bot)) for bot in manifest.bots]
        for batch in read_ledger(folder):
            sums.add(batch.rows, is_faulty, is_out)
        self._note(manifest, sums.totals)
        sums.save(is_faulty)
        if (~is_out).sum() < 2:  # Then the rows of those that are out count after all.
            return derive_summary(folder, manifest)
        return summarize(
            lambda: whole_ledger(folder),
            manifest.ranking,
            faults,
            is_complete=True,
            times=manifest.decision_times,
            totals=sums.table_totals(manifest.ranking, is_out),
        )

    def _note(self, manifest: Manifest, totals: SummedTotals) -> None:
        hands, decisions = totals.sums[:, :2].sum(axis=0).tolist()
        for each in manifest, self._manifest:
            each.digest, each.hands_played, each.decisions = totals.digest, hands, decisions
