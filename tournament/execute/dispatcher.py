"""Hands out rows in tasks of a steady duration, and gives the results back in order."""

import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import numpy as np

from tournament.cluster.pools import Pool
from tournament.cluster.ray_pool import WAIT_SECONDS
from tournament.errors import RunError
from tournament.execute.ahead import Ahead
from tournament.execute.audit_schedule import AuditSchedule
from tournament.execute.in_play import InPlay, Running, expected_seconds
from tournament.execute.line import Line, Sieve, Work
from tournament.execute.pace import Pace
from tournament.execute.unused_workers import UnusedWorkers
from tournament.records.rows import BlockRequests
from tournament.worker.job import Job
from tournament.worker.tasks import Played, PriorIncidents, Task

MAX_TASK_ROWS = 16_384
MAX_LOSSES = 8  # Of one task.
_AT_A_TIME = 64  # Tasks given out between looks at the results, which say how to size the next.


def play(
    job: Job,
    pool: Pool,
    requests: Iterator[BlockRequests],
    length: int,
    prior: PriorIncidents,
    wanted: Sieve = lambda requests: requests,
    audits: AuditSchedule | None = None,
    *,
    ahead: Ahead | None = None,
    unused: UnusedWorkers | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Generator[Played | None, None, None]:
    """The results of the requests, which hold about `length` hands or events, or None on a wait.

    Those that are no longer `wanted` when their turn comes are left out. How they are cut up
    depends on timing; they do not. Closing this calls off what is in play.

    With `ahead`, which is for rows that have no `prior` incidents, long rows are shared out, and
    what it has to spare is not played again. That may include rows that are not wanted.
    """
    pace, may_share, ahead = Pace(job, length), ahead is not None, ahead or Ahead(job)
    line = Line(job, requests, wanted, pace, ahead, may_share, MAX_TASK_ROWS)
    dispatcher = _Dispatcher(job, pool, line, pace, ahead, prior, audits, unused, clock)
    try:
        yield from dispatcher.results()
    finally:
        pool.cancel()
        if audits is not None:
            audits.forget_tasks()


class _Dispatcher:
    """Moves work from the line to the workers, and results from them to those that wait."""

    def __init__(
        self,
        job: Job,
        pool: Pool,
        line: Line,
        pace: Pace,
        ahead: Ahead,
        prior: PriorIncidents,
        audits: AuditSchedule | None,
        unused: UnusedWorkers | None,
        clock: Callable[[], float],
    ) -> None:
        self._job, self._pool, self._line, self._pace, self._ahead = job, pool, line, pace, ahead
        self._prior, self._audits, self._unused = prior, audits, unused
        self._in_play = InPlay(pool, pace, clock)
        self._losses: Counter[tuple[int, int]] = Counter()
        self._due = 0  # The position of the next row to give back.

    def results(self) -> Iterator[Played | None]:
        line, finished = self._line, self._line.finished
        while self._in_play or finished or line.has_work():
            has_more = self._give_out()
            wait = 0 if has_more or self._due in finished else WAIT_SECONDS
            # With none in play, workers may still be starting, or ending tasks that are called off.
            is_at_rest = not self._in_play and 0 < self._pool.idle == self._pool.workers
            arrived = [] if is_at_rest else self._pool.collect(wait)
            for number, played in arrived:
                if running := self._in_play.end(number, is_lost=played is None):
                    self._take(running, played)
            if self._due not in finished:
                self._ahead.save_if_due()
                yield None
                continue
            # More leave than have come, but not so many that the workers are kept waiting.
            for _ in range(2 * len(arrived) + _AT_A_TIME):
                if self._due not in finished:
                    break
                held, count = finished.pop(self._due)
                self._due += count
                yield self._ahead.release(held)
            self._ahead.save_if_due()

    def _give_out(self) -> bool:
        """Says whether there may be more to give out at once."""
        line, in_play, pool = self._line, self._in_play, self._pool
        may_begin = not self._ahead.is_full or not (in_play or self._due in line.finished)
        if in_play.copy_late(has_other_work=line.has_work(may_begin)):
            return False
        for _ in range(_AT_A_TIME):
            if not line.has_work(may_begin):
                if self._unused and may_begin:
                    self._unused.check(pool.workers)
                return False
            if not in_play.has_room_for(0):
                return False
            if (work := line.take(pool.workers)) is None:
                continue
            if not in_play.has_room_for(seconds := expected_seconds(self._pace, work)):
                line.put_back(work)
                return False
            in_play.start(work, self._task_for(work, seconds), seconds)
            if self._unused:
                self._unused.add(work, line.needs_whole(work.requests), pool.workers)
        return True

    def _task_for(self, work: Work, expected: float) -> Task:
        requests, seatings = work.requests, work.seatings
        seconds = 4 * self._pace.task_seconds(self._pool.workers)
        if len(requests) > 1 and math.isfinite(expected):  # It may run on to the end of a block.
            seconds = max(seconds, 2 * expected)
        task = Task(requests, seconds, _own(self._prior, requests), seatings=seatings)
        if work.parts:
            return replace(task, parts=work.parts)
        # An audit shows most when the bot has already met its deals, so it follows the last part.
        is_last = not seatings or seatings.stop == self._job.seatings(int(requests["hands"][0]))
        if self._audits and is_last:
            return replace(task, audit=self._audits.audit_for(requests, self._pool.workers))
        return task

    def _take(self, running: Running, played: Played | None) -> None:
        work = running.work
        if self._audits is not None and not work.parts:
            self._audits.add(running.task, played)
        if played is None:
            self._count_loss(work)
            self._line.put_back(work)
        elif work.seatings is not None:
            self._take_part(work, played)
        else:
            count = len(played.batch)
            if not work.parts:
                self._pace.add(played.batch.rows, played.seconds)
            if count < len(work.requests):
                self._line.put_back(Work(work.position + count, 0, work.requests[count:]))
            held = self._ahead.hold(played, int(work.requests["hands"][count - 1]))
            self._line.finished[work.position] = held, count

    def _take_part(self, work: Work, played: Played) -> None:
        if played.part is None:
            self._line.keep_whole(work)
        else:
            self._pace.add(work.requests, np.array([played.part.seconds]), work.seatings)
            if not self._line.add_part(work, played.part):
                return
        for other in self._in_play.end_row(work.position):
            if self._audits is not None:
                self._audits.add(other.task, None)

    def _count_loss(self, work: Work) -> None:
        self._losses[work.position, work.first_seating] += 1
        if (losses := self._losses[work.position, work.first_seating]) >= MAX_LOSSES:
            name = self._job.row_name(work.requests[0])
            raise RunError(
                f"{losses} workers in turn were lost while they had {name}. "
                "Their machines may be short of memory: try fewer cluster.workers."
            )


def _own(prior: PriorIncidents, requests: BlockRequests) -> PriorIncidents:
    rows = requests[["block", "matchup"]].tolist() if prior else []
    return {row: prior[row] for row in rows if row in prior}
