"""Calling functions that run bots' code in a child process, so that no bot can end ours."""

import faulthandler
import mmap
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import psutil

from engine_ext.runners.call_slot import CALL_SLOT_BYTES, CallSlot
from tournament.bots.meter import READING
from tournament.config.schema import MAX_BOTS
from tournament.errors import InputError, RunError
from tournament.processes.faults import exit_words, too_large
from tournament.processes.groups import ProcessGroups
from tournament.processes.memory import private_memory
from tournament.processes.process import POLL_SECONDS, Process
from tournament.worker.heartbeats import Pulse
from tournament.worker.spool import Piece
from tournament.worker.tasks import BotMessage

GRACE_SECONDS = 2.0  # For a late call to end by itself, before its process is ended.
_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve()"


class Link:
    """The pipe and the memory that both processes share. It is each call's first argument."""

    def __init__(self, channel: Connection, file: int) -> None:
        self.channel = channel
        memory = mmap.mmap(file, 0)
        self.call_slot = CallSlot(memory)
        self.readings = np.frombuffer(memory, READING, offset=CALL_SLOT_BYTES)

    def notify(self, message: BotMessage | Piece) -> None:
        self.channel.send(("message", message))


@dataclass
class Death(Exception):
    """The child process has died, or had to be ended."""

    kind: str  # crash, hang or memory; or killed, which may have come from outside.
    cause: str
    last_words: str  # The end of its standard error, with any dump of its stack.
    memory: int  # As last seen.


class SupervisedCalls:
    """Makes calls in one child process, and ends it if it hangs or grows. Close it when done."""

    def __init__(self) -> None:
        ours, theirs = Pipe()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.write(bytes(CALL_SLOT_BYTES + MAX_BOTS * READING.itemsize))
            shared.flush()
            self.link = Link(ours, shared.fileno())
            files = theirs.fileno(), shared.fileno()
            self._groups = ProcessGroups(None)
            self._process = Process.start(
                [sys.executable, "-c", _BOOT, *map(str, files), *map(str, sys.path)],
                Path(),
                self._groups,
                environment={"POLARS_MAX_THREADS": "1", **os.environ},  # A worker has one core.
                stdout=subprocess.DEVNULL,
                pass_fds=files,
            )
        self._process.echoes = False

    def close(self) -> None:
        self._process.end(0)
        self._groups.close()
        self.link.channel.close()

    def call(
        self,
        function: Callable[..., object],
        *arguments: object,
        seconds: Callable[[], float],
        most_memory: int | None = None,
        heartbeats: Pulse | None = None,
    ) -> Iterator[Any]:
        """Gives bots' messages, and last the result. `seconds` says how long a bot's call may take.

        Raises what the function raised, or Death.
        """
        channel, call_slot = self.link.channel, self.link.call_slot
        self._process.last_words = b""
        calls, taken, polled = (-1, False), 0.0, time.monotonic()
        thread_times = None
        with suppress(OSError):  # It died while idle, which is found out below.
            channel.send((function, arguments))
        while True:
            if self._process.is_ready(channel.fileno()):
                try:
                    kind, content = channel.recv()
                except (EOFError, OSError):
                    self._end()
                if kind == "error":
                    raise content
                yield content
                if kind == "result":
                    return
            elif self._process.has_exited():
                self._end()
            now = time.monotonic()
            if now - polled < POLL_SECONDS:
                continue
            # A long gap means that the machine stood still, which is not the bot's doing.
            taken, polled = taken + min(now - polled, 10 * POLL_SECONDS), now
            if (call_slot.calls, call_slot.is_running) != calls:
                calls, taken, thread_times = (call_slot.calls, call_slot.is_running), 0.0, None
            elif taken > seconds() + GRACE_SECONDS:
                if call_slot.is_running or self._is_held_up(thread_times):
                    self._end("hang", f"it could not be interrupted after {seconds():g} s")
                taken, thread_times = 0.0, self._thread_times()
            if heartbeats and (beat := heartbeats.due(call_slot, now)):
                yield beat
            if most_memory and private_memory(self._process.pid) > most_memory:
                self._end("memory", too_large(most_memory))

    def _thread_times(self) -> tuple[float, float] | None:
        """The processor time of the main thread, and of all the others together."""
        try:
            threads = psutil.Process(self._process.pid).threads()
        except psutil.Error:
            return None
        main, *others = (thread.user_time + thread.system_time for thread in threads)
        return main, sum(others)

    def _is_held_up(self, earlier: tuple[float, float] | None) -> bool:
        """Whether, between bots' calls, some thread has kept the interpreter from the main one."""
        now = self._thread_times()
        if earlier is None or now is None:
            return False
        main, others = now[0] - earlier[0], now[1] - earlier[1]
        return others > GRACE_SECONDS / 10 and others > 10 * main

    def _end(self, kind: str = "", cause: str = "") -> NoReturn:
        memory = private_memory(self._process.pid)
        if kind:
            with suppress(OSError):
                os.kill(self._process.pid, signal.SIGABRT)  # It dumps its threads' stacks and dies.
                os.kill(self._process.pid, signal.SIGCONT)
        status = self._process.end(GRACE_SECONDS)
        self.close()
        if not kind:
            kind = "killed" if -status in (signal.SIGKILL, signal.SIGTERM) else "crash"
            cause = exit_words(status)
        raise Death(kind, cause, self._process.last_words.decode(errors="replace"), memory)


def _prepare_to_die() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the driver to act on.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(2, all_threads=True)
    leave, process = os._exit, os.getpid()

    def leave_with_stack(status: int) -> NoReturn:
        if os.getpid() == process:
            faulthandler.dump_traceback(2, all_threads=True)
        leave(status)

    os._exit = leave_with_stack


def serve() -> None:
    """The child's main loop."""
    _prepare_to_die()
    channel, file = map(int, sys.argv[1:3])
    del sys.argv[1:]
    os.set_inheritable(channel, False)
    link = Link(Connection(channel), file)
    os.close(file)
    while True:
        try:
            function, arguments = link.channel.recv()
        except (EOFError, OSError):
            os._exit(0)  # Without waiting for a bot's threads.
        try:
            answer = "result", function(link, *arguments)
        except (InputError, RunError) as error:
            answer = "error", type(error)(str(error))
        except Exception:
            answer = "error", RunError(f"a worker broke.\n{traceback.format_exc()}")
        link.channel.send(answer)
