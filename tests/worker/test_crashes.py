"""Bots that end or hang their process, under the crash recovery that a Ray worker has."""

import os
import signal
import sys
from contextlib import closing

import pytest
from support import write, write_bot

from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import make_plan
from tournament.records.incidents import Incident
from tournament.records.rows import differing
from tournament.worker import supervised_calls
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.tasks import Task

HEAD = "import ctypes, os, signal, threading, time; HOARD = []"
FATAL = ("9h", "8h")  # Dealt once to the button.
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def with_recovery(bots, memory=None, before=lambda: None, **keys):
    """A short run's news, and its rows and incidents."""
    job = make_plan(None, {"bots": bots, "hands": 8, "seed": 1, "cluster": "inline"} | keys).job
    with closing(CrashRecovery(job, memory)) as recovery:
        recovery.load()
        before()
        *news, played = recovery.play(Task(next(Scheduler(job).requests()), 1000))
    return news, played.batch


def once_in_eight(path, deed, head=HEAD):
    """It calls, but for one decision, where it does `deed` and folds."""
    act = f"""
        if obs.hole == FATAL and obs.to_call:
            {deed}
            return Action.fold()
        return Action.call()
    """
    return write_bot(path, act, f"{head}; FATAL = {FATAL}")


@pytest.mark.parametrize(
    ("deed", "kind", "words"),
    [
        ("os._exit(3)", "crash", "exited with status 3"),
        ("ctypes.string_at(0)", "crash", "Segmentation fault"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "crash", "Killed"),
        ("sum(range(10**18))", "hang", "could not be interrupted"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "hang", "could not be interrupted"),
        ("while True: HOARD.append(b'x' * 10**7); time.sleep(0.001)", "memory", "grew past 0.2 GB"),
    ],
)
@pytest.mark.mostly_slow(1)
def test_the_bot_is_named_and_its_decision_is_a_fold(tmp_path, monkeypatch, deed, kind, words):
    monkeypatch.setattr(supervised_calls, "GRACE_SECONDS", 0.5)
    other = write_bot(tmp_path / "a.py")
    clock = {"clock.seconds": 0.5 if kind == "hang" else 100}
    news, batch = with_recovery(
        [other, once_in_eight(tmp_path / "bad.py", deed)], 2 * 10**8, **clock
    )
    (incident,) = batch.incidents
    assert (incident.bot, incident.kind, incident.is_excused) == ("bad", kind, True)
    assert words in incident.traceback
    assert "os.kill" in deed or 'bad.py", line 7, in act' in incident.traceback
    assert [each.bot for each in news if isinstance(each, Incident)] == ["bad"]
    _, sound = with_recovery([other, once_in_eight(tmp_path / "sound/bad.py", "pass")])
    assert not differing(batch.rows, sound.rows).any()


@pytest.mark.slow
def test_a_crash_that_does_not_repeat_is_named_and_changes_no_hand(tmp_path):
    deed = "os.path.exists(MARK) or (open(MARK, 'w'), os._exit(1))"
    bad = once_in_eight(tmp_path / "bad.py", deed, f"{HEAD}; MARK = {str(tmp_path / 'mark')!r}")
    (_, first), (_, second) = with_recovery([bad, "caller"]), with_recovery([bad, "caller"])
    assert [(each.bot, each.is_excused) for each in first.incidents] == [("bad", False)]
    assert (second.incidents, differing(first.rows, second.rows).any()) == ([], False)


@pytest.mark.slow
def test_a_kill_from_outside_is_nobodys_fault(tmp_path):
    noted = tmp_path / "process"
    bot = write_bot(
        tmp_path / "m.py", head=f"{HEAD}; print(os.getpid(), file=open('{noted}', 'w'))"
    )
    news, batch = with_recovery(
        [bot, "caller"], before=lambda: os.kill(int(noted.read_text()), signal.SIGKILL)
    )
    assert (batch.incidents, batch.rows["hands"].tolist()) == ([], [8])
    assert "No hand is lost" in news[0]


@pytest.mark.parametrize(
    ("deed", "kind"),
    [
        ("HOARD.append(b'x' * 4 * 10**7)", "memory"),
        ("threading.Timer(0.05, lambda: os._exit(1)).start()", "crash"),
    ],
)
@pytest.mark.slow
def test_the_opponent_is_not_blamed_for_what_comes_to_a_head_on_its_turn(tmp_path, deed, kind):
    slow = write_bot(tmp_path / "a.py", "time.sleep(0.15); return Action.call()", HEAD)
    bad = write_bot(tmp_path / "bad.py", f"{deed}; return Action.call()", HEAD)
    _, batch = with_recovery([slow, bad], 10**8, **{"disqualify.crashes": 1})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("bad", kind)] * 2
    assert batch.rows["hands"].tolist() == [0]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("head", "cause"),
    [("import os; os._exit(7)", "exited with status 7"), ("while True: pass", "load_seconds")],
)
def test_a_bot_that_dies_as_it_loads_is_bad_input(cli, tmp_path, monkeypatch, head, cause):
    monkeypatch.setattr(supervised_calls, "GRACE_SECONDS", 0.5)
    write_bot(tmp_path / "m.py", head=head)
    status, _, err = cli("run", "bots=[m.py,caller]", "clock.load_seconds=0.5", "out=out")
    assert (status, "the bot m does not load" in err, cause in err) == (2, True, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_thread_that_holds_the_interpreter_is_its_owners_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(supervised_calls, "GRACE_SECONDS", 0.5)
    start = "HOARD or HOARD.append(threading.Timer(0.1, lambda: sum(range(10**18))).start())"
    hog = write_bot(tmp_path / "hog.py", f"{start}; return Action.call()", HEAD)
    slow = write_bot(tmp_path / "slow.py", "time.sleep(0.2); return Action.call()", HEAD)
    _, batch = with_recovery([hog, slow], **{"clock.seconds": 1, "disqualify.crashes": 0})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("hog", "hang")]


