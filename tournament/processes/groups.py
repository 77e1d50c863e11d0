"""The process groups of our children, which end with us and share our memory limit."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tournament.processes import process_reaper
from tournament.processes.memory import MemoryGuard

FOLDER_PREFIX = "poker-bots-"


class ProcessGroups:
    """Every group that is running, and the folders that they work in. Close it when done."""

    def __init__(self, most_memory: int | None) -> None:
        self.most_memory = most_memory
        self._folder = Path(tempfile.gettempdir(), FOLDER_PREFIX + os.urandom(8).hex()).resolve()
        self._has_folder = False
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", process_reaper.__file__, self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            start_new_session=True,
        )
        self._guard = MemoryGuard(most_memory) if most_memory else None

    def new_folder(self) -> Path:
        if not self._has_folder:
            self._folder.mkdir(0o700)
            self._has_folder = True
        return Path(tempfile.mkdtemp(dir=self._folder))

    def watch(self, group: int) -> None:
        self._tell_reaper(group)
        if self._guard is not None:
            self._guard.watch(group)

    def release(self, group: int) -> bool:
        """Forget a group before its number is used again. True if it was killed for its size."""
        self._tell_reaper(-group)
        return self._guard is not None and self._guard.release(group)

    def _tell_reaper(self, number: int) -> None:
        assert self._reaper.stdin is not None
        with suppress(OSError, ValueError):
            self._reaper.stdin.write(b"%d\n" % number)

    def close(self) -> None:
        if self._guard is not None:
            self._guard.close()
        self._tell_reaper(0)  # A bot's own fork may be holding the pipe open.
        self._reaper.communicate()
