"""`tournament.run` keeps its Ray and its workers from call to call, and a sweep from run to run."""

import re
import sys
import textwrap

import pytest
from processes import COMMAND, finish, started
from support import write, write_bot

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc"),
]

START = """
import logging, os, secrets, signal, sys, tempfile, threading
from unittest.mock import patch

import psutil
import tournament

def play(*words, **keys):
    usual = {"bots": ["tight", "loose"], "hands": 2000, "seed": 1, "cluster.workers": 1}
    return tournament.run(*words, usual | keys, report=False, progress=False)

def family():
    return psutil.Process().children(recursive=True)

def workers():
    return {each.pid for each in family() if "ray::PokerWorker" in "".join(each.cmdline()[:1])}

def state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    ours = {k: v for k, v in os.environ.items() if k.startswith(("RAY_AUTH", "PYTHON", "RAY_US"))}
    return sys.stdout, handlers, ours
"""


def script(tmp_path, body):
    return sys.executable, write(tmp_path / "script.py", START + textwrap.dedent(body))


def check(tmp_path, body):
    """`finish` also checks that no process outlives the program."""
    status, out, err = finish(tmp_path, *script(tmp_path, body))
    assert (status, "Traceback" in out + err) == (0, False), err


def test_the_same_worker_plays_every_call_and_nothing_else_is_held(tmp_path):
    act = "return Action.call() if os.environ.get('MOVE') else obs.default_action()"
    bot = write_bot(tmp_path / "mine.py", act, "import os")
    body = f"""
        before = state()
        digest, first = play().digest, workers()
        assert len(first) == 1 and state() == before
        mine = dict(bots=["raiser", "{bot}"], hands=200)
        for keys in [mine, {{"stop.precision": 1000, "hands": 10**9}}, mine, {{}}]:
            assert play(**keys).digest == play(**keys, cluster="inline").digest
            assert (workers(), state()) == (first, before)

        folding = play(**mine).digest
        os.environ["MOVE"] = "call"
        assert play(**mine).digest == play(**mine, cluster="inline").digest != folding
        tournament.shutdown()
        assert not [each for each in family() if "ray" in each.name()]
        assert state() == before
    """
    check(tmp_path, body)


def test_a_call_works_after_the_first_ones_working_folder_has_gone(tmp_path):
    bot = write_bot(tmp_path / "mine.py")
    body = f"""
        digests, home = set(), os.getcwd()
        for _ in range(2):
            with tempfile.TemporaryDirectory(dir=home) as folder:
                os.chdir(folder)
                digests.add(play(bots=["tight", "{bot}"], hands=2).digest)
                os.chdir(home)
        assert len(digests) == 1
    """
    check(tmp_path, body)


def test_a_call_works_after_an_error_an_interruption_or_a_workers_death(tmp_path):
    bot = write_bot(tmp_path / "mine.py", "1 / 0")
    body = f"""
        digest = play(cluster="inline").digest
        thread = threading.Thread(target=play)  # Ray must outlast the thread that starts it.
        thread.start()
        thread.join()
        os.kill(workers().pop(), signal.SIGKILL)
        assert play().digest == digest
        try:
            play(bots=["tight", "{bot}"], on_fault="raise")
        except tournament.RunError:
            assert play().digest == digest
        else:
            raise AssertionError
        threading.Timer(3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            play(hands=10**12)
        except KeyboardInterrupt:
            assert play().digest == digest
    """
    check(tmp_path, body)


def test_the_programs_own_ray_takes_the_place_of_ours(tmp_path):
    body = """
        digest = play().digest
        variables = dict(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
        variables |= dict(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
        import ray

        with (
            patch.dict(os.environ, variables),
            patch.object(ray._private.node.Node, "start_api_server", lambda self, **_: None),
            patch.object(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False),
            tempfile.TemporaryDirectory(dir="/tmp") as scratch,
        ):
            assert not ray.is_initialized()
            ray.init(
                "local", num_cpus=1, include_dashboard=False, resources={"TPU": 0},
                object_store_memory=100 * 2**20, _temp_dir=scratch, logging_level=logging.ERROR,
            )
            assert play(cluster="ray").digest == digest
            assert ray.get(ray.remote(lambda: "its own").remote(), timeout=60) == "its own"
            ray.shutdown(wait_for_processes=True)
        assert play().digest == digest
    """
    check(tmp_path, body)


def test_a_program_that_is_killed_between_calls_leaves_nothing(tmp_path):
    body = f"""
        play(bots=["tight", "{write_bot(tmp_path / "mine.py")}"], hands=100)
        for each in family():
            try:
                print(*(word for word in each.cmdline() if "--temp_dir=" in word), end="")
            except psutil.NoSuchProcess:  # The run's own children are ending.
                pass
        sys.stdout.flush()
        os.kill(os.getpid(), signal.SIGKILL)
    """
    with started(tmp_path, *script(tmp_path, body)) as process:
        out, err = process.communicate(timeout=200)
    assert "--temp_dir=" in out, err
    assert not (tmp_path / out.strip().removeprefix("--temp_dir=")).exists()


def test_a_sweep_shares_its_workers_and_with_other_resources_its_ray(tmp_path):
    act = "print('in', os.getppid(), psutil.Process(os.getppid()).ppid())\nreturn Action.call()"
    bot = write_bot(tmp_path / "mine.py", act, "import os, psutil")
    words = ["bots.mine.resources.memory=1MB,2MB", f"bots=[tight,{bot}],[loose,{bot}]", "hands=2"]
    words += ["cluster.workers=1", "report=false", f"out={tmp_path}/out"]
    status, _, err = finish(tmp_path, *COMMAND, "run", "-m", *words)
    assert status == 0, err
    logs = [(tmp_path / f"out/{run}/logs/mine.log").read_text() for run in range(4)]
    workers, rays = zip(*(re.search(r"in (\d+) (\d+)", log).groups() for log in logs), strict=True)
    assert workers[0] == workers[1] != workers[2] == workers[3]
    assert len(set(rays)) == 1


def test_workers_import_from_the_folders_that_the_program_adds_to_its_path(tmp_path):
    for name in ("early", "late"):
        write(tmp_path / f"{name}_library" / f"{name}.py", "")
        write_bot(tmp_path / "bots" / f"uses_{name}.py", "return Action.call()", f"import {name}")
    body = f"""
        for name in ("early", "late"):
            sys.path.append(f"{tmp_path}/{{name}}_library")
            run = play(bots=["raiser", f"{tmp_path}/bots/uses_{{name}}.py"], hands=200)
            assert run.incidents.is_empty()
    """
    check(tmp_path, body)
