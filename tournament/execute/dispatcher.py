"""Hands out rows in tasks of a steady duration, and gives the results back in order."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from heapq import heappop, heappush

import numpy as np

from tournament.cluster.pools import Pool
from tournament.errors import RunError
from tournament.execute.audit_schedule import AuditSchedule
from tournament.records.rows import BlockRequests, joined
from tournament.worker.encoding import most_in_task
from tournament.worker.job import Job
from tournament.worker.tasks import Played, PriorIncidents, Task

TASK_SECONDS = 0.25
TASKS_A_SECOND = 200  # On a large cluster tasks grow, so that the driver gets no more than this.
MAX_TASK_ROWS = 16_384
TASKS_A_WORKER = 4  # In play, queued or waiting for an earlier one. This bounds the memory.
BATCHED_HANDS = 1024  # In a task, for each row of a batch that is drawn from whole rows.
MAX_LOSSES = 8  # Of one task.

Sieve = Callable[[BlockRequests], BlockRequests]


def task_seconds(workers: int) -> float:
    return max(TASK_SECONDS, workers / TASKS_A_SECOND)


class _Pace:
    """Says how many rows make a task, from the time that each matchup's last row took."""

    def __init__(self, job: Job, length: int) -> None:
        # Seconds for each hand or event, or 0 until it is known.
        self._costs = np.zeros(job.pairing.matchups)
        self._length = length
        self._timed = self._seconds = 0.0
        # A batch is drawn from one task, which must be large enough however slow its bot is.
        kinds = {bot.is_batched for bot in job.user_bots.values()}
        self._by_hand = not job.info.format.carries_stacks and kinds == {True}
        self._batch_size = job.batch_size if True in kinds else 0
        self._hands_each = job.stacks.hands_each
        self._job = job

    def add(self, played: Played) -> None:
        rows = played.batch.rows
        self._costs[rows["matchup"]] = played.seconds / np.maximum(rows["hands"], 1)
        self._timed += rows["hands"].sum()
        self._seconds += played.seconds.sum()

    def count(self, requests: BlockRequests, workers: int) -> int:
        if not self._timed:
            return 1
        seconds, mean = task_seconds(workers), self._seconds / self._timed
        if workers > 1:  # Tasks shrink at the end, so that the workers finish together.
            share = (self._length - self._timed) * mean / (TASKS_A_WORKER * workers)
            seconds = min(seconds, max(share, seconds / 16))
        # A task has no more of new matchups than has been timed: the first may be the quickest.
        guess = max(mean, seconds / self._timed)
        costs = self._costs[requests["matchup"]]
        costs = np.where(costs, costs, guess)
        count = (costs * requests["hands"]).cumsum().searchsorted(seconds, "right")
        ends = requests["hands"].cumsum()
        if self._batch_size:
            wanted = self._batch_size * (8 if self._by_hand else BATCHED_HANDS / self._hands_each)
            wanted = min(wanted, max(self._length - self._timed, 0) / workers, 4 * self._timed)
            count = max(count, min(ends.searchsorted(wanted, "right"), self._batch_size))
        count = min(
            count, ends.searchsorted(most_in_task(self._job, task_seconds(workers)), "right")
        )
        return max(1, int(count))


class _Line:
    """The requests that wait, each with its position in the order of all."""

    def __init__(self, requests: Iterator[BlockRequests], wanted: Sieve) -> None:
        self._source, self._wanted = requests, wanted
        self._fresh = next(requests, None)
        self._position = 0
        self._lookahead = 16
        self.returned: list[tuple[int, BlockRequests]] = []  # A heap of those given out before.

    def has_fresh(self) -> bool:
        while self._fresh is not None:
            self._fresh = self._wanted(self._fresh)
            if len(self._fresh):
                return True
            self._fresh = next(self._source, None)
        return False

    def take(self, pace: _Pace, workers: int) -> tuple[int, BlockRequests]:
        if self.returned:
            position, requests = heappop(self.returned)
            count = pace.count(requests, workers)
            if count < len(requests):
                heappush(self.returned, (position + count, requests[count:]))
            return position, requests[:count]
        assert self._fresh is not None
        while len(self._fresh) <= self._lookahead:
            if (more := next(self._source, None)) is None:
                break
            self._fresh = joined([self._fresh, more])
        count = pace.count(self._fresh[: self._lookahead], workers)
        self._lookahead = min(2 * count + 16, MAX_TASK_ROWS)
        requests, self._fresh = self._fresh[:count], self._fresh[count:]
        self._position += count
        return self._position - count, requests


def play(
    job: Job,
    pool: Pool,
    requests: Iterator[BlockRequests],
    length: int,
    prior: PriorIncidents,
    wanted: Sieve = lambda requests: requests,
    audits: AuditSchedule | None = None,
) -> Generator[Played | None, None, None]:
    """The results of the requests, which hold about `length` hands or events, or None on a wait.

    Those that are no longer `wanted` when their turn comes are left out. How they are cut up
    depends on timing; they do not. Closing this calls off what is in play.
    """
    pace, line = _Pace(job, length), _Line(requests, wanted)
    running: dict[int, Task] = {}
    finished: dict[int, Played] = {}
    losses: Counter[int] = Counter()
    due = 0

    def has_work() -> bool:
        is_full = len(running) + len(finished) >= TASKS_A_WORKER * pool.workers
        return bool(line.returned) or (not is_full and line.has_fresh())

    try:
        while running or line.returned or line.has_fresh():
            while pool.has_room and has_work():
                position, taken = line.take(pace, pool.workers)
                seconds = 4 * task_seconds(pool.workers)
                audit = audits.audit_for(taken) if audits else None
                running[position] = Task(taken, seconds, _own(prior, taken), audit=audit)
                pool.submit(position, running[position])
            for position, played in pool.collect():
                if audits is not None:
                    audits.add(running[position], played)
                taken = running.pop(position).requests
                count = 0 if played is None else len(played.batch)
                if count < len(taken):
                    heappush(line.returned, (position + count, taken[count:]))
                if played is None:
                    losses[position] += 1
                    _check_losses(job, taken, losses[position])
                else:
                    pace.add(played)
                    finished[position] = played
            if due not in finished:
                yield None
            while due in finished:
                played = finished.pop(due)
                due += len(played.batch)
                yield played
    finally:
        pool.cancel()
        if audits is not None:
            audits.forget_tasks()


def _own(prior: PriorIncidents, requests: BlockRequests) -> PriorIncidents:
    rows = requests[["block", "matchup"]].tolist() if prior else []
    return {row: prior[row] for row in rows if row in prior}


def _check_losses(job: Job, requests: BlockRequests, losses: int) -> None:
    if losses >= MAX_LOSSES:
        raise RunError(
            f"{losses} workers in turn were lost while they had {job.row_name(requests[0])}. "
            "Their machines may be short of memory: try fewer cluster.workers."
        )
