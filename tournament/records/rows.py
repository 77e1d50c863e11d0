"""Block results as packed rows: what workers return, and what the digest covers.

There is a row for each block of each matchup, in order of block and then of matchup. A row of no
hands was given up, because a bot in it went past a limit on faults.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine_ext.runners.row_layout import row_columns
from tournament.records.incidents import Incident

Rows = NDArray[np.void]
BlockRequests = NDArray[np.void]  # Rows that are still to be played.

REQUEST_COLUMNS = ["block", "matchup", "hands", "bots"]
# In the order that the digest takes them.
DIGEST_COLUMNS = ["block", "matchup", "hands", "actions", "bots", "chips"]
NOT_COUNTED = -1  # In a column that the row was saved without.


@cache
def request_type(seats: int) -> np.dtype[np.void]:
    return np.dtype([("block", "i8"), ("matchup", "i8"), ("hands", "i8"), ("bots", "i8", seats)])


@cache
def row_type(
    places: int, kind: str = "reset", games: int = 1, luck: str = "luck"
) -> np.dtype[np.void]:
    """A request, and then what the engine gives. A row of events counts those in `hands`."""
    columns = row_columns(places, kind, games, luck).items()
    return np.dtype(request_type(places).descr + [(name, "i8", shape) for name, shape in columns])


def luck_column_of(columns: Sequence[str]) -> str:
    """The estimator's column, which comes straight after the chips whatever its name."""
    return columns[columns.index("chips") + 1]


def has(rows: Rows, column: str) -> bool:
    return column in (rows.dtype.names or ())


def hands_dealt(rows: Rows) -> int:
    return int(rows["dealt" if has(rows, "dealt") else "hands"].sum())


def dealt_in(rows: Rows) -> NDArray[np.int64]:
    """The hands that each place in the line-up played."""
    if has(rows, "dealt_in"):
        return rows["dealt_in"]
    return np.broadcast_to(rows["hands"][:, None], rows["bots"].shape)


def table_of(rows: Rows, columns: list[str]) -> NDArray[np.int64]:
    return np.column_stack([rows[name] for name in columns])


def differing(new: Rows, old: Rows) -> NDArray[np.bool_]:
    """For each row, whether it was played otherwise."""
    return np.asarray((table_of(new, DIGEST_COLUMNS) != table_of(old, DIGEST_COLUMNS)).any(axis=1))


def requests_of(rows: Rows) -> BlockRequests:
    return table_of(rows, REQUEST_COLUMNS).view(request_type(rows["bots"].shape[1]))[:, 0]


def joined(pieces: list[Rows]) -> Rows:
    # As bytes: NumPy would compare and copy the fields one by one.
    return np.frombuffer(
        b"".join(np.ascontiguousarray(p).view(np.uint8).data for p in pieces), pieces[0].dtype
    )


def last_of(rows: Rows) -> tuple[int, int]:
    return int(rows["block"][-1]), int(rows["matchup"][-1])


@dataclass(frozen=True)
class Results:
    """Rows in order, with their incidents."""

    rows: Rows
    incidents: list[Incident]
    finishes: list[bytes] = field(default_factory=list)  # For each row of events, of FINISH_LAYOUT.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def given_up(self) -> set[tuple[int, int]]:
        """The block and the matchup of each row that was given up."""
        return set(self.rows[self.rows["hands"] == 0][["block", "matchup"]].tolist())

    def split(self, count: int) -> tuple["Results", "Results"]:
        last = last_of(self.rows[:count]) if count else (-1, -1)
        before = [each for each in self.incidents if each.row <= last]
        after = [each for each in self.incidents if each.row > last]
        return (
            Results(self.rows[:count], before, self.finishes[:count]),
            Results(self.rows[count:], after, self.finishes[count:]),
        )


def joined_results(batches: list[Results]) -> Results:
    if len(batches) == 1:
        return batches[0]
    incidents = [each for batch in batches for each in batch.incidents]
    finishes = [each for batch in batches for each in batch.finishes]
    return Results(joined([batch.rows for batch in batches]), incidents, finishes)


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


class LedgerTotals:
    """The digest and the counts of the rows so far, which must come in order."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self.rows = self.hands = self.decisions = 0
        self.length = 0  # In the hands or the events that were asked for.
        self.last = (-1, -1)  # The block and the matchup of the last row.

    def add(self, rows: Rows) -> None:
        if len(rows):
            self._hash.update(table_of(rows, DIGEST_COLUMNS).astype("<i8").tobytes())
            self.rows += len(rows)
            self.hands += hands_dealt(rows)
            self.length += int(rows["hands"].sum())
            self.decisions += int(rows["decisions"].sum())
            self.last = last_of(rows)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()
