"""Rows of whole blocks, and their sums for each block.

Matchups may share deals, so only such sums are independent.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.estimators.estimator import PER_BET
from tournament.records.rows import Rows, dealt_in, joined, luck_column_of, regroup
from tournament.records.run_info import RunInfo
from tournament.stats.rates import Counts, Flags, Floats, Scores
from tournament.stats.risk import swing_at_seat

_CELLS = 1 << 16  # Blocks times rates, at a time.


def add_up(cells: Counts, values: NDArray[Any], size: int) -> NDArray[Any]:
    """The sum of the values in each cell. Unlike `bincount`, this keeps integers exact."""
    totals = np.zeros(size, values.dtype)
    np.add.at(totals, cells.ravel(), np.broadcast_to(values, cells.shape).ravel())
    return totals


class BlockSums:
    """The rows of some whole blocks, with ways to add them up for each block.

    `won`, `trials`, `swing` and `bots` have a column for each place in a line-up.
    A rate is `won` over `trials`: chips over hands, or prizes less buy-ins over entries.
    `swing` is how far one deal could move `won`.
    """

    def __init__(self, rows: Rows, info: RunInfo) -> None:
        self.rows, self._info = rows, info
        self.bots: Counts = np.ascontiguousarray(rows["bots"])
        luck = rows[luck_column_of(rows.dtype.names or ())]
        self.won: Floats = rows["chips"] - luck * (info.unit_chips * info.units_a_bet / PER_BET)
        self.trials: Floats = dealt_in(rows).astype(float)
        self.swing: Floats = np.where(self.trials > 0, swing_at_seat(rows, info)[:, None], 0)
        if info.format.rates_prizes:
            self.won = (rows["prizes"] - rows["entries"] * info.unit_chips).astype(float)
            self.trials = rows["entries"].astype(float)
        is_first = np.diff(rows["block"], prepend=-1) != 0
        self._block = is_first.cumsum()[:, None] - 1
        self.blocks: Counts = rows["block"][is_first]
        sizes = np.maximum.reduceat(rows["hands"], np.flatnonzero(is_first))
        self.matches: Floats = sizes / info.match_size

    def scores(self, by: Callable[[Floats], Floats]) -> Scores:
        """The results added up `by` one of the methods below, such as `by_bot`."""
        return Scores(by(self.won), by(self.trials), by(self.swing))

    def by(self, columns: Counts, values: NDArray[Any], size: int) -> NDArray[Any]:
        """The values added up into `size` columns, with a row for each block."""
        blocks = len(self.blocks)
        return add_up(self._block * size + columns, values, blocks * size).reshape(blocks, size)

    def by_bot(self, values: NDArray[Any]) -> NDArray[Any]:
        """The values added up, with a column for each bot that is not of the field."""
        return self.by(self.bots, values, len(self._info.bots))[:, : self._info.candidates]

    def by_pair(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each bot and opponent, the bot's values at the tables that held that opponent."""
        bots, info = self.bots, self._info
        own = bots[:, :1] if info.format.has_field else bots
        is_new = np.ones(bots.shape, bool)
        for place in range(1, bots.shape[1]):
            is_new[:, place] = (bots[:, :place] != bots[:, place, None]).all(axis=1)
        counted = is_new[:, None, :] & (own[:, :, None] != bots[:, None, :])
        cells = own[:, :, None] * len(info.bots) + bots[:, None, :]
        spread = np.where(counted, values[:, : own.shape[1], None], 0)
        size = info.candidates * len(info.bots)
        return self.by(cells.reshape(len(bots), -1), spread.reshape(len(bots), -1), size)

    def by_matchup(self, values: NDArray[Any]) -> NDArray[Any]:
        seats = self.bots.shape[1]
        cells = self.rows["matchup"][:, None] * seats + np.arange(seats)
        return self.by(cells, values, self._info.matchups * seats)


def _whole_blocks(ledger: Iterable[Rows], info: RunInfo, is_complete: bool) -> Iterator[Rows]:
    held: list[Rows] = []
    most = max(1, _CELLS // max(4 * info.matchups, len(info.bots) ** 2))  # Blocks.
    # Cut at fixed places, so that float sums do not depend on when segments were written.
    for piece in regroup(ledger, info.matchups * most):
        rows = joined([*held, piece]) if held else piece
        end = len(rows)
        if rows["matchup"][-1] != info.matchups - 1:
            end = int(rows["block"].searchsorted(rows["block"][-1]))
        held = [rows[end:]] if end < len(rows) else []
        if end:
            cuts = np.flatnonzero(np.diff(rows["block"][:end] // most)) + 1
            yield from np.split(rows[:end], cuts)
    if is_complete:
        yield from held


def counting(rows: Rows, info: RunInfo, disqualified: Collection[str]) -> Flags:
    """For each row, whether it counts: not if it holds a disqualified bot."""
    out = np.isin(info.bots, list(disqualified))
    # With nobody left to be fair to, what was played may as well show.
    is_anyone_left = not out[: info.candidates].all() and not out[info.candidates :].all()
    is_fair = is_anyone_left if info.format.has_field else (~out).sum() > 1
    return np.asarray(~(out & is_fair)[rows["bots"]].any(axis=1))


def block_sums_of(
    ledger: Iterable[Rows], info: RunInfo, disqualified: Collection[str], is_complete: bool
) -> Iterator[BlockSums]:
    """The rows that count. A block does once every matchup has played it."""
    for rows in _whole_blocks(ledger, info, is_complete):
        if disqualified:
            rows = rows[counting(rows, info, disqualified)]
        if len(rows):
            yield BlockSums(rows, info)
