"""A small process that ends our child processes, and removes their folders, when we end.

It learns of that as its pipe closes, and so does its work after a `kill -9` too. Each line
that it reads is the number of a group to end, or minus that of one to forget, or 0 to finish.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress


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
