"""A child process: starting it, exchanging lines with it on the clock, and ending it."""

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

import psutil

from engine_ext.bindings.values import OutOfTime
from engine_ext.runners.exchange import Channel
from tournament.errors import quoted
from tournament.processes.faults import ProgramFault, exit_words, last_lines, too_large
from tournament.processes.groups import ProcessGroups

MAX_LINE = 1 << 16
GRACE_SECONDS = 0.25  # To end by itself, once its input has closed.
_KEPT_OUTPUT = 1 << 16  # Bytes, from the end of what it prints.
_MOST_EARLY = 1 << 23  # Bytes of its answer, while the question is still being sent.
POLL_SECONDS = 0.05
_POLL_MILLISECONDS = round(POLL_SECONDS * 1000)
# Those by which Ray or SLURM gives a process its GPUs or the like, and those that say how to count.
_DEVICE_VARIABLES = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES"),
    *("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"),
    *("HSA_OVERRIDE_GFX_VERSION", "ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY"),
    *("ONEAPI_DEVICE_SELECTOR", "HABANA_VISIBLE_MODULES", "NEURON_RT_VISIBLE_CORES"),
    *("ASCEND_RT_VISIBLE_DEVICES", "CN_VISIBLE_DEVICES", "FURIOSA_DEVICES", "RBLN_DEVICES"),
    *("QBRUNTIME_VISIBLE_DEVICES", "TT_VISIBLE_DEVICES", "TPU_VISIBLE_CHIPS"),
    *("TPU_VISIBLE_DEVICES", "TPU_CHIPS_PER_HOST_BOUNDS", "TPU_HOST_BOUNDS"),
)
# Anything else might hold the run's seed, as a makefile's or a job's arguments do.
_PASSED_ON = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH"),
    *("PYTHONPATH", "VIRTUAL_ENV", "JAVA_HOME", "OMP_NUM_THREADS", "DOCKER_HOST"),
    *("XDG_RUNTIME_DIR", *_DEVICE_VARIABLES),
)
_FOR_BOTS = "TOURNAMENT_BOT_"  # So a service's key can reach a bot without being in its config.


def is_passed_on(variable: str) -> bool:
    """Whether a program or an isolated bot gets this variable of the environment."""
    return variable in _PASSED_ON or variable.startswith(_FOR_BOTS)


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


