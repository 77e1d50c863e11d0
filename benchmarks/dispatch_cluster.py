"""A pool of simulated workers, whose time passes only on paper."""

import math
import pickle
import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import heappop, heappush
from itertools import count

import numpy as np

from tournament.cluster.large_answers import LARGE_BYTES
from tournament.worker.job import Job
from tournament.worker.tasks import Notify, Played, Task

RAY_SECONDS = 0.001  # Of the driver's time for each task, as dispatch_cost.py measures it.
FETCH_SECONDS = 0.002  # More for a large answer, as measured on a local Ray,
BYTE_SECONDS = 1.1e-9  # and for each of its bytes.
NETWORK_SECONDS = 0.001  # Each way.
REPLAY_SECONDS = 5e-6  # For each hand, when a row's parts are joined.
AUDIT_HANDS = 4  # About the least that an audit plays. Both the bot and its twin play them,
TWIN_SECONDS = 0.0005  # and each takes this much more.
STALL_SECONDS = 60.0
NODE_WORKERS = 16
UNNOTICED_SECONDS = 30.0  # From the loss of a node until the driver hears of it,
REPLACEMENT_SECONDS = 60.0  # and from then until another has started.

# Gives the result of a task, from the seconds of each row that it finished, or of its part.
MakeResult = Callable[[Task, list[float]], Played]


@dataclass(frozen=True)
class Conditions:
    """How fast a cluster plays, and what goes wrong in it."""

    hand_seconds: float
    slowdown: float = 1  # Of one worker.
    stalls_every: float = math.inf  # The mean seconds from one of a worker's stalls to its next.
    loses_node_every: float = math.inf  # Seconds.


@dataclass(eq=False)
class _Worker:
    """One simulated core."""

    slowdown: float
    next_stall: float
    free_at: float = 0.0
    is_dead: bool = False
    tasks: set[int] = field(default_factory=set)


