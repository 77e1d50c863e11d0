"""The process groups of our children, which end with us and share our memory limit."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tournament.processes import process_reaper
from tournament.processes.leftovers import PREFIX, hold
from tournament.processes.memory import MemoryGuard

FOLDER_PREFIX = f"{PREFIX}bots-"


class Reaper:
    """Our side of `process_reaper`, and the folder that it will remove. Close it when done."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._mark: BinaryIO | None = None  # For a later run, should the reaper be killed too.
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", process_reaper.__file__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            start_new_session=True,
        )

    def held_folder(self) -> Path:
        """The folder, which is made at the first call."""
        self._mark = self._mark or hold(self._folder)
        return self._folder

    def tell(self, number: int) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % number)

    def close(self) -> None:
        if self._mark is not None:
            self._mark.close()  # On NFS, an open file keeps its folder from being removed.
        self.tell(0)  # A bot's own fork may be holding the pipe open.
        self._process.communicate()


class ProcessGroups:
    """Every group that is running, and the folders that they work in. Close it when done."""

    def __init__(self, most_memory: int | None) -> None:
        self.most_memory = most_memory
        name = FOLDER_PREFIX + os.urandom(8).hex()
        self._reaper = Reaper(Path(tempfile.gettempdir(), name).resolve())
        self._guard = MemoryGuard(most_memory) if most_memory else None

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._reaper.held_folder()))

    def watch(self, group: int) -> None:
        self._reaper.tell(group)
        if self._guard is not None:
            self._guard.watch(group)

    def release(self, group: int) -> bool:
        """Forget a group before its number is used again. True if it was killed for its size."""
        self._reaper.tell(-group)
        return self._guard is not None and self._guard.release(group)

    def close(self) -> None:
        if self._guard is not None:
            self._guard.close()
        self._reaper.close()
