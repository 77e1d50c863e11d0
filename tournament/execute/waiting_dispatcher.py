"""Hands out the rows of a run with a waiting bot, and saves each answer as it comes.

One worker plays them all, so that it alone counts the open calls. No table is ever in play twice.
"""

from collections import Counter, deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from tournament.cluster.pools import Pool
from tournament.errors import RunError
from tournament.execute.run_writer import RunWriter
from tournament.execute.saved_answers import SavedAnswers
from tournament.processes.signals import uninterrupted
from tournament.records.activity import Heartbeat, add_times
from tournament.records.rows import REQUEST_COLUMNS, BlockRequests, request_type, table_of
from tournament.store.outcome import resume_command
from tournament.worker.job import Job
from tournament.worker.parts import Assembler, Part
from tournament.worker.tasks import BotMessage, Notify, Played, Task
from tournament.worker.waiting.turns import Report, TableKey, Turn, concurrency, most_tables

_QUEUED = 256  # Tables that the worker is given besides those that it has in play.
_AHEAD = 16  # How far play may get past a late table, in times the tables that the worker has.
_MOST_LOSSES = 8  # Of the worker, with no table finished in between.


@dataclass
class _Row:
    """A row that has been reached, with the part that each of its tables has given."""

    request: BlockRequests
    parts: dict[TableKey, Part | None]


class WaitingDispatcher:
    """The driver's side of the turns. The pool must be given its `notify`. Close it when done."""

    def __init__(self, job: Job, pool: Pool, writer: RunWriter, notify: Notify) -> None:
        self._job, self._pool, self._writer, self._notify = job, pool, writer, notify
        self._saved = SavedAnswers(writer.pending, job)
        self._assembler = Assembler(job)
        self._waiting, self._most = set(concurrency(job)), most_tables(job) + _QUEUED
        self._rows: deque[_Row] = deque()
        self._unfinished: dict[TableKey, _Row] = {}
        self._held: set[TableKey] = set()  # By the worker.
        self._is_in_turn = False
        self._outage, self._losses = "", 0

    def close(self) -> None:
        self._pool.cancel()

    def notify(self, message: BotMessage) -> None:
        if isinstance(message, Report):
            self._take(message)
        elif isinstance(message, Heartbeat):
            self._notify(replace(message, hands=self._finished_hands() + Counter(message.hands)))
        else:
            self._notify(message)

    def _finished_hands(self) -> Counter[tuple[int, int]]:
        """About how many the finished tables of each row have played."""
        hands: Counter[tuple[int, int]] = Counter()
        for row in self._rows:
            block, matchup, length = next(iter(row.parts))[0][:3]
            share = sum(map(bool, row.parts.values())) / len(row.parts)
            hands[block, matchup] = round(share * length * self._job.stacks.hands_each)
        return hands

    def _take(self, message: Report) -> None:
        with uninterrupted():
            for key, answers in message.answers.items():
                self._saved.add(key, answers)
            for part in message.parts:
                self._saved.finish(part)
                self._losses = 0
                if row := self._unfinished.pop((part.request, part.seatings), None):
                    row.parts[part.request, part.seatings] = part
            self._writer.pending.commit()
        add_times(self._writer.times, message.times)
        self._outage = self._outage or message.outage
        if message.held is not None:
            self._held = message.held
        if message.is_lost:
            if any(crash.is_excused for new in message.answers.values() for crash in new.crashes):
                self._losses = 0  # That call is not made again, so play does get further.
            self._lose_worker()

    def play(self, requests: Iterator[BlockRequests]) -> Generator[Played | None, None, None]:
        """The rows in order, or None on a wait. A turn under way outlasts this, and is not lost."""
        coming = self._one_by_one(requests)
        self._rows.clear()
        self._unfinished.clear()
        while True:
            self._drop_stopped()
            self._reach(coming)
            if not self._rows:
                return
            if self._unfinished and not (self._is_in_turn or self._outage) and self._pool.has_room:
                self._start_turn()
            if all(self._rows[0].parts.values()):
                while self._rows and all(self._rows[0].parts.values()):
                    yield self._assembler.assemble(
                        [*filter(None, self._rows.popleft().parts.values())]
                    )
                continue
            if self._outage:
                go_on = resume_command(self._writer.folder)
                raise RunError(f"{self._outage}\nAll its answers are saved. To go on: {go_on}")
            for _, played_turn in self._pool.collect():
                self._is_in_turn = False
                if played_turn is None:
                    self._lose_worker()
            yield None

    def _one_by_one(self, requests: Iterator[BlockRequests]) -> Iterator[BlockRequests]:
        for some in requests:
            for index in range(len(some)):
                if len(wanted := self._writer.scheduler.wanted(some[index : index + 1])):
                    yield wanted

    def _drop_stopped(self) -> None:
        if (stopper := self._writer.scheduler.stopper) and not stopper.playing.all():
            playing = stopper.playing
            self._rows = deque(row for row in self._rows if playing[row.request["matchup"][0]])
            self._unfinished = {k: row for k, row in self._unfinished.items() if playing[k[0][1]]}

    def _reach(self, coming: Iterator[BlockRequests]) -> None:
        """Take up more rows, with whatever is saved of them."""
        while len(self._unfinished) < self._most and len(self._rows) < _AHEAD * self._most:
            if (requests := next(coming, None)) is None:
                return
            request = tuple(table_of(requests, REQUEST_COLUMNS)[0].tolist())
            count = self._job.seatings(request[2])
            tables = [range(seating, seating + 1) for seating in range(count)]
            if self._waiting.isdisjoint(request[3:]):
                tables = [range(count)]
            keys = [(request, seatings) for seatings in tables]
            row = _Row(requests, {key: self._saved.part(key) for key in keys})
            self._rows.append(row)
            self._unfinished |= {key: row for key, part in row.parts.items() if part is None}

    def _start_turn(self) -> None:
        new = {key: self._saved.answers(key) for key in self._unfinished if key not in self._held}
        records = {entrant: self._writer.scheduler.record_of(entrant) for entrant in self._waiting}
        turn = Turn(set(self._unfinished), new, records)
        self._pool.submit(0, Task(np.empty(0, request_type(self._job.places)), 0, turn=turn))
        self._is_in_turn = True

    def _lose_worker(self) -> None:
        self._held, self._losses = set(), self._losses + 1
        if self._losses >= _MOST_LOSSES:
            raise RunError(
                f"the worker was lost {self._losses} times in turn, with no table finished. All "
                f"answers are saved. To go on: {resume_command(self._writer.folder)}"
            )
