"""Telling the user that a run is too small for its workers, and what would use more of them."""

import math
from collections.abc import Callable

from tournament.execute.line import Work
from tournament.worker.job import Job

_PATIENCE_SECONDS = 1.5  # A run that is over by then has no need of more workers.
_ENOUGH = 0.8  # Of the workers.
_MOST_TO_JOIN = 5000  # Workers. With so many pieces to spare, the counting ends.


class UnusedWorkers:
    """Counts the pieces that a run's work comes in, and says once if they are too few.

    `workers` is how many have been asked for, if any number has.
    """

    def __init__(
        self, job: Job, note: Callable[[str], None], clock: Callable[[], float], workers: int = 0
    ) -> None:
        self._job, self._note, self._clock = job, note, clock
        self._pieces: dict[int, set[int]] = {}  # The first seating of each, by position.
        self._count = 0
        self._has_whole = self._is_settled = False
        self._workers, self._since = workers, math.inf

    def add(self, work: Work, needs_whole: bool, workers: int) -> None:
        """Count work that has been given out."""
        if self._is_settled or work.parts:
            return
        self._since = min(self._since, self._clock())
        self._count_workers(workers)
        self._has_whole |= needs_whole
        pieces = self._pieces.setdefault(work.position, set())
        self._count -= len(pieces)
        if work.seatings is None:  # It may have been tried in parts first.
            pieces.clear()
        pieces.add(work.first_seating)
        self._count += len(pieces)
        self._is_settled = self._count > self._workers + _MOST_TO_JOIN

    def _count_workers(self, workers: int) -> None:
        if workers > self._workers:  # More may be about to start.
            self._workers, self._since = workers, self._clock()

    def check(self, workers: int) -> None:
        """All the work has been given out."""
        self._count_workers(workers)
        if self._is_settled or not 0 < self._count < _ENOUGH * self._workers:
            return
        if self._clock() - self._since >= _PATIENCE_SECONDS:
            self._is_settled = True
            self._note(
                f"This run can use only {self._count:,} of its {self._workers:,} workers: "
                + self._advice()
            )

    def _advice(self) -> str:
        if self._job.info.format.has_events:
            unit, remedy = "an event", "More format.events would use more."
        else:
            unit, remedy = "a seating", "A shorter match_length or more hands would use more."
        if not self._has_whole:
            return f"{unit} is played by one worker. {remedy}"
        return (
            "a block is played by one worker if it has a BatchBot, or a bot that uses the global "
            f"generators of random or NumPy in place of self.rng. {remedy}"
        )
