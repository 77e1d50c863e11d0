"""The tasks that workers have, and which of them are late."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from tournament.cluster.pools import Pool
from tournament.execute.line import Work
from tournament.execute.pace import Pace
from tournament.worker.tasks import Task

QUEUE_SECONDS = 1.0  # Only shorter tasks wait at a worker for their turn.
LATE_SECONDS = 2.0  # A task is late this long after twice the time that it should take.
_AUDIT_SECONDS = 20.0  # More time for an audit, which starts processes and imports the bot.
_BUSY_SECONDS = 3.0  # More time, when a copy would keep a worker from other work.
_WORKERS_FOR_A_COPY = 16  # While there is other work. All tasks are late if the bots slow down.


@dataclass(eq=False)
class Running:
    """A task that one worker has, or more than one if it has been late."""

    work: Work
    task: Task
    seconds: float  # That it should take.
    given_at: float = 0.0  # To the last of them.
    tries: int = 0
    numbers: set[int] = field(default_factory=set)  # By which the pool knows each copy.


class InPlay:
    """Gives tasks to a pool, and gives late ones to another worker too. The first result wins."""

    def __init__(self, pool: Pool, pace: Pace, clock: Callable[[], float]) -> None:
        self._pool, self._pace, self._clock = pool, pace, clock
        self._numbers = count()
        self._by_number: dict[int, Running] = {}
        self._by_position: defaultdict[int, list[Running]] = defaultdict(list)
        self._long: set[Running] = set()
        self._copied: set[Running] = set()
        self._checks: list[tuple[float, int]] = []  # A heap of when to look at each number.
        self._late: dict[Running, None] = {}

    def __bool__(self) -> bool:
        return bool(self._by_number)

    def has_room_for(self, seconds: float) -> bool:
        """A short task may wait behind another, so that its worker need not wait for the driver."""
        may_queue = seconds <= QUEUE_SECONDS and not self._long
        return self._pool.has_room if may_queue else bool(self._pool.idle)

    def start(self, work: Work, task: Task, seconds: float) -> None:
        running = Running(work, task, seconds)
        self._by_position[work.position].append(running)
        if seconds > QUEUE_SECONDS:
            self._long.add(running)
        self._submit(running)

    def _submit(self, running: Running) -> None:
        number = next(self._numbers)
        running.numbers.add(number)
        running.given_at, running.tries = self._clock(), running.tries + 1
        self._by_number[number] = running
        self._check_later(number)
        self._pool.submit(number, running.task)

    def _deadline(self, running: Running) -> float:
        """Each copy gets twice the time of the last, since the task may simply be a long one."""
        extra = LATE_SECONDS
        if audit := running.task.audit:
            extra += _AUDIT_SECONDS + 2 * audit.seconds * len(audit.entrants)
        return running.given_at + (2 * running.seconds + extra) * 2.0 ** (running.tries - 1)

    def _check_later(self, number: int) -> None:
        running, now = self._by_number[number], self._clock()
        when = self._deadline(running)
        if math.isinf(when):  # Other tasks will time its bots.
            when = now + max(LATE_SECONDS, (now - running.given_at) / 4)
        heappush(self._checks, (when, number))

    def _find_late(self) -> None:
        now = self._clock()
        while self._checks and self._checks[0][0] <= now:
            number = heappop(self._checks)[1]
            running = self._by_number.get(number)
            if running is None or number != max(running.numbers):
                continue
            latest = expected_seconds(self._pace, running.work)  # It may know more by now.
            is_first = math.isinf(running.seconds)
            running.seconds = latest if is_first else max(running.seconds, latest)
            if self._deadline(running) <= now:
                self._late[running] = None
                self._copied.discard(running)
            else:
                self._check_later(number)

    def copy_late(self, has_other_work: bool) -> bool:
        """Give late tasks to idle workers. Says whether one still waits for such a worker."""
        self._find_late()
        most = max(1, self._pool.workers // _WORKERS_FOR_A_COPY)
        while self._late:
            running = next(iter(self._late))
            is_early = self._clock() < self._deadline(running) + _BUSY_SECONDS
            if has_other_work and (is_early or len(self._copied) >= most):
                return False
            if not self._pool.idle:
                return True
            del self._late[running]
            self._copied.add(running)
            self._submit(running)
        return False

    def end(self, number: int, is_lost: bool) -> Running | None:
        """The task that is over. None if it was over before, or only one of its copies is lost."""
        if (running := self._by_number.pop(number, None)) is None:
            return None
        running.numbers.remove(number)
        if is_lost and running.numbers:
            if number > max(running.numbers):
                self._check_later(max(running.numbers))
            return None
        self._withdraw(running)
        return running

    def end_row(self, position: int) -> list[Running]:
        """Call off the parts of a row that are still in play."""
        others = list(self._by_position.get(position, ()))
        for running in others:
            self._withdraw(running)
        return others

    def _withdraw(self, running: Running) -> None:
        for number in running.numbers:
            del self._by_number[number]
            self._pool.withdraw(number)
        self._long.discard(running)
        self._copied.discard(running)
        self._late.pop(running, None)
        self._by_position[running.work.position].remove(running)
        if not self._by_position[running.work.position]:
            del self._by_position[running.work.position]


def expected_seconds(pace: Pace, work: Work) -> float:
    return 0.0 if work.parts else pace.seconds(work.requests, work.seatings)
