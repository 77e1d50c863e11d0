"""A process of its own for bots' code, so that nothing a bot does can end ours."""

import ctypes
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
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn

import numpy as np
import psutil

from engine_ext.runners.call_slot import CALL_SLOT_BYTES, CallSlot
from tournament.bots.entries import MAX_BOTS
from tournament.bots.faults import exit_words, too_large
from tournament.bots.meter import READING, private_memory
from tournament.errors import InputError, RunError
from tournament.worker.spool import Piece
from tournament.worker.tasks import BotMessage

GRACE_SECONDS = 2.0  # For a late call to end by itself, before its process is ended.
_POLL_SECONDS = 0.05
_LAST_WORDS = 1 << 16
_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve()"
_PR_SET_PDEATHSIG = 1


class Link:
    """What both processes hold. In the child, functions that are called get it first."""

    def __init__(self, channel: Connection, file: int) -> None:
        self.channel = channel
        memory = mmap.mmap(file, 0)
        self.call_slot = CallSlot(memory)
        self.readings = np.frombuffer(memory, READING, offset=CALL_SLOT_BYTES)

    def notify(self, message: BotMessage | Piece) -> None:
        self.channel.send(("message", message))


@dataclass
class Death(Exception):
    kind: str  # crash, hang or memory; or killed, which may have come from outside.
    cause: str
    last_words: str  # The end of its standard error, with any dump of its stack.
    memory: int  # As last seen.


class Child:
    def __init__(self) -> None:
        ours, theirs = Pipe()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.write(bytes(CALL_SLOT_BYTES + MAX_BOTS * READING.itemsize))
            shared.flush()
            self.link = Link(ours, shared.fileno())
            files = theirs.fileno(), shared.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, *map(str, files), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=files,
                # A worker has one core, and a set of cards must have one order on them all.
                env={"POLARS_MAX_THREADS": "1", "PYTHONHASHSEED": "0", **os.environ},
            )
        assert self._process.stderr is not None
        self._stderr = self._process.stderr
        os.set_blocking(self._stderr.fileno(), False)
        self._last_words = b""

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._stderr.close()
        self.link.channel.close()

    def call(
        self,
        function: Callable[..., object],
        *arguments: object,
        seconds: Callable[[], float],
        most_memory: int | None = None,
    ) -> Iterator[Any]:
        """Gives bots' messages, and last the result. `seconds` says how long a bot's call may take.

        Raises what the function raised, or Death.
        """
        channel, call_slot = self.link.channel, self.link.call_slot
        self._last_words = b""
        calls, taken, polled = (-1, False), 0.0, time.monotonic()
        thread_times = None
        with suppress(OSError):  # It died while idle, which is found out below.
            channel.send((function, arguments))
        while True:
            ready = wait([channel, self._stderr.fileno()], _POLL_SECONDS)
            if channel in ready:
                try:
                    kind, content = channel.recv()
                except (EOFError, OSError):
                    self._end()
                if kind == "error":
                    raise content
                yield content
                if kind == "result":
                    return
            elif self._process.poll() is not None:
                self._end()
            self._listen()
            now = time.monotonic()
            if now - polled < _POLL_SECONDS:
                continue
            # A long gap means that the machine stood still, which is not the bot's doing.
            taken, polled = taken + min(now - polled, 10 * _POLL_SECONDS), now
            if (call_slot.calls, call_slot.is_running) != calls:
                calls, taken, thread_times = (call_slot.calls, call_slot.is_running), 0.0, None
            elif taken > seconds() + GRACE_SECONDS:
                if call_slot.is_running or self._is_held_up(thread_times):
                    self._end("hang", f"it could not be interrupted after {seconds():g} s")
                taken, thread_times = 0.0, self._thread_times()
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

    def _listen(self) -> bool:
        try:
            heard = os.read(self._stderr.fileno(), _LAST_WORDS)
        except BlockingIOError:
            return False
        self._last_words = (self._last_words + heard)[-_LAST_WORDS:]
        return bool(heard)

    def _end(self, kind: str = "", cause: str = "") -> NoReturn:
        memory = private_memory(self._process.pid)
        if kind:
            self._process.send_signal(signal.SIGABRT)  # It dumps its threads' stacks as it dies.
            self._process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and (self._listen() or self._process.poll() is None):
            time.sleep(0.002)
        self._listen()
        self.close()
        status = self._process.returncode
        if not kind:
            kind = "killed" if -status in (signal.SIGKILL, signal.SIGTERM) else "crash"
            cause = exit_words(status)
        raise Death(kind, cause, self._last_words.decode(errors="replace"), memory)


def _prepare_to_die() -> None:
    if sys.platform == "linux":  # Even in the middle of a C call, if the parent does.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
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
