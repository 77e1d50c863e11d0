"""Workers encode a large run's hands, and the run is as it would be if the driver had."""

import pickle
import subprocess
import sys
from contextlib import closing
from itertools import count

import polars as pl
import pytest
from support import write_bot

from tournament import load
from tournament.cluster.pools import InlinePool
from tournament.execute import recording
from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import make_plan
from tournament.store import hand_writer
from tournament.store.hands import hand_files
from tournament.worker import encoding, parquet_groups, worker
from tournament.worker.spool import Form
from tournament.worker.tasks import Task

# Plays a task as a Ray actor does, and prints how many threads its Polars has, if it has one.
ACTOR = """if True:
    import os, pickle, sys
    os.environ.pop("POLARS_MAX_THREADS", None)
    from tournament.cluster.actor import Actor
    job, task = pickle.load(sys.stdin.buffer)
    actor = Actor()
    actor.prepare(job, None, None)
    actor.step(pickle.dumps(((0, 0), task)))
    print(sys.modules["polars"].thread_pool_size() if "polars" in sys.modules else None)
"""


def encode_inline(monkeypatch, skipped=()):
    """Have the inline worker encode every result, but for those with these numbers."""
    numbers, collect = count(), InlinePool.collect

    def encoded(pool, *arguments):
        job = pool._job
        return [
            (task, played if next(numbers) in skipped else encoding.encoded(job, played))
            for task, played in collect(pool, *arguments)
        ]

    monkeypatch.setattr(encoding, "MANY_HANDS", 0)
    monkeypatch.setattr(encoding, "LEAST_HANDS", 0)
    monkeypatch.setattr(InlinePool, "collect", encoded)
    monkeypatch.setenv("POLARS_MAX_THREADS", "1")


CASES = {
    "a stop": {"bots": ["tight", "folder", "raiser"], "format": "race", "hands": 20_000},
    "ring": {"bots": ["random", "tight", "caller"], "format": "ring", "hands": 300},
    "events": {"bots": ["random", "raiser"], "format": "sit_and_go", "format.events": 20},
    "scores": {"bots": ["random", "tight"], "variant": "chinese", "hands": 300},
}


@pytest.mark.parametrize("case", ["a disqualification", *CASES])
@pytest.mark.slow
def test_the_hands_are_the_same_whoever_encodes_them(play, cli, monkeypatch, tmp_path, case):
    act = "return 1 / 0 if obs.hole[0][0] in 'AKQ' else Action.call()"
    keys = CASES.get(case) or {"bots": ["random", "caller", write_bot(tmp_path / "m.py", act)]}
    keys = {"record": "all", **({} if case in CASES else {"hands": 1000}), **keys}
    plain = play(**keys)
    encode_inline(monkeypatch, skipped={1, 2, 4})
    monkeypatch.setattr(worker, "PIECE_BYTES", 50_000)
    monkeypatch.setattr(parquet_groups, "FILE_BYTES", 120_000)
    run = play(**keys)
    assert run.hands.collect().equals(plain.hands.collect())
    assert cli("verify", run.path)[0] == 0
    hand_files(run.path)[0].unlink()
    assert cli("resume", run.path)[0] == 0
    assert load(run.path).hands.collect().equals(plain.hands.collect())


def test_the_driver_only_writes_what_a_worker_has_encoded(play, monkeypatch):
    keys = {"bots": ["random", "caller"], "hands": 640, "record": "all"}
    plain = play(**keys).hands.collect()
    encode_inline(monkeypatch)
    monkeypatch.delattr(recording, "_frame")
    monkeypatch.delattr(hand_writer, "to_parquet")
    run = play(**keys)
    assert run.hands.collect().equals(plain)


def test_rows_that_a_ruling_leaves_out_are_cut_from_encoded_hands(tmp_path, monkeypatch):
    monkeypatch.setenv("POLARS_MAX_THREADS", "1")
    job = make_plan(None, {"bots": ["random", "caller"], "record": "all", "hands": 10**6}).job
    with closing(worker.Worker(job, print)) as player:
        played = player.play(Task(next(Scheduler(job).requests(20)), 1e9))
    whole, blocks = pl.concat(recording.recorded_frames(job, played)), played.batch.rows["block"]
    played = encoding.encoded(job, played)
    assert [group.form for group in played.hands.groups()] == [Form.PARQUET]
    files = hand_writer.RecordedHands(tmp_path, 1)
    writer = recording.Recording(job, files)
    writer.add(played, (blocks != 3) & (blocks < 8))
    writer.save()
    saved = pl.read_parquet([file.path(tmp_path) for file in files.files])
    assert saved.equals(whole.filter(pl.col("block").is_in([0, 1, 2, 4, 5, 6, 7])))


@pytest.mark.parametrize(
    ("record", "hands", "rows", "threads"),
    [("sample", 10**8, 20, "None"), ("all", 10**8, 20, "1"), ("all", 10**8, 1, "None")],
)
@pytest.mark.mostly_slow(1)
def test_a_worker_imports_polars_only_for_many_hands(record, hands, rows, threads):
    job = make_plan(None, {"bots": ["random", "caller"], "record": record, "hands": hands}).job
    task = Task(next(Scheduler(job).requests(rows)), 1e9)
    said = subprocess.check_output([sys.executable, "-c", ACTOR], input=pickle.dumps((job, task)))
    assert said.decode().strip() == threads
