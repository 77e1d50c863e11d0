"""Reading from a call slot how a task is getting on, for the person who waits for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine_ext.runners.call_slot import CallSlot
from tournament.records.activity import BotTime, Heartbeat, Times
from tournament.worker.audit import IN_AUDIT
from tournament.worker.batching import IN_BATCHES
from tournament.worker.job import Job
from tournament.worker.tasks import Task

SHORTEST_INTERVAL = 1.0


def interval_of(task: Task) -> float:
    """A task's seconds grow with the workers, so that all together send only so many a second."""
    return max(SHORTEST_INTERVAL, task.seconds)


def times_in(call_slot: CallSlot, names: list[str]) -> Times:
    return {names[each[0]]: BotTime(*each[1:]) for each in call_slot.times()}


def _hands_by_row(job: Job, task: Task, call_slot: CallSlot) -> dict[tuple[int, int], int]:
    """The hands of the rows that are played together are shared out among them, in order."""
    index, left = call_slot.row, call_slot.hands
    rows = task.requests[["block", "matchup", "hands"]]
    if index == IN_AUDIT:  # The task may have ended at any row, and its hands are not new.
        rows, left = rows[:1], 0
    elif index != IN_BATCHES:
        rows = rows[index : index + 1]
    found = {}
    for block, matchup, length in rows.tolist():
        found[block, matchup] = left if job.info.format.has_events else min(left, length)
        if not (left := left - found[block, matchup]):
            break
    return found


def heartbeat(job: Job, task: Task, call_slot: CallSlot) -> Heartbeat:
    names, is_audit = list(job.bots), call_slot.row == IN_AUDIT
    waited = call_slot.running_for
    return Heartbeat(
        _hands_by_row(job, task, call_slot),
        {} if is_audit else times_in(call_slot, names),
        names[call_slot.entrant] if waited else "",
        waited,
        text="Checking that the bots repeat themselves" if is_audit else "",
        seatings=task.seatings,
        interval=interval_of(task),
    )


class Pulse:
    """Gives a task's heartbeats as they fall due. A task that is done in time has none."""

    def __init__(self, job: Job, task: Task) -> None:
        self._job, self._task = job, task
        self._last = time.monotonic()

    def due(self, call_slot: CallSlot, now: float) -> Heartbeat | None:
        if now - self._last < interval_of(self._task):
            return None
        self._last = now
        return heartbeat(self._job, self._task, call_slot)


@contextmanager
def beating(
    job: Job, task: Task, call_slot: CallSlot, notify: Callable[[Heartbeat], None]
) -> Iterator[None]:
    """Send heartbeats from another thread, while this one plays the task."""
    # The engine alone never lets another thread run, and a turn sends its own.
    if not job.user_bots or task.turn:
        yield
        return
    is_over = threading.Event()

    def beat() -> None:
        while not is_over.wait(interval_of(task)):
            notify(heartbeat(job, task, call_slot))

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
