"""Our side of `fork_server`. We send it pickles, and take back only JSON."""

import os
import pickle
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tournament.bots.files.lookups import Lookup
from tournament.bots.outages import Unavailable
from tournament.bots.protocols.messages import Message, message_in
from tournament.processes.faults import ProgramFault, Reported
from tournament.processes.groups import FOLDER_PREFIX, ProcessGroups
from tournament.processes.process import Process, is_passed_on
from tournament.processes.scratch import finalize_here

_BOOT = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__package__}.fork_server import serve; serve()"
)
_START_SECONDS = 600
_READ_AT_START = re.compile(r"^(PYTHON|LD_|DYLD_|NPY_)|THREADS")
_Setup = tuple[list[str], dict[str, str]]

_LONGEST_REPLY = 1 << 24  # A policy may have thousands of moves, each with a note.


class Fork:
    """A Python process that does what it is asked, and ends once nothing refers to it."""

    def __init__(self, process: Process, groups: ProcessGroups, load_seconds: float) -> None:
        self.process = process
        self.lookups: list[Lookup] = []  # Of the bot in it. Its own forks add theirs.
        self._groups, self.load_seconds = groups, load_seconds
        self._is_asking = False
        self._lock = threading.RLock()  # The forks of a waiting bot may end in other threads.
        self._unreaped: list[int] = []
        finalize_here(self, process.end, 0)

    def ask(self, verb: str, *arguments: object, seconds: float | None = None) -> Message:
        """Raises Reported if the bot's code failed, or ProgramFault if the process did."""
        reply = self._exchange((verb, arguments), seconds)
        more = reply
        while more.get("has_lookups"):
            more = self._exchange(("lookups", ()))
            self.lookups += (Lookup(str(a), bool(b), str(c)) for a, b, c in more["lookups"])
        if "fault" in reply:
            kind = reply["fault"]
            kind = kind if kind in ("illegal_action", "wrong_type") else "exception"
            cause = Unavailable() if reply.get("is_outage") else None
            raise Reported(kind, str(reply.get("message")), str(reply.get("details"))) from cause
        return reply

    def _exchange(
        self, request: object, seconds: float | None = None, files: list[int] | None = None
    ) -> Message:
        if self.process.has_ended:
            raise self.process.death()
        content = pickle.dumps(request)
        with self._lock, self.process.turn(seconds or self.load_seconds):
            self._is_asking = True
            try:
                self.process.send(len(content).to_bytes(8) + content)
                if files:
                    self.process.send_files(files)
                return message_in(self.process.read_line(_LONGEST_REPLY))
            finally:
                self._is_asking = False

    def fork(self, afterwards: Callable[[], object], groups: ProcessGroups | None = None) -> "Fork":
        """A copy of the process as it is now. `afterwards` is called once that has ended."""
        groups = groups or self._groups
        (ours, theirs), (log, their_log) = socket.socketpair(), os.pipe()
        with ours, theirs, open(their_log, "wb"), open(log, "rb"):
            child = int(self._exchange(("fork", ()), files=[theirs.fileno(), their_log])["child"])
            reap = partial(self._reap, child, afterwards)
            process = Process(child, os.dup(log), reap, groups)
            process.connect(ours.fileno(), ours.fileno())
        fork = Fork(process, groups, self.load_seconds)
        fork.lookups = self.lookups
        return fork

    def _reap(self, child: int, afterwards: Callable[[], object]) -> int:
        self._unreaped.append(child)
        status = 0
        # The garbage collector may end a fork while its parent is answering something else.
        with self._lock, suppress(ProgramFault, OSError):
            while self._unreaped and not self._is_asking:
                status = int(self._exchange(("reap", (self._unreaped.pop(0),)))["status"])
        afterwards()
        return status


class _Server:
    """A process that has imported no bot. Runs in one program share it, as it is slow to start."""

    def __init__(self, is_trusted: bool, setup: _Setup) -> None:
        self.setup, groups = setup, ProcessGroups(None)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = Process.start(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *setup[0]],
                Path("/"),
                groups,
                environment=os.environ if is_trusted else None,
                pass_fds=[theirs.fileno()],
            )
            process.connect(ours.fileno(), ours.fileno())
        self.fork = Fork(process, groups, _START_SECONDS)
        finalize_here(self, groups.close)
        finalize_here(self, process.end, 0)


_servers: dict[tuple[int, bool], _Server] = {}  # By the process that started it, and by trust.


def _current_setup() -> _Setup:
    """What a process takes from this one as it starts, and cannot be given later."""
    paths = [os.path.abspath(path) for path in sys.path if path]
    paths = [path for path in paths if FOLDER_PREFIX not in path]  # A bot put these there.
    names = [name for name in os.environ if is_passed_on(name) or _READ_AT_START.search(name)]
    return paths, {name: os.environ[name] for name in names}


def new_fork(
    groups: ProcessGroups,
    load_seconds: float,
    is_trusted: bool,
    afterwards: Callable[[], object] = lambda: None,
) -> Fork:
    """A process with no bot yet. The whole environment, which may hold the seed, takes trust."""
    key, setup = (os.getpid(), is_trusted), _current_setup()
    server = _servers.get(key)
    if server is None or server.setup != setup or server.fork.process.has_ended:
        server = _servers[key] = _Server(is_trusted, setup)
    fork = server.fork.fork(afterwards, groups)
    fork.lookups, fork.load_seconds = [], load_seconds
    fork.ask("catch_up", {**os.environ, "PYTHONBREAKPOINT": "0"} if is_trusted else None)
    return fork
