"""The table of partings, from one pass over a finished gauntlet's saved moves."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from engine_ext.bindings.values import WrongMoves
from engine_ext.runners.partings import Trace, Tracer
from tournament.errors import RunError
from tournament.execute.from_moves import MoveFinder
from tournament.records.rows import REQUEST_COLUMNS, Results, Rows, table_of
from tournament.stats.block_sums import BlockSums, block_sums_of
from tournament.stats.rates import Counts, Flags, paired
from tournament.stats.tables.partings import PARTINGS, CandidateSums, no_partings
from tournament.store.manifest import Manifest
from tournament.store.results import read_faults
from tournament.store.settled import whole_ledger
from tournament.worker.job import Job

_Row = tuple[list[int], bytes]  # A request and its move log.


class _Counter:
    """Sets each candidate's rows against the baseline's, in the blocks that compare the two."""

    def __init__(self, job: Job, run: Path, manifest: Manifest, bots: list[int]) -> None:
        self._job = replace(job, dealing=replace(job.dealing, estimator=None), recorded=range(0))
        self._info, self._baseline = manifest, manifest.baseline_index or 0
        runner = self._job.replayer()
        runner.counts_leaks = False
        self._finder, self._tracer = MoveFinder(run), Tracer(runner)
        self.sums = {bot: CandidateSums(manifest, bot) for bot in bots}

    def _counts(self, bot: int, blocks: Counts) -> Flags:
        """A race's winner is judged on its fresh deals alone, and the others on the rest."""
        rulings = self._info.rulings
        is_fresh = blocks >= (rulings.confirmed_from or np.inf)
        return np.asarray(is_fresh == (self._info.bots[bot] == rulings.winner))

    def add(self, block_sums: BlockSums) -> None:
        scores, blocks, rows = (
            block_sums.scores(block_sums.by_bot),
            block_sums.blocks,
            block_sums.rows,
        )
        leads = {
            bot: paired(scores[:, bot], scores[:, self._baseline]).where(self._counts(bot, blocks))
            for bot in self.sums
        }
        parted = np.zeros(scores.won.shape)
        for index, block in enumerate(np.split(rows, rows["block"].searchsorted(blocks[1:]))):
            hands = {bot: lead.trials[index] for bot, lead in leads.items() if lead.trials[index]}
            self._compare(block[np.isin(block["bots"][:, 0], [self._baseline, *hands])])
            for bot, count in hands.items():
                parted[index, bot] = self.sums[bot].partings.end_block(count)
        chips = block_sums.by_bot(rows["chips"])
        for bot, lead in leads.items():
            plain = np.where(lead.trials > 0, chips[:, bot] - chips[:, self._baseline], 0)
            self.sums[bot].add_blocks(lead, plain.astype(float), parted[:, bot], block_sums.matches)

    def _tables(self, block: Rows) -> Iterator[tuple[int, dict[int, _Row]]]:
        """Each table of the field, and the row of each candidate there whose moves are kept."""
        tables: dict[int, dict[int, _Row]] = {}
        count = self._info.matchups // self._info.candidates
        logs = self._finder.of(Results(block, [])).logs
        for request, log in zip(table_of(block, REQUEST_COLUMNS).tolist(), logs, strict=True):
            if log is not None and request[2]:
                tables.setdefault(request[1] % count, {})[request[3]] = request, log
        return iter(tables.items())

    def _compare(self, block: Rows) -> None:
        for table, rows in self._tables(block):
            if (baseline := rows.pop(self._baseline, None)) is None:
                continue
            (_, _, hands, _, *field), trace = baseline[0], None
            for bot, (request, log) in rows.items():
                # A disqualification within the block may have given it other opponents.
                if request[2] != hands or request[4:] != field:
                    continue
                self.sums[bot].compared += hands
                if log != baseline[1]:
                    trace = trace or self._trace(*baseline)
                    self.sums[bot].partings.add(self._trace(request, log), trace, table)

    def _trace(self, request: list[int], log: bytes) -> Trace:
        try:
            return self._tracer.trace(self._job.span(request), log)
        except WrongMoves:
            raise RunError(f"the saved moves of block {request[0]} are not of its hands.") from None


def count_partings(job: Job, run: Path, manifest: Manifest) -> pl.DataFrame:
    """For a run that has played its last hand. Raises RunError if its moves are damaged."""
    if not manifest.has_partings:
        return no_partings()
    out = read_faults(run, manifest).disqualified
    if manifest.baseline in out:
        return no_partings()
    names = enumerate(manifest.bots[: manifest.candidates])
    bots = [bot for bot, name in names if name != manifest.baseline and name not in out]
    counter = _Counter(job, run, manifest, bots)
    ledger = (batch.rows for batch in whole_ledger(run))
    for block_sums in block_sums_of(ledger, manifest, out, is_complete=True):
        counter.add(block_sums)
    is_watched = manifest.ranking.is_watched()
    rows = [
        row
        for bot, sums in counter.sums.items()
        for row in sums.rows(job.structure, bool(is_watched[bot]))
    ]
    return pl.DataFrame(rows, schema=PARTINGS)