class Process(Channel):
    """A child process that leads a process group. Whatever it starts is ended along with it.

    `log` is the pipe of what it prints. `reap` waits for it once it has been killed, and gives its
    exit status. `poll` gives that status if there is one yet, and is None for another's child.
    """

    def __init__(
        self,
        pid: int,
        log: int,
        reap: Callable[[], int],
        groups: ProcessGroups,
        poll: Callable[[], int | None] | None = None,
    ) -> None:
        groups.watch(pid)
        self.pid, self._reap, self._poll, self._groups = pid, reap, poll, groups
        self.last_words = b""
        self.echoes = True  # What it prints goes on to our standard error, and so to a bot's log.
        self._is_reaped = self._is_released = self._was_too_large = False
        self._reader = self._writer = -1
        self._log, self._heard = log, b""
        self._status: int | None = None
        self._deadline = 0.0
        self._awaited = select.poll()  # The reader and the log.
        self._has_answered: list[tuple[int, int]] = []  # What that gives if it has printed nothing.
        self._awaited.register(log, select.POLLIN)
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
        """One that `talks` does so on its standard input and output. `more` is for Popen."""
        log, theirs = os.pipe()
        if environment is None:
            environment = {name: os.environ[name] for name in filter(is_passed_on, os.environ)}
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
        if talks:
            streams |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        try:
            child = subprocess.Popen(
                command,
                cwd=folder,
                env={"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", **environment},
                start_new_session=True,
                **streams | more,
            )
        except OSError as error:
            os.close(log)
            raise ProgramFault("crash", _why_not(command[0], folder, error)) from None
        finally:
            os.close(theirs)
        process = cls(child.pid, log, child.wait, groups, child.poll)
        if child.stdin and child.stdout:
            with child.stdin, child.stdout:
                process.connect(child.stdout.fileno(), child.stdin.fileno())
        return process

    def connect(self, reader: int, writer: int) -> None:
        """Talk to it through copies of these two file descriptors."""
        self._reader = os.dup(reader)
        self._writer = self._reader if writer == reader else os.dup(writer)
        os.set_blocking(self._writer, False)
        self._awaited.register(self._reader, select.POLLIN)
        self._has_answered = [(self._reader, select.POLLIN)]

    def accept(self, server: socket.socket) -> None:
        """Wait for it to connect to this TCP server, and then talk to it there."""
        self.wait_for(server.fileno())
        with server.accept()[0] as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.connect(link.fileno(), link.fileno())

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

    def _finish_turn(self, unsent: bytes, longest: int | None) -> bytes:
        """The rest of `ask`."""
        try:
            self.send(unsent)
            return self.read_line(longest or MAX_LINE)
        except BaseException:
            self.end(0)
            raise

    def tell(self, data: bytes, seconds: float) -> None:
        """A whole turn, in which it is not to answer."""
        self._deadline = time.monotonic() + seconds
        try:
            self.send(data)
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

    def send_files(self, data: bytes, files: list[int]) -> None:
        """Pass it file descriptors with a few bytes. It must be connected by a Unix socket."""
        try:
            with socket.socket(fileno=os.dup(self._writer)) as channel:
                socket.send_fds(channel, [data], files)
        except (BrokenPipeError, ConnectionError):
            raise self.death() from None

    def read_line(self, longest: int = MAX_LINE) -> bytes:
        line, ending, rest = (self._heard or self._read()).partition(b"\n")
        if not ending:
            whole = bytearray(line)
            while not ending:
                if len(whole) > longest:
                    raise nonsense(f"it sent a line of over {longest:,} bytes", bytes(whole))
                line, ending, rest = self._read().partition(b"\n")
                whole += line
            line = bytes(whole)
        self._heard = rest
        return line.rstrip(b"\r")

    def _read(self) -> bytes:
        if self._awaited.poll(_POLL_MILLISECONDS) != self._has_answered:
            self.wait_for(self._reader)
        try:
            heard = os.read(self._reader, MAX_LINE)
        except OSError:
            heard = b""
        if not heard:
            raise self.death()
        return heard

    def check_silent(self) -> None:
        if not self.is_silent:
            raise nonsense("it sent more than it was asked for", self._heard)

    def is_ready(self, file: int, event: int = select.POLLIN) -> bool:
        """Wait a moment for the file, and meanwhile take in what the process prints."""
        poll = select.poll()
        poll.register(file, event)
        if self._log >= 0:
            poll.register(self._log, select.POLLIN)
        # One that answers as it reads would otherwise wait for us, while we wait to write.
        takes_early = event == select.POLLOUT and file != self._reader
        if takes_early and len(self._heard) < _MOST_EARLY:
            poll.register(self._reader, select.POLLIN)
        ready = dict(poll.poll(_POLL_MILLISECONDS))
        if self._log in ready:
            self._listen()
        if takes_early and self._reader in ready:
            self._heard += self._read()
        return file in ready

    def wait_for(self, file: int, event: int = select.POLLIN) -> None:
        while not self.is_ready(file, event):
            # A script may exit well, having started the real program, which still has the log.
            if self.has_exited(unless_well=self._log >= 0):
                raise self.death()
            if time.monotonic() > self._deadline:
                raise OutOfTime

    def finish(self) -> None:
        """Wait for one that has a job to do. Raises ProgramFault if it fails."""
        while not self.has_exited():
            self._pause(POLL_SECONDS)
            if time.monotonic() > self._deadline:
                raise OutOfTime
        if self.end(0):
            raise self.death()

    def has_exited(self, unless_well: bool = False) -> bool:
        if self._poll is None:
            return self._log < 0
        if (status := self._poll()) is None:
            return False
        # To learn the status we have reaped it, since `os.waitid` is missing from some systems.
        # Its number stays out of use only for as long as its group has a member.
        self._is_reaped = True
        if not self._signal_group(0):
            self._release()
        return not (unless_well and status == 0)

    def _signal_group(self, number: int) -> bool:
        """False if the group is no more. A new process with its leader's number proves that too."""
        if self._is_released or (self._is_reaped and psutil.pid_exists(self.pid)):
            return False
        with suppress(OSError):
            os.killpg(self.pid, number)
            return True
        return False

    def _release(self) -> None:
        if not self._is_released:
            self._is_released, self._was_too_large = True, self._groups.release(self.pid)

    def _listen(self) -> None:
        try:
            heard = os.read(self._log, MAX_LINE)
        except BlockingIOError:
            return
        if not heard:
            self._awaited.unregister(self._log)
            os.close(self._log)
            self._log = -1
        self.last_words = (self.last_words + heard)[-_KEPT_OUTPUT:]
        if self.echoes:
            sys.stderr.write(heard.decode(errors="replace"))

    def _pause(self, seconds: float) -> None:
        if self._log < 0:
            time.sleep(0.0002)
            return
        poll = select.poll()
        poll.register(self._log, select.POLLIN)
        if poll.poll(seconds * 1000):
            self._listen()

    def death(self) -> ProgramFault:
        """End one that has stopped answering, and say why it has."""
        status = self.end(GRACE_SECONDS)
        if self._was_too_large:
            return ProgramFault("memory", too_large(self._groups.most_memory or 0))
        cause = exit_words(status)
        if status == -signal.SIGKILL:
            cause = "it closed its end of the conversation, or was killed"
        said = last_lines(self.last_words.decode(errors="replace"), 8)
        return ProgramFault("crash", cause, "\n".join([f"{cause}:", *said]) if said else cause)

    def end(self, grace: float) -> int:
        """Give it `grace` seconds to exit, then kill its whole group. Gives its exit status."""
        if self._status is not None:
            return self._status
        self._status, deadline = 0, time.monotonic() + grace
        try:
            for file in {self._reader, self._writer} - {-1}:
                os.close(file)
            if self._reader >= 0:
                self._awaited.unregister(self._reader)
            self._reader = self._writer = -1
            while time.monotonic() < deadline and not self.has_exited():
                self._pause(0.002)
        finally:
            self._signal_group(signal.SIGKILL)
            self._release()
            self._status = self._reap()
            if self._log >= 0:
                self._listen()
            if self._log >= 0:
                os.close(self._log)
                self._log = -1
        return self._status
