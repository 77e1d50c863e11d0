"""Late tasks, long rows and saved work, on a pool that really plays but keeps its own time."""

import random
from contextlib import closing
from dataclasses import fields, replace
from functools import cache
from itertools import count

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import job_for
from support import write_bot

from tournament import load
from tournament.bots.output import Printed
from tournament.cluster.repeats import Repeats
from tournament.execute import ahead as ahead_module
from tournament.execute import dispatcher
from tournament.execute.ahead import Ahead
from tournament.execute.recording import recorded_frames
from tournament.execute.scheduler import Scheduler
from tournament.execute.unused_workers import UnusedWorkers
from tournament.records.rows import LedgerTotals, joined, joined_results
from tournament.store.pending import Pending
from tournament.worker.saved_rows import from_pieces, to_pieces
from tournament.worker.tasks import Played, Task
from tournament.worker.worker import Worker

FOREVER, LOST = 1e9, None


class Timed:
    """`fate(task)` gives the seconds by which a task is held up, or LOST."""

    def __init__(self, job, workers, hand_seconds, fate=lambda task: 0):
        self.job, self.workers, self.hand_seconds, self.fate = job, workers, hand_seconds, fate
        self.printed = []
        self.worker, self.repeats = Worker(job, self.tell), Repeats(self.printed.append)
        self.queues = [[] for _ in range(workers)]
        self.now, self.number, self.given = 0.0, 0, []

    def tell(self, message):
        if isinstance(message, Printed):
            self.repeats.tell(self.number, message)

    def clock(self):
        return self.now

    @property
    def idle(self):
        return self.queues.count([])

    @property
    def has_room(self):
        return min(map(len, self.queues)) < 2

    def submit(self, number, task):
        self.given.append(task)
        self.number, queue, delay = number, min(self.queues, key=len), self.fate(task)
        played = self.worker.play(replace(task, seconds=FOREVER))
        seconds = task.requests["hands"][: len(played.batch) or 1] * self.hand_seconds
        if task.parts:
            seconds *= 0
        elif task.seatings:
            seconds *= len(task.seatings) / self.job.seatings(task.requests["hands"][0])
            played = replace(played, part=played.part and replace(played.part, seconds=seconds[0]))
        else:
            played = replace(played, seconds=seconds)
        end = (queue[-1][0] if queue else self.now) + seconds.sum() + (delay or 0)
        queue.append([end, number, None if delay is LOST else played])

    def collect(self, seconds):
        first = min(queue[0][0] for queue in self.queues if queue)
        self.now = max(self.now, min(first, self.now + 5 * seconds))
        done = [queue.pop(0) for queue in self.queues if queue and queue[0][0] <= self.now]
        return [(number, played) for _, number, played in done if number is not None]

    def withdraw(self, number):
        """The dispatcher must cope with a result that was already on its way."""

    def cancel(self):
        self.repeats.forget()
        for queue in self.queues:
            for task in queue:
                task[1] = None


def drive(pool, pending=None, until=FOREVER, notes=None):
    """As the run loop does. Gives the rows that were accepted, and all that was given back."""
    job, scheduler, accepted, results = pool.job, Scheduler(pool.job), [], []
    ahead = Ahead(job, pending, pool.clock)
    unused = UnusedWorkers(job, (notes if notes is not None else []).append, pool.clock)
    with closing(pool.worker):
        while next(scheduler.requests(), None) is not None and pool.now < until:
            ahead.start_line(scheduler.next_row)
            before = scheduler.invalidations
            arguments = scheduler.requests(), scheduler.length_ahead, {}, scheduler.wanted
            keys = {"ahead": ahead, "unused": unused, "clock": pool.clock}
            with closing(dispatcher.play(job, pool, *arguments, **keys)) as each:
                for played in each:
                    if played:
                        results.append(played)
                        accepted.append(scheduler.accept(played.batch)[0])
                    if scheduler.invalidations > before or pool.now >= until:
                        break
    return accepted and joined_results(accepted), results


def one_by_one(job):
    """The same run with no dispatcher: each row is played whole, and then judged."""
    scheduler, accepted, results = Scheduler(job), [], []
    with closing(Worker(job, lambda _: None)) as worker:
        while (request := next(scheduler.requests(1), None)) is not None:
            results.append(worker.play(Task(request, FOREVER)))
            accepted.append(scheduler.accept(results[-1].batch)[0])
    return joined_results(accepted), results


def digest(batch):
    totals = LedgerTotals()
    totals.add(batch.rows)
    return totals.digest


def hands(job, results):
    return pl.concat(frame for played in results for frame in recorded_frames(job, played))


def unlucky(seed):
    chance = random.Random(seed)
    return lambda task: chance.choices([0, LOST, 3, 60], [14, 1, 2, 1])[0]


@cache
def stopping_job():
    keys = {"hands": 880, "match_length": 4, "stop.precision": 100}
    job = job_for(bots=["raiser", "caller", "folder"], **keys)
    return job, one_by_one(job)[0]


