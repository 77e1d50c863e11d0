"""One life of a program: lines to and from it, on the clock, and its end."""

import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from engine_ext.bindings.values import OutOfTime
from tournament.bots.faults import ProgramFault, exit_words, too_large
from tournament.errors import quoted
from tournament.processes.groups import ProcessGroups

MAX_LINE = 1 << 16
GRACE_SECONDS = 0.25  # To end by itself, once its input has closed.
_LAST_WORDS = 2000
_POLL_SECONDS = 0.05
# Anything else might hold the run's seed, as a makefile's or a job's arguments do.
_PASSED_ON = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH"),
    *("PYTHONPATH", "VIRTUAL_ENV", "JAVA_HOME", "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS"),
    *("DOCKER_HOST", "XDG_RUNTIME_DIR"),
)


def nonsense(problem: str, line: bytes) -> ProgramFault:
    return ProgramFault("nonsense", f"{problem}: {quoted(line[:200].decode(errors='replace'))}")


def _why_not(program: str, folder: Path, error: OSError) -> str:
    advice = ""
    if "/" in program and os.path.isfile(folder / program):
        advice = ". Check its #! line, and that its lines do not end in CRLF"
        if isinstance(error, PermissionError):
            advice = f". Make it executable: chmod +x {program}"
    elif " " in program:
        advice = ". Put commas between the arguments"
    return f"cannot run {program}: {error.strerror}{advice}"


class Process:
    """`log` is the pipe of what it prints. `reap` waits for it once it has been killed."""

    def __init__(
        self, group: int, log: int, reap: Callable[[], int], groups: ProcessGroups
    ) -> None:
        groups.watch(group)
        self._group, self._reap, self._groups = group, reap, groups
        self._was_too_large = False
        self._reader = self._writer = -1
        self._log, self._heard, self._last_words = log, b"", b""
        self._status: int | None = None
        self._deadline = 0.0
        os.set_blocking(log, False)

    @classmethod
    def start(
        cls,
        command: Sequence[str],
        folder: Path,
        groups: ProcessGroups,
        talks: bool = False,
        environment: Mapping[str, str] | None = None,
        **more: Any,
    ) -> Self:
        """One that `talks` does so on its standard input and output."""
        log, theirs = os.pipe()
        if environment is None:
            environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        try:
            child = subprocess.Popen(
                command,
                cwd=folder,
                env={"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", **environment},
                stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
                stdout=subprocess.PIPE if talks else theirs,
                stderr=theirs,
                start_new_session=True,
                **more,
            )
        except OSError as error:
            os.close(log)
            raise ProgramFault("crash", _why_not(command[0], folder, error)) from None
        finally:
            os.close(theirs)
        process = cls(child.pid, log, child.wait, groups)
        if child.stdin and child.stdout:
            with child.stdin, child.stdout:
                process.connect(child.stdout.fileno(), child.stdin.fileno())
        return process

    def connect(self, reader: int, writer: int) -> None:
        """It keeps copies of both."""
        self._reader = os.dup(reader)
        self._writer = self._reader if writer == reader else os.dup(writer)
        os.set_blocking(self._writer, False)

    @property
    def has_ended(self) -> bool:
        return self._status is not None

    @contextmanager
    def turn(self, seconds: float) -> Iterator[None]:
        """Whatever goes wrong in an exchange ends the process."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        except BaseException:
            self.end(0)
            raise

    def send(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(self._writer, data) :]
            except BlockingIOError:
                self.wait_for(self._writer, select.POLLOUT)
            except OSError:
                raise self.death() from None

    def send_files(self, files: list[int]) -> None:
        """To one that is connected by a Unix socket."""
        try:
            with socket.socket(fileno=os.dup(self._writer)) as channel:
                socket.send_fds(channel, [b"."], files)
        except (BrokenPipeError, ConnectionError):
            raise self.death() from None

    def read_line(self) -> bytes:
        while b"\n" not in self._heard:
            if len(self._heard) > MAX_LINE:
                raise nonsense(f"it sent a line of over {MAX_LINE:,} bytes", self._heard)
            self.wait_for(self._reader)
            try:
                heard = os.read(self._reader, MAX_LINE)
            except OSError:
                heard = b""
            if not heard:
                raise self.death()
            self._heard += heard
        line, _, self._heard = self._heard.partition(b"\n")
        return line.rstrip(b"\r")

    def check_silent(self) -> None:
        if self._heard.strip():
            raise nonsense("it sent more than it was asked for", self._heard)

    def wait_for(self, file: int, event: int = select.POLLIN) -> None:
        while True:
            poll = select.poll()
            poll.register(file, event)
            if self._log >= 0:
                poll.register(self._log, select.POLLIN)
            ready = dict(poll.poll(_POLL_SECONDS * 1000))
            if self._log in ready:
                self._listen()
            if file in ready:
                return
            # A script may exit well, having started the real program, which still has the log.
            if self._has_exited(unless_well=self._log >= 0):
                raise self.death()
            if time.monotonic() > self._deadline:
                raise OutOfTime

    def finish(self) -> None:
        """Wait for one that has a job to do. Raises ProgramFault if it fails."""
        while not self._has_exited():
            self._pause(_POLL_SECONDS)
            if time.monotonic() > self._deadline:
                raise OutOfTime
        if self.end(0):
            raise self.death()

    def _has_exited(self, unless_well: bool = False) -> bool:
        with suppress(ChildProcessError):
            end = os.waitid(os.P_PID, self._group, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return end is not None and not (unless_well and end.si_status == 0)
        return self._log < 0  # It is not our own child.

    def _listen(self) -> bool:
        try:
            heard = os.read(self._log, MAX_LINE)
        except BlockingIOError:
            return False
        if not heard:
            os.close(self._log)
            self._log = -1
        self._last_words = (self._last_words + heard)[-_LAST_WORDS:]
        sys.stderr.write(heard.decode(errors="replace"))  # Which the bot's log catches.
        return bool(heard)

    def _pause(self, seconds: float) -> None:
        if self._log < 0:
            time.sleep(0.0002)
            return
        poll = select.poll()
        poll.register(self._log, select.POLLIN)
        if poll.poll(seconds * 1000):
            self._listen()

    def death(self) -> ProgramFault:
        status = self.end(GRACE_SECONDS)
        if self._was_too_large:
            return ProgramFault("memory", too_large(self._groups.most_memory or 0))
        cause = exit_words(status)
        if status == -signal.SIGKILL:
            cause = "it closed its end of the conversation, or was killed"
        said = self._last_words.decode(errors="replace").strip().splitlines()[-8:]
        return ProgramFault("crash", cause, "\n".join([cause + ":" * bool(said), *said]))

    def end(self, grace: float) -> int:
        """With its whole process group. Gives its exit status."""
        if self._status is not None:
            return self._status
        self._status, deadline = 0, time.monotonic() + grace
        try:
            for file in {self._reader, self._writer} - {-1}:
                os.close(file)
            self._reader = self._writer = -1
            while time.monotonic() < deadline and not self._has_exited():
                self._pause(0.002)
        finally:
            with suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)
            self._was_too_large = self._groups.release(self._group)
            self._status = self._reap()
            if self._log >= 0:
                self._listen()
            if self._log >= 0:
                os.close(self._log)
                self._log = -1
        return self._status