class SimulatedPool:
    """Gives tasks to its least loaded worker, two at most, as the pool on Ray does.

    If `is_charged`, its clock also runs on by the processor time that its caller really uses.
    """

    def __init__(
        self,
        job: Job,
        workers: int,
        conditions: Conditions,
        make_result: MakeResult,
        is_charged: bool = True,
        seed: int = 1,
    ) -> None:
        self._job, self._conditions, self._make_result = job, conditions, make_result
        self._random = random.Random(seed)
        self._cpu = time.process_time if is_charged else float
        self._now, self._mark = 0.0, self._cpu()
        self.driver_seconds = 0.0
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._serials = count()
        self._numbers: dict[int, int] = {}  # The caller's, for the serials that it still wants.
        self._serial_of: dict[int, int] = {}
        self._results: list[tuple[int, Played | None]] = []
        self._by_load: list[dict[_Worker, None]] = [{}, {}, {}]
        self._alive: list[_Worker] = []
        self._add_workers(workers)
        self._alive[workers // 2].slowdown = conditions.slowdown
        self._at(conditions.loses_node_every, self._lose_node)

    def clock(self) -> float:
        return self._now + self._cpu() - self._mark

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        self._charge(self._cpu() - self._mark)
        yield
        self._mark = self._cpu()

    def _charge(self, seconds: float) -> None:
        self._now += seconds
        self.driver_seconds += seconds

    @property
    def workers(self) -> int:
        return sum(map(len, self._by_load))

    @property
    def idle(self) -> int:
        return len(self._by_load[0])

    @property
    def has_room(self) -> bool:
        return any(self._by_load[:2])

    def working_on(self, job: Job, notify: Notify) -> AbstractContextManager[None]:
        return nullcontext()

    def submit(self, number: int, task: Task) -> None:
        with self._off_the_clock():
            self._charge(RAY_SECONDS / 2)
            worker, serial = next(iter(next(filter(None, self._by_load)))), next(self._serials)
            self._numbers[serial], self._serial_of[number] = number, serial
            self._set_tasks(worker, worker.tasks | {serial})
            seconds = self._seconds(task, self._conditions.hand_seconds * worker.slowdown)
            audit = 0.0
            if task.audit:
                each = 2 * self._conditions.hand_seconds * worker.slowdown + TWIN_SECONDS
                most = task.requests["hands"].sum() * each
                audit = min(max(task.audit.seconds, AUDIT_HANDS * each), most)
            start = max(self._now + NETWORK_SECONDS, worker.free_at)
            worker.free_at = self._end_of(worker, start, sum(seconds) + audit)
            if not task.parts:  # A stall counts in the time that a worker reports.
                seconds[-1] += worker.free_at - start - audit - sum(seconds)
            finish = partial(self._finish, worker, serial, task, seconds)
            self._at(worker.free_at + NETWORK_SECONDS, finish)

    def _seconds(self, task: Task, hand_seconds: float) -> list[float]:
        hands = task.requests["hands"]
        if task.parts:
            return [hands[0] * REPLAY_SECONDS]
        if task.seatings:
            return [hands[0] * hand_seconds * len(task.seatings) / self._job.seatings(hands[0])]
        seconds = hands * hand_seconds
        return list(seconds[: np.cumsum(seconds).searchsorted(task.seconds, "right") + 1].tolist())

    def _end_of(self, worker: _Worker, start: float, seconds: float) -> float:
        end = start + seconds
        while worker.next_stall < end:
            over = worker.next_stall + STALL_SECONDS
            end += max(over - max(worker.next_stall, start), 0)
            worker.next_stall = over + self._time_to_stall()
        return end

    def _time_to_stall(self) -> float:
        return self._random.expovariate(1) * self._conditions.stalls_every

    def collect(self, seconds: float = 0.2) -> list[tuple[int, Played | None]]:
        with self._off_the_clock():
            self._now = max(self._now, min(self._events[0][0], self._now + seconds))
            until = self._now
            while self._events[0][0] <= until:
                heappop(self._events)[2]()
            results, self._results = self._results, []
        return results

    def withdraw(self, number: int) -> None:
        self._numbers.pop(self._serial_of.pop(number, -1), None)

    def cancel(self) -> None:
        self._numbers.clear()
        self._serial_of.clear()

    def _at(self, when: float, event: Callable[[], None]) -> None:
        heappush(self._events, (when, next(self._serials), event))

    def _set_tasks(self, worker: _Worker, tasks: set[int]) -> None:
        self._by_load[len(worker.tasks)].pop(worker, None)
        worker.tasks = tasks
        self._by_load[len(tasks)][worker] = None

    def _report(self, serial: int, result: Callable[[], Played | None]) -> None:
        self._charge(RAY_SECONDS / 2)
        if (number := self._numbers.pop(serial, None)) is not None:
            del self._serial_of[number]
            self._results.append((number, self._received(result())))

    def _received(self, played: Played | None) -> Played | None:
        """Charge for fetching the recorded hands, and for taking them out of their message."""
        if played is None or not played.hands.size:
            return played
        message, began = pickle.dumps(played.hands), self._cpu()
        hands = pickle.loads(message)
        self._charge(self._cpu() - began + len(message) * BYTE_SECONDS)
        if len(message) > LARGE_BYTES:
            self._charge(FETCH_SECONDS)
        return replace(played, hands=hands)

    def _finish(self, worker: _Worker, serial: int, task: Task, seconds: list[float]) -> None:
        if not worker.is_dead:
            self._set_tasks(worker, worker.tasks - {serial})
            self._report(serial, partial(self._make_result, task, seconds))

    def _add_workers(self, count: int) -> None:
        for _ in range(count):
            self._alive.append(worker := _Worker(1, self._now + self._time_to_stall()))
            self._set_tasks(worker, set())

    def _lose_node(self) -> None:
        first = self._random.randrange(len(self._alive) - NODE_WORKERS)
        node = self._alive[first : first + NODE_WORKERS]
        del self._alive[first : first + NODE_WORKERS]
        for worker in node:
            worker.is_dead = True
        self._at(self._now + UNNOTICED_SECONDS, partial(self._notice_loss, node))
        self._at(self._now + self._conditions.loses_node_every, self._lose_node)

    def _notice_loss(self, node: list[_Worker]) -> None:
        for worker in node:
            del self._by_load[len(worker.tasks)][worker]
            for serial in sorted(worker.tasks):
                self._report(serial, lambda: None)
        self._at(self._now + REPLACEMENT_SECONDS, partial(self._add_workers, len(node)))
