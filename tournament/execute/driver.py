"""Hands out rows in tasks of a steady duration, and gives the results back in order."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from tournament.execute.job import Job
from tournament.execute.pools import Pool
from tournament.execute.worker import Played

TASK_SECONDS = 0.25
MAX_TASK_ROWS = 4096
MAX_RECORDED_HANDS = 32_768  # In one task's result.


class _Pace:
    """How many hands fit in a task, judged by those played so far."""

    def __init__(self) -> None:
        self.hands = 0
        self.seconds = 0.0

    def add(self, played: Played) -> None:
        self.hands += played.count
        self.seconds += played.seconds

    def task_hands(self) -> float:
        # No more than have been timed: the first matchups may be the quickest.
        return self.hands * min(1.0, TASK_SECONDS / max(self.seconds, 1e-9))


def _tasks(job: Job, spans: Iterable[range], pace: _Pace, workers: int) -> Iterator[range]:
    for span in spans:
        while span:
            done = job.hands_before(span.start)
            # Tasks shrink at the end, so that the workers finish together.
            share = (job.hands - done) / (2 * workers) if workers > 1 else job.hands
            reach = done + min(pace.task_hands(), max(share, pace.task_hands() / 16))
            if job.recorded.stop >= done + MAX_RECORDED_HANDS:
                reach = min(reach, done + MAX_RECORDED_HANDS)
            size = max(1, bisect_right(span[1:MAX_TASK_ROWS], reach, key=job.hands_before))
            yield span[:size]
            span = span[size:]


def play(job: Job, pool: Pool, spans: Iterable[range]) -> Iterator[Played]:
    """The results of the rows in `spans`. How they are cut up depends on timing; they do not."""
    pace = _Pace()
    pending: deque[Callable[[], Played]] = deque()
    tasks = _tasks(job, spans, pace, pool.workers)
    while True:
        while len(pending) < pool.in_flight and (rows := next(tasks, None)):
            pending.append(pool.submit(job, rows))
        if not pending:
            return
        played = pending.popleft()()
        pace.add(played)
        yield played
