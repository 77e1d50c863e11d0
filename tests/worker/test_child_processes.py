"""Child processes end when they should, by calls that macOS has too."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from processes import wait_until
from programs import acpc_bot, json_bot
from support import by_bot, write, write_bot

from tournament.processes.faults import ProgramFault
from tournament.processes.groups import ProcessGroups
from tournament.processes.process import Process


@pytest.fixture(autouse=True)
def _no_waitid(monkeypatch):
    """macOS lacks it before Python 3.13."""
    monkeypatch.delattr(os, "waitid", raising=False)


@pytest.fixture
def shell(tmp_path):
    with closing(ProcessGroups(None)) as groups:
        yield lambda script: Process.start(["sh", "-c", script], tmp_path, groups, talks=True)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_bots_in_other_processes_play_as_the_caller_does(play, tmp_path):
    bots = {
        "json": json_bot(tmp_path / "json", build=["true"]),
        "acpc": acpc_bot(tmp_path / "acpc"),
        "isolated": write_bot(tmp_path / "mine.py"),
    }
    keys = {"hands": 4, "luck": False, "match_length": 2, "acpc_rules": True}
    run = play(bots=bots | {"tight": "tight"}, isolate=True, **keys)
    twins = play(bots=dict.fromkeys(bots, "caller") | {"tight": "tight"}, **keys)
    assert by_bot(run, "rate") == by_bot(twins, "rate")
    assert run.digest == twins.digest


@pytest.mark.parametrize("status", [0, 3])
def test_what_a_process_leaves_behind_is_ended_after_it_has_exited(shell, status):
    process = shell(f"sleep 300 & echo $!; exit {status}")
    with process.turn(100):
        left = int(process.read_line())
    wait_until(process.has_exited)
    assert not has_ended(left)
    assert process.has_exited(unless_well=True) == (status != 0)
    assert process.end(0) == status
    wait_until(lambda: has_ended(left), seconds=30)


def test_a_death_is_told_with_its_status_and_last_words(shell):
    process = shell("echo oh >&2; exit 3")
    with pytest.raises(ProgramFault) as fault, process.turn(100):
        process.read_line()
    assert fault.value.details == "its process exited with status 3:\noh"


def test_a_group_that_has_emptied_gets_no_more_signals(shell, monkeypatch):
    process, sent = shell("exit 0"), []
    wait_until(process.has_exited)
    monkeypatch.setattr(os, "killpg", lambda *arguments: sent.append(arguments))
    assert (process.end(0), sent) == (0, [])


def test_a_group_whose_number_has_been_used_again_gets_no_signal(shell, monkeypatch):
    process, sent = shell("exec 3<&0; cat <&3 & exit 0"), []  # `cat` ends as its input closes.
    wait_until(process.has_exited)
    monkeypatch.setattr(psutil, "pid_exists", lambda pid: pid == process.pid)
    monkeypatch.setattr(os, "killpg", lambda *arguments: sent.append(arguments))
    assert (process.end(0), sent) == (0, [])


@pytest.mark.slow
def test_a_child_that_is_stuck_in_c_ends_when_its_parent_is_killed(tmp_path):
    stuck = """
        import os
        def stick(link):
            link.notify(os.getpid())
            sum(range(10**18))
    """
    parent = """
        from stuck import stick
        from tournament.worker.supervised_calls import SupervisedCalls
        for pid in SupervisedCalls().call(stick, seconds=lambda: 1000):
            print(pid, flush=True)
    """
    write(tmp_path / "stuck.py", stuck)
    command = [sys.executable, write(tmp_path / "parent.py", parent)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            child = int(process.stdout.readline())
        finally:
            process.kill()
    try:
        wait_until(lambda: has_ended(child), seconds=30)
    finally:
        if not has_ended(child):
            os.kill(child, signal.SIGKILL)
