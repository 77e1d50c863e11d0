"""The rows before a stage: those to fit its stand-ins to, and whether fitting has paid in them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from engine_ext.fitted.api import RowMoves
from engine_ext.play.move_log import without_notes
from tournament.records.rows import DIGEST_COLUMNS, REQUEST_COLUMNS, Rows, table_of
from tournament.stats.fitting_pays import FittingRecord
from tournament.store.hands import row_numbers
from tournament.store.moves import Moves, all_moves
from tournament.worker.job import Job
from tournament.worker.stand_ins import MOST_FITTED_DECISIONS, MOST_FITTED_HANDS

# Gives the rows before a block, in order: those of one matchup, or with None of all.
Past = Callable[[int, int | None], Iterable[Moves]]

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Odd, so that no two rows have the same product with it.


def row_moves(job: Job, rows: Rows, logs: Iterable[bytes]) -> list[RowMoves]:
    """As the engine takes them. A matchup that is fitted alone numbers its own bots from 0."""
    found = []
    for request, log in zip(table_of(rows, REQUEST_COLUMNS).tolist(), logs, strict=True):
        span = job.span(request)
        own = list(dict.fromkeys(span.lineup))
        lineup = [own.index(bot) for bot in span.lineup] if job.fits_alone else span.lineup
        found.append(RowMoves(lineup, span.first, span.end, span.deals, log, span.lineup))
    return found


def saved_past(run: Path, files: Callable[[], Iterable[int]]) -> Past:
    """That of a run, whose matchups are pooled. `files` lists its moves, once they are saved."""

    def past(block: int, _: int | None) -> Iterator[Moves]:
        for moves in all_moves(run, files()):
            if count := int(moves.batch.rows["block"].searchsorted(block)):
                yield moves.split(count)[0]
            if count < len(moves.batch):
                return

    return past


class Sample:
    """As many of the rows as one fit may have, spread evenly, however they are cut into pieces."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._rows = np.empty(0, job.row_type)[[*REQUEST_COLUMNS, "decisions"]]
        self._logs: list[bytes] = []
        self._limit = np.uint64(2**64 - 1)  # No row with a higher key has room.

    def _keys(self, rows: Rows) -> np.ndarray[tuple[int], np.dtype[np.uint64]]:
        job = self._job
        numbers = rows["block"] if job.fits_alone else row_numbers(rows, job.pairing.matchups)
        return np.asarray(numbers.astype(np.uint64) * _SPREAD)

    def add(self, moves: Moves) -> None:
        rows = moves.batch.rows
        is_fit = (rows["hands"] <= MOST_FITTED_HANDS) & (rows["decisions"] <= MOST_FITTED_DECISIONS)
        is_fit &= (rows["hands"] > 0) & (self._keys(rows) < self._limit)
        is_fit &= np.array([log is not None for log in moves.logs])
        logs = self._logs + [without_notes(moves.logs[n] or b"") for n in np.flatnonzero(is_fit)]
        rows = np.concatenate([self._rows, rows[is_fit][[*REQUEST_COLUMNS, "decisions"]]])
        order = (keys := self._keys(rows)).argsort()
        has_room = rows["hands"][order].cumsum() <= MOST_FITTED_HANDS
        has_room &= rows["decisions"][order].cumsum() <= MOST_FITTED_DECISIONS
        if not has_room.all():
            self._limit = keys[order[has_room.argmin()]]
        kept = np.sort(order[has_room])
        self._rows, self._logs = rows[kept], [logs[index] for index in kept]

    def rows(self) -> list[RowMoves]:
        return row_moves(self._job, self._rows, self._logs)


class Earlier:
    """What the rows before a stage say of it. The stage starts at `block`."""

    def __init__(self, job: Job, past: Past, block: int, matchup: int | None) -> None:
        sample, digest = Sample(job), hashlib.sha256()
        record = FittingRecord(job.info, job.blocks, block, job.fits_alone)
        self.has_lost_moves = False
        for moves in past(block, matchup):
            sample.add(moves)
            record.add(moves.batch.rows)
            digest.update(table_of(moves.batch.rows, DIGEST_COLUMNS).astype("<i8").tobytes())
            self.has_lost_moves |= None in moves.logs
        self.sample, self.digest = sample.rows(), digest.hexdigest()
        self.pays, self.worse_matchups = record.pays(), record.worse_matchups()
