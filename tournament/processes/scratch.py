"""Temporary folders for bots' files, which go with this process however it ends."""

import os
import re
import shutil
import weakref
from collections.abc import Callable
from pathlib import Path

from tournament.processes.groups import FOLDER_PREFIX, ProcessGroups


def finalize_here(owner: object, action: Callable[..., object], *arguments: object) -> None:
    """Once `owner` has gone, or at exit; but not in a fork, which must leave its parent's alone."""
    process = os.getpid()
    weakref.finalize(owner, lambda: action(*arguments) if os.getpid() == process else None)


class _Parent:
    """The folder that holds a process's scratch folders, for as long as it has any."""

    latest: Callable[[], "_Parent | None"] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self.groups = ProcessGroups(None)
        finalize_here(self, self.groups.close)
        _Parent.latest = weakref.ref(self)


class Scratch:
    """A folder that is removed once nothing refers to it. Another process gets only its path."""

    def __init__(self) -> None:
        self._parent = _Parent.latest() or _Parent()
        self.path = self._parent.groups.new_folder()
        finalize_here(self, shutil.rmtree, self.path, True)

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
