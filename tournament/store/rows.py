"""Block results as packed rows: what workers return, and what the digest covers.

There is a row for each block of each matchup, in order of block and then of matchup. A row of no
hands was given up, because a bot in it went past a limit on faults.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tournament.bots.incidents import Incident

Rows = NDArray[np.void]
Tickets = NDArray[np.void]  # Rows that are still to be played.

TICKET_COLUMNS = ["block", "matchup", "hands", "bots"]
# In the order that the digest takes them.
DIGEST_COLUMNS = ["block", "matchup", "hands", "actions", "bots", "chips"]
HABITS = [
    "vpip",
    "pfr",
    "raises",
    "calls",
    "showdowns",
    "showdown_wins",
    "all_ins",
    "showdown_chips",
]
NOT_COUNTED = -1  # The habits of a row of format 1.


@cache
def ticket_type(seats: int) -> np.dtype[np.void]:
    return np.dtype([("block", "i8"), ("matchup", "i8"), ("hands", "i8"), ("bots", "i8", seats)])


@cache
def row_type(seats: int) -> np.dtype[np.void]:
    """After its ticket comes what the engine gives. Each list is by place in the line-up."""
    by_place = ["chips", "luck", *habit_columns(seats)]
    played: list[Any] = [("decisions", "i8"), ("actions", "i8")]
    return np.dtype(ticket_type(seats).descr + played + [(name, "i8", seats) for name in by_place])


def habit_columns(seats: int) -> list[str]:
    """The last are the chips won on the button, one seat to its left, and so on."""
    return [*HABITS, *(f"chips_{position}" for position in range(seats))]


def table_of(rows: Rows, columns: list[str]) -> NDArray[np.int64]:
    return np.column_stack([rows[name] for name in columns])


def differing(new: Rows, old: Rows) -> NDArray[np.bool_]:
    """For each row, whether it was played otherwise."""
    return np.asarray((table_of(new, DIGEST_COLUMNS) != table_of(old, DIGEST_COLUMNS)).any(axis=1))


def tickets_of(rows: Rows) -> Tickets:
    return table_of(rows, TICKET_COLUMNS).view(ticket_type(rows["bots"].shape[1]))[:, 0]


def joined(pieces: list[Rows]) -> Rows:
    # As bytes: NumPy would compare and copy the fields one by one.
    return np.frombuffer(
        b"".join(np.ascontiguousarray(p).view(np.uint8).data for p in pieces), pieces[0].dtype
    )


def last_of(rows: Rows) -> tuple[int, int]:
    return int(rows["block"][-1]), int(rows["matchup"][-1])


@dataclass(frozen=True)
class Batch:
    """Rows in order, with their incidents."""

    rows: Rows
    incidents: list[Incident]

    def __len__(self) -> int:
        return len(self.rows)

    def split(self, count: int) -> tuple["Batch", "Batch"]:
        last = last_of(self.rows[:count]) if count else (-1, -1)
        return (
            Batch(self.rows[:count], [each for each in self.incidents if each.row <= last]),
            Batch(self.rows[count:], [each for each in self.incidents if each.row > last]),
        )


def regroup(batches: Iterable[Rows], size: int) -> Iterator[Rows]:
    """The same rows, `size` at a time, however they were cut before."""
    held: list[Rows] = []
    count = 0
    for batch in batches:
        held.append(batch)
        count += len(batch)
        if count >= size:
            rows = joined(held)
            count %= size
            yield from np.split(rows[: len(rows) - count], len(rows) // size)
            held = [rows[len(rows) - count :]]
    if count:
        yield joined(held)


class Totals:
    """The digest and the counts of the rows so far, which must come in order."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self.rows = self.hands = self.decisions = 0
        self.last = (-1, -1)  # The block and the matchup of the last row.

    def add(self, rows: Rows) -> None:
        if len(rows):
            self._hash.update(table_of(rows, DIGEST_COLUMNS).astype("<i8").tobytes())
            self.rows += len(rows)
            self.hands += int(rows["hands"].sum())
            self.decisions += int(rows["decisions"].sum())
            self.last = last_of(rows)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()
