"""How a run stands, from finished rows and from heartbeats."""

from contextlib import closing
from dataclasses import replace

import pytest
from support import write, write_bot

from tournament.cluster.pools import Pools
from tournament.execute import progress as progress_module
from tournament.execute.ahead import Ahead
from tournament.execute.progress import Progress
from tournament.execute.run_loop import play_run
from tournament.execute.scheduler import Scheduler
from tournament.execute.verify import prepare, verify
from tournament.planning.plan import make_plan
from tournament.records.activity import BotTime, Heartbeat
from tournament.worker import heartbeats
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.parts import Part
from tournament.worker.tasks import Played, Task

# Against `raiser` it has one decision a hand. Its eleventh waits until it has been noticed.
STUCK = """
    if os.path.exists({armed!r}):
        self.calls = getattr(self, "calls", 0) + 1
        for _ in range(3000 if self.calls == 11 else 0):
            if os.path.exists({armed!r}):
                time.sleep(0.01)
"""
RING = {"format": "ring", "seats": 2}
BATCHED = """
import os, time
import numpy as np
from tournament import BatchBot

class Mine(BatchBot):
    def act(self, batch):{}
        return np.zeros(len(batch), int)
"""


class Watcher:
    """A listener that lets the bot go on once a long call has been shown."""

    def __init__(self, armed=None):
        self.armed, self.statuses, self.stuck = armed, [], None

    def progress(self, status):
        self.statuses.append(status)
        if status and status.long_call and self.stuck is None:
            self.stuck = status
            self.armed.unlink()

    def warn(self, message):
        pass

    note = warn


def stuck_plan(tmp_path, is_batched=False, **keys):
    waits = STUCK.format(armed=str(tmp_path / "armed"))
    if is_batched:
        bot = write(tmp_path / "stuck.py", BATCHED.format(waits.replace("\n", "\n    ")))
    else:
        bot = write_bot(
            tmp_path / "stuck.py", waits + "    return Action.fold()", "import os, time"
        )
    length = {} if "format.events" in keys else {"hands": 64, "match_length": 32}
    plan = make_plan(
        None, {"bots": [bot, "raiser"], "seed": 1, "cluster": "inline"} | length | keys
    )
    (tmp_path / "run").mkdir()
    return plan, write(tmp_path / "armed", "")


@pytest.fixture
def _hurried(monkeypatch):
    monkeypatch.setattr(heartbeats, "interval_of", lambda _: 0.02)
    monkeypatch.setattr(progress_module, "SHOW_SECONDS", 0)
    monkeypatch.setattr(progress_module, "LONG_CALL_SECONDS", 0.25)


@pytest.mark.usefixtures("_hurried")
@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys", [{}, {"isolate": True}, RING, {"cluster": "local", "cluster.workers": 1}], ids=str
)
def test_a_stuck_bot_is_named_and_the_hands_before_it_are_counted(tmp_path, keys):
    plan, armed = stuck_plan(tmp_path, **keys)
    with Pools() as pools:
        play_run(plan, tmp_path / "run", pools, playing := Watcher(armed))
        armed.touch()
        verify(prepare(tmp_path / "run", {}, None), pools, verifying := Watcher(armed))
    for watcher in (playing, verifying):
        status = watcher.stuck
        assert (status.long_call[0], status.slowest[0], status.busy) == ("stuck", "stuck", 1)
        assert (status.done, status.unfinished, status.of) == (10, 10, 64)
        assert watcher.statuses[-1] is None


@pytest.mark.usefixtures("_hurried")
def test_an_events_hands_are_counted_beside_the_events(tmp_path):
    plan, armed = stuck_plan(tmp_path, format="sit_and_go", seats=2, **{"format.events": 2})
    with Pools() as pools:
        play_run(plan, tmp_path / "run", pools, watcher := Watcher(armed))
    assert (watcher.stuck.done, watcher.stuck.unit, watcher.stuck.unfinished) == (0, "events", 10)


@pytest.mark.usefixtures("_hurried")
@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(("keys", "hands"), [({}, 40), (RING, 10)])
def test_a_batch_bots_hands_are_counted(tmp_path, keys, hands):
    plan, armed = stuck_plan(tmp_path, is_batched=True, batch_size=4, **keys)
    with Pools() as pools:
        play_run(plan, tmp_path / "run", pools, watcher := Watcher(armed))
    assert (watcher.stuck.long_call[0], watcher.stuck.done) == ("stuck", hands)


@pytest.mark.slow
def test_only_a_task_that_runs_long_has_heartbeats(tmp_path):
    plan, armed = stuck_plan(tmp_path)
    requests = next(Scheduler(plan.job).requests())
    with closing(CrashRecovery(plan.job, None)) as recovery:
        for message in recovery.play(Task(requests, 0)):
            if isinstance(message, Heartbeat) and message.waited > 1:
                assert (message.hands, message.times["stuck"].decisions) == ({(0, 0): 10}, 10)
                armed.unlink(missing_ok=True)
        assert not armed.exists()
        assert [type(message) for message in recovery.play(Task(requests, 60))] == [Played]


class Clocked:
    """A run of ten blocks of 100 hands, and the time."""

    def __init__(self):
        keys = {"bots": ["caller", "raiser"], "hands": 1000, "match_length": 50}
        job = self.job = make_plan(None, keys).job
        self.now = 0.0
        self.rows = next(Scheduler(job).requests())
        self.progress = Progress(job, Watcher(), 0, 1000, clock=lambda: self.now)

    def after(self, hands, **more):
        self.progress.hear(Heartbeat(hands, **more))
        return self.progress.status()


def test_a_row_that_is_lost_copied_or_shared_out_counts_once():
    run = Clocked()
    assert run.after({(0, 0): 30}).done == 30
    assert run.after({(0, 0): 5}).done == 30  # It has begun again elsewhere.
    assert run.after({(0, 0): 20}, seatings=range(1)).done == 20  # And again, in parts.
    assert run.after({(0, 0): 25}, seatings=range(1, 2)).done == 45
    assert run.after({(1, 0): 7}).done == 52
    run.progress.ahead.hold_part(part := Part((0, 0, 100, 0, 1), range(1), b"", 0, []))
    assert run.progress.status().done == 50 + 25 + 7
    run.progress.ahead.hold_part(replace(part, request=(1, 0, 100, 0, 1)))
    assert run.progress.status().done == 50 + 25 + 50
    assert run.after({(2, 0): 7}).done == 132
    run.progress.ahead = Ahead(run.job)
    run.progress.add(run.rows[:1])
    assert run.after({(0, 0): 90}).done == 107  # The slower copy plays on.


def test_the_time_left_goes_by_the_recent_speed():
    run = Clocked()
    assert run.after({(0, 0): 0}).seconds_left is None
    run.now = 10
    assert run.after({(0, 0): 50}).seconds_left == pytest.approx(190)
    for run.now, hands in (100, 60), (200, 70), (300, 80):
        status = run.after({(0, 0): hands})
    assert status.seconds_left == pytest.approx(9200)


def test_the_longest_call_is_shown_until_its_worker_goes_quiet():
    run = Clocked()
    assert run.after({(0, 0): 1}, waits_for="a", waited=0.5).long_call is None
    run.after({(1, 0): 1}, waits_for="b", waited=9.0, times={"b": BotTime(2, 6.0)})
    status = run.after({(0, 0): 1}, waits_for="a", waited=3.0, times={"a": BotTime(9, 9.0)})
    assert (status.long_call, status.slowest) == (("b", 9.0), ("b", 3.0))
    run.now = 10
    assert run.progress.status().long_call is None
