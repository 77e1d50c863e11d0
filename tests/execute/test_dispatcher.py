"""The dispatcher, on a pool that loses tasks, cuts them short and answers out of order."""

import random
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tournament import RunError
from tournament.execute import dispatcher
from tournament.execute.pace import Pace
from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import make_plan
from tournament.records.rows import differing, joined
from tournament.worker.tasks import Task
from tournament.worker.worker import Worker


class Unreliable:
    def __init__(self, job, workers, loss, seed):
        self.workers, self.loss, self.random = workers, loss, random.Random(seed)
        self.worker, self.tasks = Worker(job, print), []

    @property
    def idle(self):
        return max(self.workers - len(self.tasks), 0)

    @property
    def has_room(self):
        return len(self.tasks) < 2 * self.workers

    def submit(self, number, task):
        self.tasks.append((number, task))

    def collect(self, seconds):
        number, task = self.tasks.pop(self.random.randrange(len(self.tasks)))
        if self.random.random() < self.loss:
            return [(number, None)]
        return [(number, self.worker.play(replace(task, seconds=self.random.choice([0, 1]))))]

    def withdraw(self, number):
        self.tasks = [task for task in self.tasks if task[0] != number]

    def cancel(self):
        self.tasks.clear()


@cache
def small_job():
    return make_plan(None, {"bots": ["random", "caller", "raiser"], "hands": 9000, "seed": 1}).job


def drive(pool):
    job = small_job()
    results = dispatcher.play(job, pool, Scheduler(job).requests(), job.length, {})
    return joined([played.batch.rows for played in results if played])


@settings(max_examples=15)
@given(st.integers(1, 50), st.sampled_from([0, 0.1]), st.integers())
def test_the_rows_come_back_whole_and_in_order(workers, loss, seed):
    job = small_job()
    with closing(Worker(job, print)) as worker:
        expected = worker.play(Task(next(Scheduler(job).requests()), 1000)).batch.rows
    assert expected["hands"].sum() == job.length
    assert not differing(drive(Unreliable(job, workers, loss, seed)), expected).any()


def test_a_task_that_is_always_lost_ends_the_run():
    with pytest.raises(RunError, match="8 workers in turn were lost"):
        drive(Unreliable(small_job(), 2, 1, 0))


@pytest.mark.parametrize(
    ("keys", "workers", "row_seconds", "rows"),
    [
        ({}, 2, 0.11, 3),
        ({}, 2, 0.06, 6),
        ({}, 2, 0.3, 3),
        ({}, 2, 0.9, 1),  # The whole block would take too long.
        ({}, 1, 0.11, 2),  # A lone worker gets the rest of it anyway.
        ({"share_deals": False}, 2, 0.11, 2),
        ({"hands": 640}, 4, 0.11, 1),  # Some workers would be left with nothing to do.
    ],
)
def test_a_task_runs_on_to_the_end_of_a_block_of_shared_deals(keys, workers, row_seconds, rows):
    usual = {"bots": ["equity", "caller", "raiser"], "hands": 8000, "seed": 1}
    job = make_plan(None, usual | keys).job
    pace, requests = Pace(job, job.length), next(Scheduler(job).requests())
    pace.add(requests[:3], np.full(3, row_seconds))
    assert pace.count(requests[3:], workers) == rows
