"""The work that waits for a worker, and how it is cut into tasks: many rows, or part of one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from heapq import heapify, heappop, heappush

import numpy as np

from tournament.execute.ahead import Ahead, Held
from tournament.execute.pace import Pace
from tournament.records.incidents import KINDS
from tournament.records.rows import REQUEST_COLUMNS, BlockRequests, joined, table_of
from tournament.store.hands import row_numbers
from tournament.worker.job import Job
from tournament.worker.parts import Part, gives_up

Sieve = Callable[[BlockRequests], BlockRequests]


@dataclass(frozen=True, order=True)
class Work:
    """Some rows, or some seatings of one row, or the joining of one row's parts."""

    position: int  # Of its first row, in the order of all.
    first_seating: int
    requests: BlockRequests = field(compare=False)
    seatings: range | None = field(default=None, compare=False)
    parts: tuple[Part, ...] = field(default=(), compare=False)


class Line:
    """The requests that wait, earliest first. Those that `ahead` has already are passed over.

    Long rows are shared out only if `may_share`. A task has at most `most_rows`.
    """

    def __init__(
        self,
        job: Job,
        requests: Iterator[BlockRequests],
        wanted: Sieve,
        pace: Pace,
        ahead: Ahead,
        may_share: bool,
        most_rows: int,
    ) -> None:
        self._job, self._source, self._wanted = job, requests, wanted
        self._pace, self._ahead, self._most_rows = pace, ahead, most_rows
        self._fresh = next(requests, None)
        self._position = 0
        self._lookahead = 16
        self._begun: list[Work] = []  # A heap of what has had its turn, and is still to be done.
        # The rows that are finished, by position, with how many requests each answers.
        self.finished: dict[int, tuple[Held, int]] = {}
        # A BatchBot needs whole rows to draw its batches from.
        self._needs_whole = np.array([bot.is_batched or not may_share for bot in job.bots.values()])
        self._is_in_process = np.isin(np.arange(len(job.bots)), list(job.in_process))
        self._is_suspect = self._is_in_process.copy()  # Of using the global generators.

    def has_work(self, may_begin: bool = True) -> bool:
        """Whether there is any to take. Without `may_begin`, rows that are new do not count."""
        return bool(self._begun) or (may_begin and self._has_fresh())

    def _has_fresh(self) -> bool:
        while self._fresh is not None:
            if not len(self._fresh) or not len(self._wanted(self._fresh[:1])):
                self._fresh = self._wanted(self._fresh)
            if len(self._fresh):
                return True
            self._fresh = next(self._source, None)
        return False

    def _next_fresh(self, count: int) -> BlockRequests:
        """That many of those that are wanted, or all that are left."""
        assert self._fresh is not None
        if len(first := self._wanted(self._fresh[:count])) == count:
            return first
        fresh = self._wanted(self._fresh)
        while len(fresh) < count and (more := next(self._source, None)) is not None:
            fresh = joined([fresh, self._wanted(more)])
        self._fresh = fresh
        return fresh[:count]

    def _advance(self, count: int) -> int:
        """Gives the position of the first of the rows that it moves past."""
        assert self._fresh is not None
        self._fresh, self._position = self._fresh[count:], self._position + count
        return self._position - count

    def put_back(self, work: Work) -> None:
        heappush(self._begun, work)

    def take(self, workers: int) -> Work | None:
        """The next task's work. None if this step only found something finished or to share out."""
        if not self._begun:
            return self._take_fresh(workers)
        work = heappop(self._begun)
        if work.seatings is not None:
            count = self._pace.seatings(work.requests, workers)
            if rest := work.seatings[count:]:
                self.put_back(replace(work, first_seating=rest.start, seatings=rest))
            return replace(work, seatings=work.seatings[:count])
        if work.parts:
            return work
        count = self._count(work.requests, workers)
        if len(rest_of_rows := work.requests[count or 1 :]):
            self.put_back(Work(work.position + (count or 1), 0, rest_of_rows))
        return self._whole_or_shared(work.position, work.requests, count)

    def _take_fresh(self, workers: int) -> Work | None:
        requests = self._next_fresh(self._lookahead)
        if spare := self._ahead.spare_from(requests["block"][0], requests["matchup"][0]):
            numbers = row_numbers(requests, self._job.pairing.matchups)
            if spare.first <= numbers[0]:
                if self._use(spare.held) if spare.held else self._use_parts(requests[:1]):
                    self._ahead.keep_spare()
                else:
                    self._ahead.drop_spare()
                return None
            requests = requests[: numbers.searchsorted(spare.first)]
        count = self._count(requests, workers)
        self._lookahead = min(2 * count + 16, self._most_rows)
        return self._whole_or_shared(self._advance(count or 1), requests, count)

    def _use(self, held: Held) -> bool:
        """Take these finished rows for the next requests, if they answer just those."""
        answered = self._wanted(self._ahead.requests_in(held))
        if not len(answered) or not np.array_equal(answered, self._next_fresh(len(answered))):
            return False
        self.finished[self._advance(len(answered))] = held, len(answered)
        return True

    def _use_parts(self, request: BlockRequests) -> bool:
        """Play only what the row's finished parts lack, if they are of this request."""
        asked = tuple(table_of(request, REQUEST_COLUMNS)[0].tolist())
        parts = self._parts_of(request)
        if not parts or any(part.request != asked for part in parts):
            return False
        position, start = self._advance(1), 0
        for part in parts:
            self._share(position, request, range(start, part.seatings.start))
            start = part.seatings.stop
        self._share(position, request, range(start, self._job.seatings(asked[2])))
        self._join_if_complete(position, request, counts_faults=True)
        return True

    def _count(self, requests: BlockRequests, workers: int) -> int:
        """How many rows make a task. It is 0 if the first is to be shared out."""
        requests = requests[: self._pace.count(requests, workers)]
        if self._needs_whole.all():
            return len(requests)
        for index in np.flatnonzero(self._pace.are_long(requests, workers)):
            row = requests[index : index + 1]
            if self._job.seatings(int(row["hands"][0])) > 1 and not self.needs_whole(row):
                return int(index)
        return len(requests)

    def needs_whole(self, requests: BlockRequests) -> bool:
        return bool(self._needs_whole[requests["bots"]].any())

    def _whole_or_shared(self, position: int, requests: BlockRequests, count: int) -> Work | None:
        if count:
            return Work(position, 0, requests[:count])
        self._share(position, requests[:1], range(self._job.seatings(int(requests["hands"][0]))))
        return None

    def _share(self, position: int, request: BlockRequests, seatings: range) -> None:
        if seatings:
            self.put_back(Work(position, seatings.start, request, seatings))

    def _number(self, request: BlockRequests) -> int:
        return int(row_numbers(request, self._job.pairing.matchups)[0])

    def _parts_of(self, request: BlockRequests) -> list[Part]:
        parts = self._ahead.parts_of(self._number(request))
        return sorted(parts, key=lambda part: part.seatings.start)

    def add_part(self, work: Work, part: Part) -> bool:
        """Says whether the row needs no more parts."""
        self._is_suspect[work.requests["bots"]] = False
        self._ahead.hold_part(part)
        # Timeouts and crashes take long, and no one part may have enough of them to end the row.
        is_costly = any(each.kind in KINDS and KINDS[each.kind][1] for each in part.incidents)
        return self._join_if_complete(work.position, work.requests, is_costly)

    def _join_if_complete(self, position: int, request: BlockRequests, counts_faults: bool) -> bool:
        first: list[Part] = []  # Those that follow one another from the row's start.
        reached, is_complete = 0, False
        for part in self._parts_of(request):
            if is_complete or part.seatings.start != reached:
                break
            first.append(part)
            reached = part.seatings.stop
            is_complete = part.is_given_up or reached == self._job.seatings(part.request[2])
        if is_complete or (counts_faults and first and gives_up(self._job, first)):
            self._replace_row(Work(position, 0, request, parts=tuple(first)))
            return True
        return False

    def keep_whole(self, work: Work) -> None:
        """A part has used the global generators, whose numbers run on through a whole row."""
        lineup = work.requests["bots"][0]
        may_be = self._is_suspect if self._is_suspect[lineup].any() else self._is_in_process
        self._needs_whole[lineup[may_be[lineup]]] = True
        self._ahead.drop_parts(self._number(work.requests))
        self._replace_row(Work(work.position, 0, work.requests))

    def _replace_row(self, work: Work) -> None:
        self._begun = [work, *(each for each in self._begun if each.position != work.position)]
        heapify(self._begun)
