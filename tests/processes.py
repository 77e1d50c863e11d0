"""The command in a process of its own."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

COMMAND = [sys.executable, "-m", "tournament"]


def processes_marked(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if mark in str(path.readlink()):
                found.append(path.parent.name)
    return found


@contextmanager
def started(tmp_path, *words, env=None):
    """A command in a folder that marks its processes. None may outlive it."""
    mark = uuid.uuid4().hex
    for name in (mark, "home"):
        (tmp_path / name).mkdir(exist_ok=True)
    process = subprocess.Popen(
        words,
        cwd=tmp_path / mark,
        env=os.environ | {"HOME": str(tmp_path / "home")} | (env or {}),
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


def finish(tmp_path, *words, env=None):
    with started(tmp_path, *words, env=env) as process:
        out, err = process.communicate(timeout=200)
    return process.returncode, out, err


def wait_until(condition, process=None, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def descendants(root):
    parents = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(path.parent.name)] = int(path.read_text().rpartition(")")[2].split()[1])
    found = [root]
    for parent in found:
        found += [child for child in parents if parents[child] == parent]
    return found


def kill_all(ids):
    for each in ids:
        with suppress(ProcessLookupError):
            os.kill(each, signal.SIGKILL)


def addresses_in(trace):
    """Those that strace saw."""
    pattern = r'inet_(?:addr\(|pton\(AF_INET6, )"(?:::ffff:)?([^"]+)"'
    found = set(re.findall(pattern, trace.read_text()))
    assert found
    return found
