"""Has the workers fit each stage's stand-ins and score its rows, while play goes on.

A stage's stand-ins follow from the rows before it, and so no row is scored before all those have
been taken. Which worker does what, and when, changes nothing.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np

from engine_ext.play.move_log import without_notes
from engine_ext.runners.row_layout import FITTED
from tournament.cluster.pools import Pool
from tournament.execute.ahead import Ahead, Held
from tournament.execute.fitted.past import Earlier, Past, row_moves
from tournament.execute.fitted.shared_pool import SharedPool, SideTask
from tournament.execute.pace import scored_hands
from tournament.records.rows import Rows, request_type
from tournament.worker.job import Job
from tournament.worker.stand_ins import Fit, Score
from tournament.worker.tasks import Played, Task

_BACKLOG = 8  # Tasks of scoring, for each worker, that play may get ahead by.
# A task is late after so long, and so much more for each hand.
_LATE_SECONDS, _LATE_SECONDS_A_HAND = 10.0, 0.002

InOrder = Generator[Played | None, None, None]


class Shelf(Protocol):
    """Where stand-ins are kept from one process to the next. `block` is the stage's first."""

    def get(self, block: int, earlier: Earlier) -> bytes | None: ...

    def put(self, block: int, earlier: Earlier, stand_ins: bytes) -> None: ...


@dataclass
class _StandIns:
    """Those of one group of matchups in one stage."""

    count: bool  # Or else their score is only kept, for later stages to go by.
    worse_matchups: frozenset[int]  # In these it does not count either.
    trees: bytes | None = None  # None while they are fitted, and empty if no row could be.


@dataclass(eq=False)
class _Waiting:
    """The rows of one result, which are all of one stage."""

    held: Held
    stage: int  # By its first block.
    rows: Rows  # A copy, which gets the scores.
    logs: list[bytes]
    to_give: deque[int] = field(default_factory=deque)  # The rows that no worker has been given.
    unscored: int = 0


class Scoring:
    """Scores a dispatcher's results. Give that dispatcher this one's `pool`.

    If the job is not fitted, the pool and the results are left as they are.
    """

    def __init__(self, job: Job, pool: Pool, past: Past, shelf: Shelf | None = None) -> None:
        self._job, self._past, self._shelf = job, past, shelf
        self._shared = SharedPool(pool)
        self.pool: Pool = self._shared if job.is_fitted else pool

    def close(self) -> None:
        """For a dispatcher that calls off its tasks after its last `scored` has ended."""
        self._shared.end()

    def scored(self, results: InOrder, ahead: Ahead | None = None) -> InOrder:
        """The same results in the same order, or None on a wait. Closing this closes `results`.

        Rows wait in `ahead`, and so are saved as any finished ones are.
        """
        return self._scored(results, ahead or Ahead(self._job)) if self._job.is_fitted else results

    def _scored(self, results: InOrder, ahead: Ahead) -> InOrder:
        shared, is_playing = self._shared, True
        queue = _Queue(self._job, shared, ahead, self._past, self._shelf)
        try:
            with closing(results):
                while is_playing or queue:
                    if not is_playing:
                        shared.wait()
                        ahead.save_if_due()
                    else:
                        try:
                            queue.add(next(results))
                        except StopIteration:
                            is_playing = False
                    yield from queue.finished()
                    shared.give_out(queue.next_task)
                    shared.hold(queue.is_full or queue.has_task())
                    yield None
        finally:
            shared.end()


