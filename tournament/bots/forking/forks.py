"""Our side of `fork_server`. We send it pickles, and take back only JSON."""

import os
import pickle
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tournament.bots.files.lookups import Lookup
from tournament.bots.protocols.messages import Message, message_in
from tournament.processes.faults import ProgramFault, Reported
from tournament.processes.groups import ProcessGroups
from tournament.processes.process import Process
from tournament.processes.process_reaper import FOLDER_PREFIX

_BOOT = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__package__}.fork_server import serve; serve()"
)


class Fork:
    """A Python process that does what it is asked, and ends once nothing refers to it."""

    def __init__(self, process: Process, groups: ProcessGroups, load_seconds: float) -> None:
        self.process = process
        self.lookups: list[Lookup] = []  # Of the bot in it. Its own forks add theirs.
        self._groups, self._load_seconds = groups, load_seconds
        self._is_asking = False
        self._unreaped: list[int] = []

    def __del__(self) -> None:
        self.process.end(0)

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
            raise Reported(kind, str(reply.get("message")), str(reply.get("details")))
        return reply

    def _exchange(
        self, request: object, seconds: float | None = None, files: list[int] | None = None
    ) -> Message:
        if self.process.has_ended:
            raise self.process.death()
        content = pickle.dumps(request)
        self._is_asking = True
        try:
            with self.process.turn(seconds or self._load_seconds):
                self.process.send(len(content).to_bytes(8) + content)
                if files:
                    self.process.send_files(files)
                return message_in(self.process.read_line())
        finally:
            self._is_asking = False

    def fork(self, afterwards: Callable[[], object] = lambda: None) -> "Fork":
        """A copy of the process as it is now. `afterwards` is called once that has ended."""
        (ours, theirs), (log, their_log) = socket.socketpair(), os.pipe()
        with ours, theirs, open(their_log, "wb"), open(log, "rb"):
            child = int(self._exchange(("fork", ()), files=[theirs.fileno(), their_log])["child"])
            reap = partial(self._reap, child, afterwards)
            process = Process(child, os.dup(log), reap, self._groups)
            process.connect(ours.fileno(), ours.fileno())
        fork = Fork(process, self._groups, self._load_seconds)
        fork.lookups = self.lookups
        return fork

    def _reap(self, child: int, afterwards: Callable[[], object]) -> int:
        self._unreaped.append(child)
        status = 0
        # The garbage collector may end a fork while its parent is answering something else.
        with suppress(ProgramFault, OSError):
            while self._unreaped and not self._is_asking:
                status = int(self._exchange(("reap", (self._unreaped.pop(0),)))["status"])
        afterwards()
        return status


class Forks:
    """Makes Python processes that have imported no bot, far faster than starting each would."""

    def __init__(self, groups: ProcessGroups, load_seconds: float) -> None:
        self._groups, self._load_seconds = groups, load_seconds
        self._servers: dict[bool, Fork] = {}

    def new(self, is_trusted: bool, afterwards: Callable[[], object] = lambda: None) -> Fork:
        """Only one that is trusted gets the whole environment, which may hold the seed."""
        if is_trusted not in self._servers or self._servers[is_trusted].process.has_ended:
            self._servers[is_trusted] = self._start(is_trusted)
        return self._servers[is_trusted].fork(afterwards)

    def _start(self, is_trusted: bool) -> Fork:
        paths = [os.path.abspath(path) for path in sys.path if path]
        paths = [path for path in paths if FOLDER_PREFIX not in path]  # A bot put these there.
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = Process.start(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *paths],
                Path("/"),
                self._groups,
                environment={**os.environ, "PYTHONBREAKPOINT": "0"} if is_trusted else None,
                pass_fds=[theirs.fileno()],
            )
            process.connect(ours.fileno(), ours.fileno())
        return Fork(process, self._groups, self._load_seconds)

    def close(self) -> None:
        for server in self._servers.values():
            server.process.end(0)
