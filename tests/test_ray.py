"""The real Ray, started by the command in a process of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from support import ROOT, write_bot

from tournament import load

COMMAND = [sys.executable, "-m", "tournament"]
FIELD = f"bots=[tight,random,equity,{ROOT}/examples/cautious.py,{ROOT}/examples/learner.py]"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")


def processes_marked(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if mark in str(path.readlink()):
                found.append(path.parent.name)
    return found


@contextmanager
def started(tmp_path, *words):
    """A command in a folder that marks its processes. None may outlive it."""
    mark = uuid.uuid4().hex
    for name in (mark, "home"):
        (tmp_path / name).mkdir(exist_ok=True)
    process = subprocess.Popen(
        words,
        cwd=tmp_path / mark,
        env=os.environ | {"HOME": str(tmp_path / "home")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
        deadline = time.monotonic() + 10
        while processes_marked(mark) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert processes_marked(mark) == []
        assert list((tmp_path / "home").iterdir()) == []
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def finish(tmp_path, *words):
    with started(tmp_path, *words) as process:
        out, err = process.communicate(timeout=200)
    return process.returncode, out, err


def test_the_digest_is_the_same_inline_and_on_one_worker_and_on_two(play, tmp_path):
    words = [FIELD, "seats=3", "hands=6000", "seed=1", "match_length=50"]
    inline = play(*words, hands=6000)
    sweep = ["-m", "cluster.workers=1,2", f"out={tmp_path}/ray"]
    status, _, err = finish(tmp_path, *COMMAND, "run", *words, *sweep)
    assert status == 0, err
    for run in (load(tmp_path / "ray/0"), load(tmp_path / "ray/1")):
        assert run.config["cluster"]["name"] == "local"
        assert run.digest == inline.digest
        assert run.standings.equals(inline.standings)


def test_a_bot_runs_on_a_worker_and_its_traceback_comes_back(tmp_path):
    act = "assert 'default_worker' not in sys.argv[0], 'on a worker'\nreturn Action.call()"
    bot = write_bot(tmp_path / "mine.py", act, "import sys")
    status, _, err = finish(tmp_path, *COMMAND, "run", f"bots=[caller,{bot}]")
    assert status == 1
    assert f'File "{bot}", line 6, in act' in err
    assert err.rstrip().endswith("AssertionError: on a worker")


def test_a_dead_worker_ends_the_run_with_a_message(tmp_path):
    bot = write_bot(tmp_path / "mine.py", "os._exit(3)", "import os")
    status, out, err = finish(tmp_path, *COMMAND, "run", f"bots=[caller,{bot}]")
    assert (status, "error: a worker died" in err, out.count("\n")) == (1, True, 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_and_keeps_what_was_played(tmp_path, number):
    out = tmp_path / "out"
    words = ["run", "bots=[tight,random]", "hands=1e11", f"out={out}"]
    with started(tmp_path, *COMMAND, *words) as process:
        while not list(out.glob("blocks/*.parquet")) and process.poll() is None:
            time.sleep(0.1)
        # A terminal sends Ctrl-C to the whole group; `kill` reaches the driver alone.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        printed, err = process.communicate(timeout=100)
    assert (process.returncode, "Interrupted after" in printed) == (130, True), err
    assert load(out).standings["hands"][0] == load(out).manifest["hands_played"] > 0


def test_ray_uses_loopback_alone(tmp_path):
    if not all(map(shutil.which, ["unshare", "strace", "ip"])):
        pytest.skip("needs unshare, strace and ip")
    if subprocess.run(["unshare", "-n", "strace", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace and to trace")
    trace = tmp_path / "trace"
    calls = "trace=connect,sendto,sendmsg,sendmmsg,bind"
    traced = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", calls, *COMMAND]
    isolated = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    status, _, err = finish(tmp_path, *isolated, *traced, "run", "hands=1000")
    assert status == 0, err
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