@pytest.mark.slow
def test_a_thread_with_none_of_its_owners_code_is_traced_by_playing_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(supervised_calls, "GRACE_SECONDS", 0.5)
    start = "HOARD or HOARD.append(threading.Timer(0.1, sum, [range(10**18)]).start())"
    slow = write_bot(tmp_path / "slow.py", "time.sleep(0.2); return Action.call()", HEAD)
    hog = write_bot(tmp_path / "hog.py", f"{start}; return Action.call()", HEAD)
    _, batch = with_recovery([slow, hog], **{"clock.seconds": 1, "disqualify.crashes": 0})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("hog", "hang")]


@pytest.mark.slow
def test_an_idle_thread_is_not_blamed_for_the_opponents_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(supervised_calls, "GRACE_SECONDS", 0.5)
    head = f"{HEAD}; threading.Thread(target=lambda: time.sleep(999), daemon=True).start()"
    bots = [write_bot(tmp_path / "idle.py", head=head), tmp_path / "bad.py"]
    once_in_eight(bots[1], "sum(range(10**18))")
    _, batch = with_recovery(bots, **{"clock.seconds": 1, "disqualify.crashes": 0})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("bad", "hang")]


@pytest.mark.slow
def test_an_alarm_that_rings_on_the_opponents_turn_is_its_owners_exception(tmp_path):
    head = f"{HEAD}\nsignal.signal(signal.SIGALRM, lambda *_: 1 / 0)"
    act = f"signal.alarm(obs.hole == {FATAL} and obs.to_call > 0); return Action.call()"
    alarm = write_bot(tmp_path / "alarm.py", act, head)
    wait = "time.sleep(5 * bool(signal.getitimer(signal.ITIMER_REAL)[0])); return Action.call()"
    _, batch = with_recovery([alarm, write_bot(tmp_path / "slow.py", wait, HEAD)])
    assert {(each.bot, each.kind) for each in batch.incidents} == {("alarm", "exception")}


@pytest.mark.slow
def test_memory_taken_at_import_counts_toward_the_blame(tmp_path):
    big = write_bot(tmp_path / "big.py", head="MODEL = b'x' * 200_000_000")
    act = "brief = b'y' * 100_000_000; time.sleep(5); return Action.call()"
    small = write_bot(tmp_path / "small.py", act, HEAD)
    _, batch = with_recovery([big, small], 3 * 10**8, **{"disqualify.crashes": 0})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("big", "memory")]


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["os._exit(1)", "1 / 0"])
def test_a_bot_that_stops_loading_has_its_row_given_up_and_its_last_words_told(tmp_path, failure):
    head = f"{HEAD}; MARK = {str(tmp_path / 'mark')!r}; os.path.exists(MARK) and {failure}"
    bad = once_in_eight(tmp_path / "bad.py", "print('oh'); open(MARK, 'w'); os._exit(1)", head)
    news, batch = with_recovery([bad, "caller"], **{"disqualify.crashes": 1})
    assert [(each.bot, each.kind) for each in batch.incidents] == [("bad", "crash")] * 2
    assert (batch.rows["hands"][0], news[0].text) == (0, b"oh\n")


GREED = "hoard = [b'x' * 10**7 for _ in range(60)]; time.sleep(60)"
PROGRAM = f"""
    import sys, time
    for line in sys.stdin:
        if '"start"' not in line:
            {GREED}
        print('{{"ready": true}}', flush=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["program", "program's child", "isolated"])
def test_another_process_that_grows_too_large_is_ended_and_named(tmp_path, kind):
    bot = write_bot(tmp_path / "big.py", GREED, "import time")
    if kind != "isolated":
        write(tmp_path / "big.py", PROGRAM)
        command = [sys.executable, "big.py"]
        if kind == "program's child":
            command = ["sh", "-c", '"$@"; true', "sh", *command]
        bot = {"big": {"command": command, "protocol": "json", "folder": str(tmp_path)}}
    keys = {"isolate": True, "clock.seconds": 100, "disqualify.crashes": 0}
    _, batch = with_recovery([write_bot(tmp_path / "small.py"), bot], 4 * 10**8, **keys)
    assert [(each.bot, each.kind) for each in batch.incidents] == [("big", "memory")]
    assert "grew past 0.4 GB (cluster.memory)" in batch.incidents[0].message
