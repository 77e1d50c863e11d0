"""What is finished, and waits for an earlier row before it can go into the ledger."""

import time
from bisect import bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from tournament.errors import RunError
from tournament.processes.signals import uninterrupted
from tournament.records.rows import BlockRequests, requests_of
from tournament.store.pending import PENDING, Pending
from tournament.worker.job import Job
from tournament.worker.parts import Part
from tournament.worker.saved_rows import from_pieces, to_pieces
from tournament.worker.tasks import Played

SAVE_SECONDS = 1.0
MOST_UNSAVED = 32 << 20  # Bytes.
MOST_HELD = 200_000  # Tasks. Each takes about 300 bytes of memory once it is saved.
_PART = "seatings "  # The start of a saved part's name.
_BY_FIRST = attrgetter("first")


@dataclass(eq=False, slots=True)
class Held:
    """The rows of one task. They are numbered block * matchups + matchup."""

    first: int
    last: int
    length: int  # In hands or events.
    asked: int  # The length of the last row's request, which a row that is given up does not say.
    played: Played | None  # None once it is saved.


class Spare(NamedTuple):
    """What was finished before the rows now in line were asked for, and may be some of them."""

    first: int
    last: int
    held: Held | None  # None for the parts of one row.


class Ahead:
    """Holds finished rows and parts of rows. With `pending`, it saves them there within seconds.

    Saved rows leave the memory. `length` is how many hands or events it has in all.
    """

    def __init__(
        self, job: Job, pending: Pending | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._job, self._pending, self._clock = job, pending, clock
        self._held: list[Held] = []  # In order.
        self._parts: defaultdict[int, list[Part]] = defaultdict(list)  # By row.
        self._spares: deque[Spare] = deque()
        self._unsaved: dict[Held, float] = {}  # With the time when its play began.
        self._unsaved_parts: defaultdict[int, list[tuple[Part, float]]] = defaultdict(list)
        self._unsaved_bytes = self.length = 0
        self._saved_at = clock() - SAVE_SECONDS
        for row in pending.rows() if pending else ():
            self._take_in(row)

    def _take_in(self, row: int) -> None:
        assert self._pending is not None
        pieces = self._pending.items(row)
        if saved := from_pieces(self._job, pieces):
            self._index(*saved).played = None
            return
        for name in pieces:
            if name.startswith(_PART):
                self._parts[row].append(part := Part.from_bytes(pieces[name]))
                self.length += self._length_of(part)

    @property
    def is_full(self) -> bool:
        """Whether no later rows should be begun for now."""
        return len(self._held) >= MOST_HELD or self._unsaved_bytes >= 2 * MOST_UNSAVED

    def has(self, block: int, matchup: int) -> bool:
        """Whether that row is finished and waits."""
        row = self._number(block, matchup)
        index = bisect_right(self._held, row, key=_BY_FIRST)
        return bool(index) and row <= self._held[index - 1].last

    def _number(self, block: int, matchup: int) -> int:
        return int(block * self._job.pairing.matchups + matchup)

    def _length_of(self, part: Part) -> int:
        return part.request[2] * len(part.seatings) // self._job.seatings(part.request[2])

    def _index(self, played: Played, asked: int) -> Held:
        rows = played.batch.rows
        first, last = (self._number(row["block"], row["matchup"]) for row in (rows[0], rows[-1]))
        held = Held(first, last, int(rows["hands"].sum()), asked, played)
        insort(self._held, held, key=_BY_FIRST)
        self.length += held.length
        return held

    def hold(self, played: Played, asked: int) -> Held:
        """`asked` is the length of the last row's request."""
        held = self._index(played, asked)
        self._forget_parts(held.last)
        self._unsaved[held] = self._clock() - float(played.seconds.sum())
        self._unsaved_bytes += _size_of(played)
        return held

    def hold_part(self, part: Part) -> None:
        row = self._number(*part.request[:2])
        self._parts[row].append(part)
        self._unsaved_parts[row].append((part, self._clock() - part.seconds))
        self.length += self._length_of(part)

    def _forget_parts(self, row: int) -> None:
        """Those that are saved stay so, until their row is."""
        self.length -= sum(map(self._length_of, self._parts.pop(row, ())))
        self._unsaved_parts.pop(row, None)

    def _forget(self, held: Held) -> None:
        del self._held[self._held.index(held)]
        self.length -= held.length
        if self._unsaved.pop(held, None) is not None and held.played is not None:
            self._unsaved_bytes -= _size_of(held.played)

    def _read(self, held: Held) -> Played:
        if held.played is not None:
            return held.played
        assert self._pending is not None
        if (saved := from_pieces(self._job, self._pending.items(held.last))) is None:
            raise RunError(f"{PENDING} is damaged. `tournament resume` plays again what is lost.")
        return saved[0]

    def release(self, held: Held) -> Played:
        """Give the rows up to the ledger. If they are saved, they stay so until it has them."""
        played = self._read(held)
        self._forget(held)
        return played

    def start_line(self, next_row: int) -> None:
        """Rows are asked for anew, from this one on. All that is held becomes spare."""
        spares = [Spare(held.first, held.last, held) for held in self._held]
        spares += [Spare(row, row, None) for row in self._parts]
        self._spares = deque(sorted(spares, key=_BY_FIRST))
        while self._spares and self._spares[0].first < next_row:
            self.drop_spare()

    def spare_from(self, block: int, matchup: int) -> Spare | None:
        """The next spare that reaches as far as this row. Those before it are dropped."""
        while self._spares and self._spares[0].last < self._number(block, matchup):
            self.drop_spare()
        return self._spares[0] if self._spares else None

    def drop_spare(self) -> None:
        _, last, held = self._spares.popleft()
        if held is None:
            self.drop_parts(last)
            return
        self._forget(held)
        if self._pending is not None:
            self._pending.discard(last)

    def keep_spare(self) -> None:
        self._spares.popleft()

    def requests_in(self, held: Held) -> BlockRequests:
        requests = requests_of(self._read(held).batch.rows)
        requests["hands"][-1] = held.asked
        return requests

    def parts_of(self, row: int) -> list[Part]:
        return list(self._parts.get(row, ()))

    def drop_parts(self, row: int) -> None:
        self._forget_parts(row)
        if self._pending is not None:
            self._pending.discard(row, _PART)

    def save_if_due(self) -> None:
        """Rows that are quick to play, and do not wait long, are spared the disk."""
        since = self._clock() - SAVE_SECONDS
        if self._unsaved_bytes >= MOST_UNSAVED:
            self.save()
        elif self._pending is not None and self._saved_at <= since:
            parts = (began for each in self._unsaved_parts.values() for _, began in each)
            if any(began <= since for began in (*self._unsaved.values(), *parts)):
                self.save()

    def save(self) -> None:
        if self._pending is None:
            return
        with uninterrupted():
            for row, parts in self._unsaved_parts.items():
                for part, _ in parts:
                    self._pending.put(row, f"{_PART}{part.seatings.start}", part.to_bytes())
            for held in self._unsaved:
                self._pending.discard(held.last)
                for name, content in to_pieces(self._read(held), held.asked):
                    self._pending.put(held.last, name, content)
                held.played = None
            self._pending.commit()
            self._unsaved.clear()
            self._unsaved_parts.clear()
            self._unsaved_bytes, self._saved_at = 0, self._clock()


def _size_of(played: Played) -> int:
    """About how many bytes it takes."""
    batch = played.batch
    texts = sum(len(each.message) + len(each.traceback) + 200 for each in batch.incidents)
    logs = sum(map(len, [*batch.finishes, *played.moves, *played.leaks]))
    return 2000 + batch.rows.nbytes + texts + logs + played.hands.size
