"""Which faults keep their text."""

from contextlib import closing

from support import write_bot

from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import make_plan
from tournament.records.incidents import KEPT
from tournament.worker.tasks import Task
from tournament.worker.worker import Worker


def test_a_fault_has_its_traceback_though_earlier_rows_were_played_and_thrown_away(tmp_path):
    bots = [write_bot(tmp_path / "bad.py", "raise ValueError('oh')"), "caller"]
    keys = {"hands": 2 * KEPT, "match_length": KEPT, "seed": 1, "cluster": "inline"}
    job = make_plan(None, {"bots": bots} | keys).job
    task = Task(next(Scheduler(job).requests()), 1000)
    with closing(Worker(job, lambda _: None)) as worker:
        first, again = (worker.play(task).batch.incidents for _ in range(2))
    assert sum(each.count for each in first) == sum(each.count for each in again) >= 2 * KEPT
    assert again[0] == first[0]
    assert "ValueError: oh" in again[0].traceback
    assert len(again) == 2  # The rest are only counted.
