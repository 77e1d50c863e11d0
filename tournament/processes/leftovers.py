"""Marking temporary folders as in use, so that those of killed runs can be removed.

A process that uses a folder holds a lock on a file in it. The system lets go of that lock however
the process ends.
"""

import errno
import fcntl
import os
import shutil
import socket
import stat
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

PREFIX = "poker-"  # Of every such folder's name.
SHORT_TEMP_DIR = "/tmp"  # For when TMPDIR is too long for the paths of sockets.


def _mark() -> str:
    """The file's name. Machines may share a disk, and yet not see each other's locks."""
    return f".in-use-on-{socket.gethostname()}"


def hold(folder: Path) -> BinaryIO:
    """Make the folder if need be. It is in use until every file given for it has been closed."""
    while True:
        folder.mkdir(0o700, exist_ok=True)
        facts = folder.lstat()
        if not stat.S_ISDIR(facts.st_mode) or facts.st_uid != os.geteuid():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(folder))
        with suppress(FileNotFoundError):  # Another run has just removed it.
            mark = (folder / _mark()).open("ab+")
            with suppress(OSError):  # Where there are no locks, no folder is ever removed.
                fcntl.flock(mark, fcntl.LOCK_SH)
            if os.fstat(mark.fileno()).st_nlink:
                return mark
            mark.close()


def clear_leftovers(*more: Path) -> None:
    """Remove this user's marked folders that are not in use, from the temporary folder and more."""
    for parent in {Path(tempfile.gettempdir()), Path(SHORT_TEMP_DIR), *more}:
        with suppress(OSError):
            for name in os.listdir(parent):
                if name.startswith(PREFIX):
                    with suppress(OSError):
                        _remove_if_unused(parent / name)


def _remove_if_unused(path: Path) -> None:
    """Raises OSError if it is a link, has no mark or is in use."""
    with ExitStack() as files:
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        files.callback(os.close, folder)
        if os.fstat(folder).st_uid != os.geteuid():
            return
        mark = os.open(_mark(), os.O_RDWR | os.O_NOFOLLOW, dir_fd=folder)
        files.callback(os.close, mark)
        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.fstat(mark).st_nlink:  # Another run was first, and the folder may be in use anew.
            return
        for name in set(os.listdir(folder)) - {_mark()}:
            if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
                shutil.rmtree(name, ignore_errors=True, dir_fd=folder)
            else:
                os.unlink(name, dir_fd=folder)
        os.unlink(_mark(), dir_fd=folder)  # Last, so that a removal that is cut short can go on.
        path.rmdir()
