"""Temporary folders for bots' files, which go with this process however it ends."""

import os
import re
import shutil
import weakref
from collections.abc import Callable
from pathlib import Path

from tournament.processes.process_reaper import FOLDER_PREFIX, ProcessReaper


def _clean_up(owner: int, action: Callable[..., object], *arguments: object) -> None:
    if os.getpid() == owner:  # A fork that exits must leave its parent's files alone.
        action(*arguments)


class _Parent:
    """The folder that holds a process's scratch folders, for as long as it has any."""

    latest: Callable[[], "_Parent | None"] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self.reaper = ProcessReaper()
        weakref.finalize(self, _clean_up, os.getpid(), self.reaper.close)
        _Parent.latest = weakref.ref(self)


class Scratch:
    """A folder that is removed once nothing refers to it. Another process gets only its path."""

    def __init__(self) -> None:
        self._parent = _Parent.latest() or _Parent()
        self.path = self._parent.reaper.new_folder()
        weakref.finalize(self, _clean_up, os.getpid(), shutil.rmtree, self.path, True)

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type[Path], tuple[str]]:
        return Path, (str(self.path),)


def mirror_in(scratch: Path, root: Path) -> Path:
    """Where a Python bot's working copy lies. Its path ends in that of the user's folder."""
    return scratch / root.relative_to(root.anchor)


def in_users_terms(text: str) -> str:
    """The text, with each path in a working copy turned into the path of the user's own file."""
    return re.sub(rf"""/[^\s'"]*?{FOLDER_PREFIX}\w+/\w+(?=/)""", "", text)
