"""Block results as rows of one integer array: what workers return, and what the digest covers.

There is a row for each block of each matchup, numbered block * matchups + matchup.
"""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

# After these columns come the line-up's bots, then their chips.
COLUMNS = ("block", "matchup", "hands", "decisions", "actions")
BLOCK, MATCHUP, HANDS, DECISIONS, ACTIONS = range(len(COLUMNS))


def bots_of(rows: Rows) -> Rows:
    return np.hsplit(rows[:, len(COLUMNS) :], 2)[0]


def chips_of(rows: Rows) -> Rows:
    return np.hsplit(rows[:, len(COLUMNS) :], 2)[1]


def regroup(batches: Iterable[Rows], size: int) -> Iterator[Rows]:
    """The same rows, `size` at a time, however they were cut before."""
    held: list[Rows] = []
    count = 0
    for batch in batches:
        held.append(batch)
        count += len(batch)
        if count >= size:
            joined = np.concatenate(held)
            count %= size
            yield from np.split(joined[: len(joined) - count], len(joined) // size)
            held = [joined[len(joined) - count :]]
    if count:
        yield np.concatenate(held)


class Totals:
    """The digest and the counts of the rows so far, which must come in order."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self.rows = self.hands = self.decisions = 0

    def add(self, rows: Rows) -> None:
        self._hash.update(np.delete(rows, DECISIONS, axis=1).astype("<i8").tobytes())
        self.rows += len(rows)
        self.hands += int(rows[:, HANDS].sum())
        self.decisions += int(rows[:, DECISIONS].sum())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()