@pytest.mark.slow
@settings(max_examples=6)
@given(st.integers(1, 40), st.sampled_from([0.002, 0.05, 0.5]), st.integers())
def test_stalls_and_losses_change_neither_the_digest_nor_the_stops(workers, hand_seconds, seed):
    job, expected = stopping_job()
    assert len(set(np.bincount(expected.rows["matchup"]))) > 1
    found, _ = drive(Timed(job, workers, hand_seconds, unlucky(seed)))
    assert digest(found) == digest(expected)


def stalling_first(tries=FOREVER):
    """The first row's first so many tries never end."""
    made = count()
    return lambda task: FOREVER if task.requests["block"][0] == 0 and next(made) < tries else 0


def test_a_worker_that_never_answers_holds_up_neither_its_task_nor_the_one_behind():
    job = job_for(bots=["random", "caller"], hands=64 * 128)
    made = count()
    pool = Timed(job, 4, 0.004, lambda task: FOREVER if next(made) == 9 else 0)
    found, _ = drive(pool)
    assert [len(queue) for queue in pool.queues if queue] == [2]
    assert len(found) == 128
    assert pool.now < 1.1 * job.length * 0.004 / 3  # The other three had no rest.


def test_work_goes_on_once_the_workers_end_tasks_that_were_called_off():
    pool = Timed(job_for(bots=["random", "caller"], hands=128), 1, 0.01)
    pool.queues[0] += [[1, None, None], [2, None, None]]
    assert len(drive(pool)[0]) == 2


def test_rows_ahead_of_a_late_one_are_saved_and_are_not_played_again(tmp_path):
    job = job_for(bots=["random", "caller"], hands=64 * 100, record="all")
    first = Timed(job, 8, 0.01, stalling_first())
    with closing(Pending(tmp_path)) as pending:
        assert drive(first, pending, until=14)[1] == []
        with closing(Pending(tmp_path)) as after_a_kill:  # It sees only what was committed.
            assert len(after_a_kill.rows()) == 99
    second = Timed(job, 8, 0.01)
    with closing(Pending(tmp_path)) as pending:
        found, results = drive(second, pending)
    assert [task.requests["block"].tolist() for task in second.given] == [[0]]
    expected, whole = one_by_one(job)
    assert found.rows.tobytes() == expected.rows.tobytes()
    assert hands(job, results).equals(hands(job, whole))


def test_saved_rows_of_a_shorter_run_are_used_only_where_they_fit(tmp_path):
    short, long = (job_for(bots=["random", "caller"], hands=length) for length in (300, 640))
    with closing(Pending(tmp_path)) as pending:
        drive(Timed(short, 8, 0.01, stalling_first()), pending, until=3)
        found, _ = drive(pool := Timed(long, 8, 0.01), pending)
    assert joined([task.requests for task in pool.given])["block"].tolist() == [0, *range(4, 10)]
    assert digest(found) == digest(one_by_one(long)[0])


def test_with_nowhere_to_save_only_so_much_is_played_ahead(monkeypatch):
    monkeypatch.setattr(ahead_module, "MOST_UNSAVED", 10_000)
    pool = Timed(job_for(bots=["random", "caller"], hands=64 * 128), 8, 0.01, stalling_first())
    drive(pool, until=30)
    assert 8 < len(pool.given) < 40


def test_a_saved_result_has_every_field_but_its_findings():
    keys = {"format": "sit_and_go", "format.events": 3, "stack": 20, "record": "all"}
    job = replace(job_for(bots=["random", "caller"], **keys), keeps_moves=True)
    played = one_by_one(job)[1][0]
    again, asked = from_pieces(job, dict(to_pieces(played, 7)))
    assert asked == 7
    assert hands(job, [again]).equals(hands(job, [played]))
    for name in {field.name for field in fields(Played)} - {"hands", "findings"}:
        assert repr(getattr(again, name)) == repr(getattr(played, name))


