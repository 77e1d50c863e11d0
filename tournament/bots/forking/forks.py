"""Our side of `fork_server`. We send it pickles, and take back only numbers and JSON."""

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

from engine_ext.runners.fork_link import FORK, PICKLED, REAP, request_of
from tournament.bots.files.lookups import Lookup
from tournament.bots.outages import Unavailable
from tournament.bots.protocols.messages import Message, message_in
from tournament.processes.faults import ProgramFault, Reported
from tournament.processes.groups import FOLDER_PREFIX, ProcessGroups
from tournament.processes.process import Process, is_passed_on, nonsense
from tournament.processes.scratch import finalize_here

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    f"from {__package__}.fork_server import serve; serve(int(sys.argv[1]))"
)
_START_SECONDS = 600
_READ_AT_START = re.compile(r"^(PYTHON|LD_|DYLD_|NPY_)|THREADS")
_Setup = tuple[list[str], dict[str, str]]

LONGEST_REPLY = 1 << 24  # A policy may have thousands of moves, each with a note.


def _pickled(verb: str, *arguments: object) -> bytes:
    return request_of(PICKLED, body=pickle.dumps((verb, arguments)))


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
        return self.reply_in(self.exchange(_pickled(verb, *arguments), seconds))

    def reply_in(self, line: bytes) -> Message:
        """The reply in a line of JSON. It raises as `ask` does."""
        reply = more = self._message_in(line)
        while more.get("has_lookups"):
            more = self._message_in(self.exchange(_pickled("lookups")))
            self.lookups += (Lookup(str(a), bool(b), str(c)) for a, b, c in more["lookups"])
        if "fault" in reply:
            kind = reply["fault"]
            kind = kind if kind in ("illegal_action", "wrong_type") else "exception"
            cause = Unavailable() if reply.get("is_outage") else None
            raise Reported(kind, str(reply.get("message")), str(reply.get("details"))) from cause
        return reply

    def _message_in(self, line: bytes) -> Message:
        try:
            return message_in(line)
        except ProgramFault:
            self.process.end(0)
            raise

    def _number_in(self, line: bytes) -> int:
        if not line.isdigit():
            self.process.end(0)
            raise nonsense("it must send a number, but sent", line)
        return int(line)

    def exchange(
        self, request: bytes, seconds: float | None = None, files: list[int] | None = None
    ) -> bytes:
        """Send the request, with any file descriptors, and give the line that answers it."""
        if self.process.has_ended:
            raise self.process.death()
        with self._lock, self.process.turn(seconds or self.load_seconds):
            self._is_asking = True
            try:
                if files:
                    self.process.send_files(request, files)
                else:
                    self.process.send(request)
                return self.process.read_line(LONGEST_REPLY)
            finally:
                self._is_asking = False

    def fork(
        self,
        afterwards: Callable[[], object],
        groups: ProcessGroups | None = None,
        may_fork: bool = True,
    ) -> "Fork":
        """A copy of the process as it is now. `afterwards` is called once that has ended.

        One that is to have no forks of its own talks through pipes, which are quicker.
        """
        groups, files = groups or self._groups, list[int]()
        try:
            files += os.pipe()
            if may_fork:
                files += (end.detach() for end in socket.socketpair())
                their_reader = their_writer = files[2]
                reader = writer = files[3]
            else:
                files += os.pipe()
                files += os.pipe()
                their_reader, writer, reader, their_writer = files[2:]
            log, their_log = files[:2]
            theirs = [their_reader, their_writer, their_log]
            child = self._number_in(self.exchange(request_of(FORK, may_fork), files=theirs))
            process = Process(child, os.dup(log), partial(self._reap, child, afterwards), groups)
            process.connect(reader, writer)
        finally:
            for file in files:
                os.close(file)
        fork = Fork(process, groups, self.load_seconds)
        fork.lookups = self.lookups
        return fork

    def _reap(self, child: int, afterwards: Callable[[], object]) -> int:
        self._unreaped.append(child)
        status = 0
        # The garbage collector may end a fork while its parent is answering something else.
        with self._lock, suppress(ProgramFault, OSError):
            while self._unreaped and not self._is_asking:
                line = self.exchange(request_of(REAP, self._unreaped.pop(0)))
                status = os.waitstatus_to_exitcode(self._number_in(line))
        afterwards()
        return status


class _Server:
    """A process that has imported no bot. Runs in one program share it, as it is slow to start."""

    def __init__(self, start: Callable[[int, ProcessGroups], Process], setup: _Setup) -> None:
        self.setup, groups = setup, ProcessGroups(None)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = start(theirs.fileno(), groups)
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


def _started(is_trusted: bool, paths: list[str], channel: int, groups: ProcessGroups) -> Process:
    command = [sys.executable, "-c", _BOOT, str(channel), *paths]
    environment = os.environ if is_trusted else None
    return Process.start(command, Path("/"), groups, environment=environment, pass_fds=[channel])


def _forked(serve: Callable[[int], None], channel: int, groups: ProcessGroups) -> Process:
    log, theirs = os.pipe()
    if child := os.fork():
        os.close(theirs)
        os.setpgid(child, child)
        return Process(
            child, log, lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), groups
        )
    try:
        os.chdir("/")
        os.dup2(theirs, 1)
        os.dup2(theirs, 2)
        # Others learn that this process's parent has ended when its pipes close.
        for file in set(map(int, os.listdir("/dev/fd"))) - {0, 1, 2, channel}:
            with suppress(OSError):
                os.close(file)
        serve(channel)
    finally:
        os._exit(1)


def fork_trusted_server(serve: Callable[[int], None]) -> None:
    """Spare the server its imports. This process must have had no job, and so no bot, as yet."""
    _servers[os.getpid(), True] = _Server(partial(_forked, serve), _current_setup())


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
        server = _servers[key] = _Server(partial(_started, is_trusted, setup[0]), setup)
    fork = server.fork.fork(afterwards, groups)
    fork.lookups, fork.load_seconds = [], load_seconds
    fork.ask("catch_up", {**os.environ, "PYTHONBREAKPOINT": "0"} if is_trusted else None)
    return fork
