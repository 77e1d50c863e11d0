"""Giving a pool's workers other tasks beside those of a dispatcher, which need not know of them."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import count

from tournament.cluster.pools import Pool
from tournament.cluster.ray_pool import WAIT_SECONDS
from tournament.errors import RunError
from tournament.execute.dispatcher import MAX_LOSSES
from tournament.worker.job import Job
from tournament.worker.tasks import Notify, Played, Task


@dataclass(eq=False)
class SideTask:
    """A task that is not the dispatcher's. It is given to another worker too after `seconds`."""

    task: Task
    seconds: float
    on_result: Callable[[Played], None]
    late_at: float = 0.0
    losses: int = 0
    numbers: set[int] = field(default_factory=set)  # By which the pool knows each copy.


class SharedPool:
    """A pool, as a dispatcher sees it. Side tasks have negative numbers, which hide them."""

    def __init__(self, pool: Pool, clock: Callable[[], float] = time.monotonic) -> None:
        self._pool, self._clock = pool, clock
        self._numbers = count(-1, -1)
        self._side: dict[int, SideTask] = {}
        self._again: list[SideTask] = []  # Those that were lost with their workers.
        self._kept: list[tuple[int, Played | None]] = []  # Results that wait for the dispatcher.
        self._is_held = self._must_cancel = False

    @property
    def workers(self) -> int:
        return self._pool.workers

    @property
    def idle(self) -> int:
        return 0 if self._is_held else self._pool.idle

    @property
    def has_room(self) -> bool:
        return not self._is_held and self._pool.has_room

    def working_on(self, job: Job, notify: Notify) -> AbstractContextManager[None]:
        return self._pool.working_on(job, notify)

    def submit(self, number: int, task: Task) -> None:
        self._pool.submit(number, task)

    def withdraw(self, number: int) -> None:
        self._pool.withdraw(number)

    def cancel(self) -> None:
        """The dispatcher may be done before the side tasks are, so this waits for `end`."""
        self._must_cancel = True

    def collect(self, seconds: float = WAIT_SECONDS) -> list[tuple[int, Played | None]]:
        self.wait(0 if self._kept else seconds)
        results, self._kept = self._kept, []
        return results

    def wait(self, seconds: float = WAIT_SECONDS) -> None:
        """Take in the side tasks' results, and keep any others for `collect`."""
        if 0 < self._pool.idle == self._pool.workers:
            return
        for number, played in self._pool.collect(seconds):
            if number >= 0:
                self._kept.append((number, played))
            elif side := self._side.pop(number, None):
                side.numbers.remove(number)
                self._take(side, played)

    def _take(self, side: SideTask, played: Played | None) -> None:
        if played is not None:
            self._call_off(side)
            side.on_result(played)
        elif not side.numbers:
            side.losses += 1
            if side.losses >= MAX_LOSSES:
                raise RunError(
                    f"{side.losses} workers in turn were lost while they worked on luck=fitted. "
                    "Their machines may be short of memory: try fewer cluster.workers."
                )
            self._again.append(side)

    def _call_off(self, side: SideTask) -> None:
        while side.numbers:
            del self._side[number := side.numbers.pop()]
            self._pool.withdraw(number)

    def give_out(self, source: Callable[[], SideTask | None]) -> None:
        """Give side tasks to the idle workers, so that none waits behind a slow bot's play."""
        if not self._pool.idle:
            return
        now = self._clock()
        late = [each for each in dict.fromkeys(self._side.values()) if each.late_at <= now]
        while self._pool.idle:
            if not (side := (self._again or late).pop() if self._again or late else source()):
                return
            side.late_at = self._clock() + side.seconds * 2 ** len(side.numbers)
            side.numbers.add(number := next(self._numbers))
            self._side[number] = side
            self._pool.submit(number, side.task)

    def hold(self, is_held: bool) -> None:
        """While it is held, or a side task is to be given again, the dispatcher finds no room."""
        self._is_held = is_held or bool(self._again)

    def end(self) -> None:
        """Call off the side tasks, and the dispatcher's if it has asked for that."""
        for side in set(self._side.values()):
            self._call_off(side)
        if self._must_cancel:
            self._pool.cancel()
            self._kept = []
        self._again, self._is_held, self._must_cancel = [], False, False
