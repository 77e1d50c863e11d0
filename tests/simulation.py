"""Runs without their folders, for tests that need thousands."""

from contextlib import closing
from dataclasses import replace

from tournament.execute.recording import recorded_frames
from tournament.execute.scheduler import Scheduler
from tournament.formats.registry import format_of
from tournament.planning.plan import make_plan
from tournament.records.rows import Results, joined
from tournament.records.run_info import Rulings
from tournament.records.stream_keys import stream_key
from tournament.stats.faults import Faults
from tournament.stats.tables.standings import summarize
from tournament.worker.tasks import Task
from tournament.worker.worker import Worker


def job_for(**keys):
    return make_plan(None, {"seed": 1, "cluster": "inline", "record": "none"} | keys).job


def rows_of(job, seeds):
    """For each seed, its rows and the scheduler that they went through."""
    for seed in seeds:
        keys = tuple(stream_key(seed, name) for name in ("deck", "bots", "order", "luck"))
        scheduler, pieces = Scheduler(job), []
        with closing(
            Worker(replace(job, dealing=replace(job.dealing, keys=keys)), lambda _: None)
        ) as worker:
            while True:
                look = scheduler.stopper and max(scheduler.stopper.next_look, 100)
                if (requests := next(scheduler.requests(None, look), None)) is None:
                    break
                pieces.append(scheduler.accept(worker.play(Task(requests, 1e9)).batch)[0].rows)
        yield joined(pieces), scheduler


def rows(**keys):
    return next(rows_of(job_for(**keys), [1]))[0]


def summary_of(job, rows, scheduler, **info):
    rulings = scheduler.stopper.rulings if scheduler.stopper else Rulings()
    ranking = format_of(job.info).ranking(replace(job.info, **info), rulings)
    return summarize(lambda: [Results(rows, [])], ranking, Faults(), is_complete=True)


def hands_of(**keys):
    """Every hand of a run, as it would be recorded."""
    job = job_for(record="all", **keys)
    with closing(Worker(job, print)) as worker:
        played = worker.play(Task(joined(list(Scheduler(job).requests())), 1e9))
    assert not played.batch.incidents
    hands = [hand for frame in recorded_frames(job, played) for hand in frame.rows(named=True)]
    return sorted(hands, key=lambda hand: hand["hand"])
