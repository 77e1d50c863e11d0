"""Encoding recorded hands in a worker, so that the driver has only to write them."""

import math
import os
from dataclasses import replace

from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played

MANY_HANDS = 100_000  # To encode fewer takes less time than to import Polars.
LEAST_HANDS = 1000  # In a task. Fewer are not worth a file, so the driver joins and encodes them.
MOST_HANDS = 150_000  # In a task. More would save the driver nothing, and would wait on disk.
HANDS_A_SECOND = 200_000  # About as many as one core encodes.


def records_many(job: Job) -> bool:
    recorded = min(len(job.recorded) // job.hand_numbers_each, job.length)
    return recorded * job.stacks.hands_each > MANY_HANDS


def most_in_task(job: Job, seconds: float) -> float:
    """How many hands or events a task of so many seconds may have, given that they are encoded."""
    if not records_many(job):
        return math.inf
    return min(seconds * HANDS_A_SECOND, MOST_HANDS) / job.stacks.hands_each


def encoded(job: Job, played: Played) -> Played:
    """The result with its packed hands as Parquet, if that is worth it.

    Call it in the worker's own process, so that the bots' child does without Polars.
    """
    if not records_many(job) or played.recorded.sum() < LEAST_HANDS:
        return played
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # A worker has one core.
    from tournament.worker.parquet_groups import parquet_groups

    hands = Spool()
    for group in parquet_groups(job, played):
        hands.add_group(group)
    return replace(played, hands=hands)
