"""A crash in a part of a row is the same fault as in the whole row."""

from contextlib import closing

import pytest
from simulation import job_for
from support import write_bot

from tournament.execute.scheduler import Scheduler
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.tasks import Task

ACT = """
    if len(obs.board) == 5:
        self.rivers += 1
        if self.rivers == 2:
            os._exit(3)
    return Action.call()
"""


@pytest.mark.slow
def test_the_same_calls_are_excused(tmp_path):
    bot = write_bot(tmp_path / "mine.py", ACT, "import os", members="rivers = 0")
    job = job_for(bots=[str(bot), "caller"], hands=6, match_length=3)
    row = next(Scheduler(job).requests())
    with closing(CrashRecovery(job, None)) as recovery:
        whole = recovery.result_of(Task(row, 1000)).batch
        parts = [recovery.result_of(Task(row, 1000, seatings=range(n, n + 1))).part for n in (0, 1)]
        joined = recovery.result_of(Task(row, 1000, parts=tuple(parts))).batch
    assert [(each.kind, each.is_excused) for each in whole.incidents] == [("crash", True)] * 2
    assert joined.rows.tobytes() == whole.rows.tobytes()
    assert joined.incidents == whole.incidents