HEAD = "import random, numpy\nfrom engine_ext.bindings.values import OutOfTime"
FAULTY = """
    if self.rng.random() < {}:
        raise self.rng.choice([KeyError, OutOfTime])
    return Action.call()
"""
BY_CHANCE = "return Action.fold() if obs.to_call and {} < 0.5 else Action.call()"
RARELY = BY_CHANCE.format("obs.hole[0][0] == 'A' and random.random()")
EVENTS = {"format": "sit_and_go", "format.events": 132, "stack": 20}
CASES = {
    "faults": (FAULTY.format(0.05), {"disqualify.share": 9}),
    "given_up": (FAULTY.format(0.3), {"match_length": 20, "disqualify.faults": 25}),
    "rare_globals": (RARELY, {}),
    "given_up_late": (
        FAULTY.format(0.5).replace(", OutOfTime", ""),
        {"match_length": 200, "disqualify.faults": 500},
    ),
    "timeouts": ("raise OutOfTime", {"match_length": 12, "hands": 200}),
    "random": (BY_CHANCE.format("random.random()"), {}),
    "numpy": (BY_CHANCE.format("numpy.random.rand()"), {"seats": 3}),
    "own_generators": (RARELY, {"own_generators": True}),
    "ring": (FAULTY.format(0.02), {"format": "ring", "seats": 3, "disqualify.share": 9}),
    "events": (FAULTY.format(0.02), EVENTS | {"disqualify.share": 9}),
}


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize("case", CASES)
def test_shared_rows_come_out_as_whole_ones(tmp_path, case):
    act, keys = CASES[case]
    if case != "events":
        keys = {"hands": 10 * keys.get("match_length", 6), "match_length": 6} | keys
    bots = [str(write_bot(tmp_path / "mine.py", act, HEAD)), "caller", "raiser"]
    job = job_for(bots=bots[: 2 if case == "events" else 3], record="all", **keys)
    expected, whole = one_by_one(job)
    found, results = drive(pool := Timed(job, 7, 2.0, unlucky(1)))
    assert any(task.seatings for task in pool.given)
    assert found.rows.tobytes() == expected.rows.tobytes()
    assert found.finishes == expected.finishes
    if case == "given_up_late":  # Which faults keep their text depends on the worker.
        for batch in found, expected:
            assert sum(each.count for each in batch.incidents) == 501
    else:
        assert found.incidents == expected.incidents
    if expected.rows["hands"].all():
        assert hands(job, results).equals(hands(job, whole))


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("limit", [{}, {"disqualify.timeouts": 20}], ids=str)
def test_a_shared_row_ends_once_its_parts_together_have_too_many_timeouts(tmp_path, limit):
    bot = write_bot(tmp_path / "mine.py", "raise OutOfTime", HEAD)
    job = job_for(bots=[str(bot), "caller"], hands=200_000, match_length=1, **limit)
    *_, requests = Scheduler(job).requests(1100)
    request = requests[-1:]
    assert job.seatings(request["hands"][0]) == 512
    with closing(Worker(job, lambda _: None)) as worker:
        whole = worker.play(Task(request, FOREVER)).batch
    pool = Timed(job, 2, 2.0)
    with closing(pool.worker):
        keys = {"ahead": Ahead(job), "clock": pool.clock}
        (played,) = filter(None, dispatcher.play(job, pool, iter([request]), 512, {}, **keys))
    assert whole.given_up
    assert (played.batch.rows.tobytes(), played.batch.incidents) == (
        whole.rows.tobytes(),
        whole.incidents,
    )
    assert len(pool.given) < 2 * len(whole.incidents) < 100


def test_a_hand_that_is_played_twice_is_in_the_log_once(tmp_path):
    bot = write_bot(tmp_path / "mine.py", "print('thinking')\nreturn Action.call()")
    job = job_for(bots=[str(bot), "caller"], hands=80, match_length=4)
    drive(pool := Timed(job, 5, 1.0, unlucky(2)))
    assert len([task for task in pool.given if task.seatings]) > 20
    # A caller's opponent that calls has one decision in each of the four rounds.
    assert b"".join(each.text for each in pool.printed) == b"thinking\n" * 4 * 80


def test_a_run_with_too_few_seatings_says_so_once(tmp_path):
    job = job_for(bots=[str(write_bot(tmp_path / "mine.py")), "caller"], hands=40, match_length=10)
    drive(pool := Timed(job, 16, 1.0), notes=(notes := []))
    assert pool.now == 10
    assert len(notes) == 1
    assert "only 4 of its 16 workers" in notes[0]
    assert "shorter match_length or more hands" in notes[0]
    drive(Timed(job, 4, 1.0), notes=notes)
    drive(Timed(job, 16, 0.001), notes=notes)
    assert len(notes) == 1


COUNTING = """
    with open(os.environ["CALLS"], "a") as calls:
        if calls.tell() == int(os.environ["LAST_CALL"]):
            raise KeyboardInterrupt
        calls.write(".")
    return Action.call()
"""


def test_ctrl_c_loses_only_the_seating_in_play(cli, tmp_path, monkeypatch):
    bot, calls = write_bot(tmp_path / "mine.py", COUNTING, "import os"), tmp_path / "calls"
    words = [f"bots=[{bot},caller]", "seats=2", "hands=20", "match_length=10", "cluster=inline"]
    monkeypatch.setenv("CALLS", str(calls))
    monkeypatch.setenv("LAST_CALL", "-1")
    assert cli("run", *words, "seed=1", "out=whole")[0] == 0
    in_all = calls.stat().st_size  # With those of the preflight.
    calls.unlink()
    monkeypatch.setenv("LAST_CALL", str(in_all - 10))
    assert cli("run", *words, "seed=1", "out=cut")[0] == 130
    calls.unlink()
    monkeypatch.setenv("LAST_CALL", "-1")
    assert cli("resume", "cut")[0] == 0
    assert calls.stat().st_size == in_all - 4 * 10
    assert load("cut").digest == load("whole").digest
    assert not (tmp_path / "cut" / "pending.sqlite").exists()
