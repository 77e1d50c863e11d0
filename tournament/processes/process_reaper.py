"""A small process that ends our child processes, and removes their folders, when we end.

It learns of that as its pipe closes, and so does its work after a `kill -9` too.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER_PREFIX = "poker-bots-"


class ProcessReaper:
    """Starts that process, and tells it which process groups to end. Close it when done."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir(), FOLDER_PREFIX + os.urandom(8).hex()).resolve()
        self._has_folder = False
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            start_new_session=True,
        )

    def new_folder(self) -> Path:
        if not self._has_folder:
            self._folder.mkdir(0o700)
            self._has_folder = True
        return Path(tempfile.mkdtemp(dir=self._folder))

    def watch(self, group: int) -> None:
        self._tell(group)

    def release(self, group: int) -> None:
        self._tell(-group)

    def _tell(self, number: int) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % number)

    def close(self) -> None:
        self._tell(0)  # A bot's own fork may be holding the pipe open.
        self._process.communicate()


def _run(folder: str) -> None:
    groups: set[int] = set()
    for number in map(int, sys.stdin):
        if not number:
            break
        groups = groups | {number} if number > 0 else groups - {-number}
    for group in groups:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _run(sys.argv[1])
