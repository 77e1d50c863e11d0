"""Each bot's sums for each cell of the breakdowns, in memory that does not grow with the run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from engine_ext.play.leak_counts import FIRST_OPPONENT, UNCOUNTED, uncounted
from engine_ext.runners.leak_sums import SUMS, add_rows
from tournament.records.rows import Rows, dealt_in, table_of
from tournament.stats.block_sums import add_up
from tournament.stats.rates import Counts, Floats

# Where each sum of a cell is. The engine's `leak_sums` says what they are.
CHIPS, HANDS, OTHERS_CHIPS, OTHERS_HANDS = TOTALS = range(4)
PRODUCTS = {pair: n for n, pair in enumerate(combinations_with_replacement(TOTALS, 2), len(TOTALS))}
BLOCKS, DIFFERING = SUMS - 2, SUMS - 1

FindCounts = Callable[[Rows], list[bytes | None]]  # None for a row whose counts are lost.


def results_by_bot(rows: Rows, bots: int) -> Counts:
    """Each bot's chips, and then each bot's hands."""
    return np.array([add_up(rows["bots"], part, bots) for part in (rows["chips"], dealt_in(rows))])


def filled_in(rows: Rows, counts: list[bytes | None]) -> list[bytes]:
    """A row whose counts are lost still has its hands and chips, so that the totals are right."""
    hands, chips = dealt_in(rows), rows["chips"]
    return [
        uncounted(hands[index].tolist(), chips[index].tolist()) if each is None else each
        for index, each in enumerate(counts)
    ]


@dataclass
class LeakSums:
    """The sums of the rows that count, in the blocks below `block`."""

    block: int
    sums: Floats  # By bot, cell and sum.
    results: Counts  # Of those rows, as `results_by_bot` gives them.

    @classmethod
    def empty(cls, bots: int) -> Self:
        return cls(0, np.zeros((bots, FIRST_OPPONENT + bots, SUMS)), np.zeros((2, bots), np.int64))

    def add(self, rows: Rows, counts: list[bytes | None]) -> None:
        """Take the next whole blocks."""
        add_rows(self.sums, table_of(rows, ["block", "bots"]), filled_in(rows, counts))
        self.results += results_by_bot(rows, len(self.sums))

    def keep_to(self, results: Counts) -> None:
        """Give up the sums of each bot whose rows now have other `results`.

        That is so once a bot that it met has been disqualified. Those rows cannot be taken out
        of a sum, so all its hands so far are no longer broken down.
        """
        changed = (results != self.results).any(axis=0)
        self.sums[changed], self.results = 0, results
        self.sums[changed, UNCOUNTED, :2] = results.T[changed]

    def go_on(self, blocks: Iterable[Rows], find: FindCounts, has_start: bool = True) -> None:
        """Add the blocks from `block` on. If they start at the first, check the sums by those."""
        results, is_checked = np.zeros_like(self.results), not has_start
        for rows in blocks:
            early, late = np.split(rows, [rows["block"].searchsorted(self.block)])
            if not is_checked:
                results += results_by_bot(early, len(self.sums))
                if is_checked := bool(len(late)):
                    self.keep_to(results)
            if len(late):
                self.add(late, find(late))
        if not is_checked:
            self.keep_to(results)
