"""A league's `luck=fitted`: stand-ins for each line-up alone, from the moves that are kept.

Rows are played and kept as with `luck=true`. A second set of kept rows has them with their scores,
each of which follows from its own line-up's rows, whoever else is entered.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from engine_ext.runners.row_layout import FITTED
from tournament.cluster.pools import Pool
from tournament.execute.fitted.past import Earlier
from tournament.execute.fitted.scoring import Scoring
from tournament.league.row_store import RowStore
from tournament.records.rows import BlockRequests, Results
from tournament.stats.rates import Counts, Flags
from tournament.store.moves import Moves
from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played

# Line-ups are played and scored a few at a time, so that the files with their moves fit in memory.
HANDS_IN_A_BUNCH = 1 << 22
_HANDS_AT_A_TIME = 16_384
_ROWS_AT_A_TIME = 4096
_SHELF_BYTES = 128 << 20


class _Shelf:
    """As many of a stage's stand-ins as there is room for, since `stop` plays it in steps."""

    def __init__(self) -> None:
        self._block = self._size = 0
        self._by_digest: dict[str, bytes] = {}

    def get(self, block: int, earlier: Earlier) -> bytes | None:
        return self._by_digest.get(earlier.digest)

    def put(self, block: int, earlier: Earlier, stand_ins: bytes) -> None:
        if block != self._block:
            self._block, self._size, self._by_digest = block, 0, {}
        self._size += len(stand_ins)
        if self._size <= _SHELF_BYTES:
            self._by_digest[earlier.digest] = stand_ins


def _lineups_of(requests: BlockRequests) -> tuple[Counts, Counts]:
    """The first request of each line-up, in order, and each request's number among those."""
    bots = np.ascontiguousarray(requests["bots"])
    whole = bots.view(f"V{bots.itemsize * bots.shape[1]}").ravel()
    _, firsts, numbers = np.unique(whole, return_index=True, return_inverse=True)
    return np.sort(firsts), firsts.argsort().argsort()[numbers]


def _as_there_is_room(rows: Iterator[Played], pool: Pool) -> Generator[Played | None, None, None]:
    """As a dispatcher would give them, so that no more are read than can soon be scored."""
    for played in rows:
        while not pool.has_room:
            pool.collect()
            yield None
        yield played


class Fitting:
    """Scores the rows that were `played`. It finds the scores of earlier stages in `scored`.

    A line-up is fitted if it has one of the `fitted_bots`. Others keep the score of `luck=true`.
    """

    def __init__(self, job: Job, played: RowStore, scored: RowStore, fitted_bots: Flags) -> None:
        self._job, self.played, self.scored = job, played, scored
        self._fitted_bots = fitted_bots
        self._shelf = _Shelf() if job.info.is_watched else None

    def are_scored(self, requests: BlockRequests) -> Flags:
        """Whether each row needs stand-ins."""
        is_late = requests["block"] >= self._job.blocks.stage_of(0).stop
        return np.asarray(is_late & self._fitted_bots[requests["bots"]].any(axis=1))

    def bunches(self, requests: BlockRequests) -> Iterator[BlockRequests]:
        """The requests of one stage, for a few line-ups at a time."""
        if len(requests):
            reach = self._job.blocks.start(int(requests["block"][-1]) + 1)
            size = min(max(HANDS_IN_A_BUNCH // reach, 1), self._job.pairing.matchups)
            bunch = _lineups_of(requests)[1] // size
            order = bunch.argsort(kind="stable")
            for own in np.split(order, np.flatnonzero(np.diff(bunch[order])) + 1):
                yield requests[own]

    def _in_blocks(self, firsts: BlockRequests, blocks: range) -> BlockRequests:
        requests = np.tile(firsts, len(blocks))
        requests["block"] = np.repeat(blocks, len(firsts))
        requests["hands"] = self._job.blocks.sizes(requests["block"])
        return requests

    def first_lacked(self, requests: BlockRequests) -> BlockRequests:
        """The rows of one stage to get first: these, or earlier ones of the same line-ups.

        Those are missing after damage, or if a disqualification has made new line-ups.
        """
        blocks, late = self._job.blocks, requests[self.are_scored(requests)]
        firsts, stage = late[_lineups_of(late)[0]], blocks.stage_of(0)
        while len(late) and stage.stop <= late["block"][0]:
            earlier = self._in_blocks(firsts, stage)
            if (is_lacked := self.scored.lacks(earlier) | self.played.lacks(earlier)).any():
                return earlier[is_lacked]
            stage = blocks.stage_of(stage.stop)
        return requests

    def scores(self, requests: BlockRequests, pool: Pool) -> Generator[Played | None, None, None]:
        """The rows of one stage, with `matchup` changed, or None on a wait. Raises DamagedRows."""
        for bunch in self.bunches(requests):
            firsts, bunch["matchup"] = _lineups_of(bunch)
            is_scored = self.are_scored(bunch)
            yield from self._unscored(bunch[~is_scored], _ROWS_AT_A_TIME * _HANDS_AT_A_TIME)
            scoring = Scoring(self._job, pool, partial(self._past, bunch[firsts]), self._shelf)
            unscored = self._unscored(bunch[is_scored], _HANDS_AT_A_TIME)
            with closing(scoring.scored(_as_there_is_room(unscored, scoring.pool))) as results:
                yield from results

    def _unscored(self, requests: BlockRequests, hands: int) -> Iterator[Played]:
        """The rows as they were played, so many hands at a time."""
        while len(requests):
            ends = requests["hands"][:_ROWS_AT_A_TIME].cumsum()
            count = max(1, int(ends.searchsorted(hands, "right")))
            some, requests = requests[:count], requests[count:]
            moves = self.played.read(some, with_moves=True)
            rows = np.empty(count, self._job.row_type)
            for name in rows.dtype.names or ():
                rows[name] = moves.batch.rows["luck" if name in (FITTED, "trial") else name]
            batch, logs = replace(moves.batch, rows=rows), [log or b"" for log in moves.logs]
            yield Played(batch, np.zeros(count), np.zeros(count, np.int64), Spool(), moves=logs)

    def _past(self, firsts: BlockRequests, block: int, number: int | None) -> Iterator[Moves]:
        for start in range(0, block, _ROWS_AT_A_TIME):
            blocks = range(start, min(start + _ROWS_AT_A_TIME, block))
            requests = self._in_blocks(firsts[[number or 0]], blocks)
            rows = self.scored.read(requests, with_moves=False).batch.rows
            yield Moves(Results(rows, []), self.played.read(requests, with_moves=True).logs)
