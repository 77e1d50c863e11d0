"""Playing saved rows again, as they went the first time."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tournament.cluster.pools import Pool
from tournament.config.schema import MAX_SECONDS, ClockConfig
from tournament.execute.bot_messages import Listener
from tournament.execute.dispatcher import play
from tournament.execute.progress import Progress
from tournament.records.activity import Heartbeat, add_times
from tournament.records.rows import BlockRequests, Results, joined_results, requests_of
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.job import Job
from tournament.worker.tasks import BotMessage, Notify, Played, PriorIncidents, Task, excused_by_row

_LENIENCE = 10


def for_replay(job: Job, recorded: range) -> Job:
    """The job with a lenient clock: the late calls are known, and no others may be late now."""
    seconds = min(max(_LENIENCE * job.clock.seconds, 10), MAX_SECONDS)
    clock = ClockConfig(seconds, max(seconds, job.clock.load_seconds))
    return replace(job, recorded=recorded, clock=clock, dealing=job.dealing.for_replay())


def chosen(batch: Results, is_chosen: NDArray[np.bool_]) -> Results:
    """The chosen rows with their incidents and finishes, less any that were given up."""
    indexes = np.flatnonzero(is_chosen & (batch.rows["hands"] > 0))
    rows = batch.rows[indexes]
    keys = set(rows[["block", "matchup"]].tolist()) if batch.incidents else set()
    finishes = [batch.finishes[index] for index in indexes] if batch.finishes else []
    return Results(rows, [each for each in batch.incidents if each.row in keys], finishes)


def replay(
    job: Job,
    pool: Pool,
    saved: Iterable[Results],
    length: int,
    listener: Listener,
    doing: str,
    notify: Notify = lambda _: None,
) -> Generator[tuple[Results, Played], None, None]:
    """Each stretch of the saved rows, of about `length` in all, with how it plays now.

    `job` comes from `for_replay`, and the rows from `chosen`. The listener is shown the progress
    of what this is `doing`.
    """
    prior: PriorIncidents = {}
    waiting: list[Results] = []

    def requests() -> Iterator[BlockRequests]:
        for batch in filter(len, saved):
            prior.update(excused_by_row(batch))
            waiting.append(batch)
            yield requests_of(batch.rows)

    def hear(message: BotMessage) -> None:
        if isinstance(message, Heartbeat):
            progress.hear(message)
        else:
            notify(message)

    with (
        closing(Progress(job, listener, 0, length, doing)) as progress,
        pool.working_on(job, hear),
        closing(play(job, pool, requests(), length, prior)) as results,
    ):
        for played in results:
            if played is not None:
                taken, rest = joined_results(waiting).split(len(played.batch))
                waiting[:] = [rest]
                progress.add(taken.rows)
                add_times(progress.times, played.times)
                yield taken, played
            progress.update(pool)


def replay_on(recovery: CrashRecovery, saved: Results) -> Played:
    """Play one row again, in that worker's process."""
    return recovery.result_of(Task(requests_of(saved.rows), 0, excused_by_row(saved)))


def replay_apart(job: Job, saved: Results) -> Played:
    """Play one row again, in a fresh process on this machine."""
    with closing(CrashRecovery(job, None)) as recovery:
        return replay_on(recovery, saved)