class _Queue:
    """The results that wait for their scores, and the stand-ins of the first one's stage."""

    def __init__(self, job: Job, pool: Pool, ahead: Ahead, past: Past, shelf: Shelf | None) -> None:
        self._job, self._pool, self._ahead, self._past, self._shelf = job, pool, ahead, past, shelf
        self._waiting: deque[_Waiting] = deque()
        self._to_give: deque[_Waiting] = deque()  # Those that have rows to give.
        self._hands = 0  # In all that wait.
        self._stage = 0
        self._stand_ins: dict[int | None, _StandIns] = {}  # By group.

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def _task_hands(self) -> int:
        return scored_hands(self._pool.workers)

    @property
    def is_full(self) -> bool:
        """A row may be longer than many tasks, so there is room for a few of any length."""
        workers = max(self._pool.workers, 1)
        return self._hands > _BACKLOG * workers * self._task_hands and len(self._waiting) > workers

    def add(self, played: Played | None) -> None:
        if played is None:
            return
        job, rows = self._job, played.batch.rows
        stage = job.blocks.stage_of(int(rows["block"][0]))
        assert rows["block"][-1] < stage.stop
        held = self._ahead.hold(played, int(job.blocks.sizes(rows["block"][-1:])[0]))
        logs = list(map(without_notes, played.moves))
        self._waiting.append(waiting := _Waiting(held, stage.start, rows.copy(), logs))
        self._hands += held.length
        if stage.start and held.length:
            waiting.to_give.extend(np.flatnonzero(rows["hands"]).tolist())
            waiting.unscored = len(waiting.to_give)
            self._to_give.append(waiting)

    def finished(self) -> Iterator[Played]:
        """Once the last of a stage has been taken from here, the next stage begins."""
        while self._waiting and not self._waiting[0].unscored:
            waiting = self._waiting.popleft()
            self._hands -= waiting.held.length
            played = self._ahead.release(waiting.held)
            yield replace(played, batch=replace(played.batch, rows=waiting.rows))
        if self._waiting and self._waiting[0].stage != self._stage:
            self._stage, self._stand_ins = self._waiting[0].stage, {}

    def _group(self, waiting: _Waiting, index: int) -> int | None:
        return int(waiting.rows["matchup"][index]) if self._job.fits_alone else None

    def _ready(self) -> Iterator[tuple[_Waiting, int]]:
        """The rows that may be given out, or whose stand-ins' fit may."""
        for waiting in self._to_give:
            if waiting.stage != self._stage:
                return
            for index in waiting.to_give:
                stand_ins = self._stand_ins.get(self._group(waiting, index))
                if stand_ins is None or stand_ins.trees is not None:
                    yield waiting, index
                elif not self._job.fits_alone:
                    return

    def has_task(self) -> bool:
        return next(self._ready(), None) is not None

    def next_task(self) -> SideTask | None:
        chosen, hands = [], 0
        for waiting, index in self._ready():
            group = self._group(waiting, index)
            if group not in self._stand_ins and (fit := self._fit_task(group)):
                return fit
            chosen.append((waiting, index))
            if (hands := hands + int(waiting.rows["hands"][index])) >= self._task_hands:
                break
        for waiting, index in chosen:
            waiting.to_give.remove(index)
        while self._to_give and not self._to_give[0].to_give:
            self._to_give.popleft()
        return self._score_task(chosen) if chosen else None

    def _fit_task(self, group: int | None) -> SideTask | None:
        """None if the group's stand-ins are at hand without one."""
        block, shelf = self._stage, self._shelf
        earlier = Earlier(self._job, self._past, block, group)
        saved = shelf.get(block, earlier) if shelf else None
        self._stand_ins[group] = stand_ins = _StandIns(earlier.pays, earlier.worse_matchups, saved)

        def keep(trees: bytes) -> None:
            stand_ins.trees = trees
            if shelf:
                shelf.put(block, earlier, trees)

        if saved is None and earlier.sample:
            return side_task(self._job, Fit(earlier.sample), lambda got: keep(got.stand_ins))
        if saved is None:
            keep(b"")
        return None

    def _score_task(self, chosen: list[tuple[_Waiting, int]]) -> SideTask:
        score, targets = Score([], []), []
        for waiting, index in chosen:
            stand_ins = self._stand_ins[self._group(waiting, index)]
            if stand_ins.trees:
                row = waiting.rows[index : index + 1]
                score.rows.extend(row_moves(self._job, row, [waiting.logs[index]]))
                score.stand_ins.append(stand_ins.trees)
                is_worse = row["matchup"].item() in stand_ins.worse_matchups
                targets.append((row, stand_ins.count and not is_worse))
        return side_task(self._job, score, partial(_fill_in, chosen, targets))


def side_task(job: Job, request: Fit | Score, on_result: Callable[[Played], None]) -> SideTask:
    hands = sum(row.end - row.first for row in request.rows)
    seconds = _LATE_SECONDS + _LATE_SECONDS_A_HAND * hands
    task = Task(np.empty(0, request_type(job.places)), seconds, fitting=request)
    return SideTask(task, seconds, on_result)


def _fill_in(
    chosen: list[tuple[_Waiting, int]], targets: list[tuple[Rows, bool]], played: Played
) -> None:
    for (row, counts), score in zip(targets, played.scores, strict=True):
        row["trial"] = score
        row[FITTED] = score if counts else row["luck"]
    for waiting, _ in chosen:
        waiting.unscored -= 1
