"""Follows the paths that Python bots use, so that no file is missing from a copy unnoticed.

Python's audit events tell of opening and listing. They do not tell of `os.stat`, by which a bot
asks whether a file exists, so that is wrapped while bots run.
"""

import builtins
import glob
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from importlib import invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from importlib.util import spec_from_file_location
from pathlib import Path
from types import FrameType
from typing import Any

from engine_ext.runners.event_filter import listen_to
from tournament.bots.files.working_copy import WorkingCopy

# By the name of the bot's package.
COPIES: dict[str, WorkingCopy] = {}

_ASKING = ("stat", "lstat", "access")
_LISTING = ("os.listdir", "os.scandir")
_GLOBBING = ("glob.glob/2", "pathlib.Path.glob", "pathlib.Path.rglob")
_CHANGING = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "subprocess.Popen")
_TEMPORARY = ("tempfile.mkstemp", "tempfile.mkdtemp")
_FLAGS = {"sqlite3.connect": os.O_RDWR, "ctypes.dlopen": os.O_RDONLY}  # How each opens its file.
_EVENTS = {"open", "os.chdir", *_FLAGS, *_LISTING, *_GLOBBING, *_CHANGING, *_TEMPORARY}
_own_work = threading.local()  # Set while we ourselves use files.
_is_on = False


def _calling_bot() -> tuple[WorkingCopy | None, bool]:
    """The copy of the bot whose code is running, and whether no library stands between."""
    frame: FrameType | None = sys._getframe()
    is_direct = True
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in COPIES:
            return COPIES[package], is_direct
        if package in ("linecache", "inspect"):  # They search for the source of a traceback.
            break
        if frame.f_code.co_name in ("rmtree", "_fwalk"):  # Their names are relative to a handle.
            break
        is_direct &= package in sys.stdlib_module_names or package == "tournament"
        frame = frame.f_back
    return None, False


def _follow(note: Callable[..., None], path: object, *arguments: Any) -> None:
    if not _is_on or getattr(_own_work, "is_set", False):
        return
    _own_work.is_set = True
    try:
        copy, is_direct = _calling_bot()
        if copy is not None:
            copy.enter()  # Bots share one working folder, and each has its own relative paths.
        elif threading.current_thread() is not threading.main_thread():
            # A pool's thread may run nothing but a library's function.
            copy = next((each for each in COPIES.values() if each.holds(_text(path))), None)
        if copy is not None:
            note(copy, is_direct, _text(path), *arguments)
    finally:
        _own_work.is_set = False


def _text(path: object) -> str:
    """Empty for an open file's number, and for what is no path at all."""
    text = os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
    return "" if "\0" in text else text


def _note_asking(copy: WorkingCopy, is_direct: bool, path: str) -> None:
    if path and not os.path.lexists(path):
        copy.look_for(path, "", is_direct)


def _note_event(
    copy: WorkingCopy, is_direct: bool, path: str, event: str, arguments: Any, caller: FrameType
) -> None:
    is_search = str(caller.f_globals.get("__name__")).startswith(("importlib", "_frozen", "glob"))
    if event in _GLOBBING:
        _note_glob(copy, is_direct, event, arguments)
    elif event in _LISTING:
        # An import or a glob lists a folder for a few of its files, and is followed by itself.
        if not (is_search or caller.f_code.co_name == "_scandir" or isinstance(arguments[0], int)):
            copy.look_for(path or ".", "*", is_direct)
    elif not path:
        return
    elif event in _TEMPORARY:
        copy.temporary.add(path)
    elif event == "os.mkdir":
        copy.forget_lookup(path)
    elif event == "os.chdir":
        _note_asking(copy, is_direct, path)
        copy.move_to(path)
    elif event not in _CHANGING:
        flags = arguments[2] if event == "open" else _FLAGS[event]
        # A library that opens a file was told to, whereas it may ask after any path.
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            _note_asking(copy, True, path)
            if not is_search and not flags & os.O_RDWR:
                copy.note_reading(path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            copy.prepare_to_write(path)


def _note_glob(copy: WorkingCopy, is_direct: bool, event: str, arguments: tuple[Any, ...]) -> None:
    if event != "glob.glob/2":
        depth = "**/" if event.endswith("rglob") else ""
        copy.look_for(_text(arguments[0]), depth + _text(arguments[1]), is_direct)
        return
    folder, pattern = os.path.join(_text(arguments[2]), _text(arguments[0])), ""
    while glob.has_magic(folder):
        folder, last = os.path.split(folder)
        pattern = os.path.join(last, pattern).rstrip("/")
    copy.look_for(folder or ".", pattern, is_direct)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    _follow(_note_event, arguments[0], event, arguments, sys._getframe(1))


def _wrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def asking(path: Any, *more: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            _follow(_note_asking, path)
        return function(path, *more, **options)

    return asking


class _FirstFinder(MetaPathFinder):
    """Finds in a bot's copy a module that it imports by a name which its text does not show."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        copy, is_direct = _calling_bot()
        if path or copy is None or not is_direct or not copy.may_hold_module(fullname):
            return None
        files = [str(copy.folder / (fullname + suffix)) for suffix in (".py", "/__init__.py")]
        for file in files:
            _follow(_note_asking, file)
        found = next(filter(os.path.isfile, files), None)
        return None if found is None else spec_from_file_location(fullname, found)


class _LastFinder(MetaPathFinder):
    """Asked for a module that no other finder has, in case a bot put its folder on `sys.path`."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        stem = fullname.rpartition(".")[2]
        folders = [
            folder
            for folder in map(str, path or sys.path)
            if any(copy.holds(folder) for copy in COPIES.values())
        ]
        if not folders:
            return None
        for folder in folders:
            for suffix in ("", *all_suffixes(), "/__init__.py"):
                _follow(_note_asking, os.path.join(folder, stem + suffix))
        invalidate_caches()
        return PathFinder.find_spec(fullname, folders)


@cache
def _install() -> dict[str, Callable[..., Any]]:
    """Add the finders, once. Gives the wrapped functions of `os`."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _FirstFinder())
    sys.meta_path.append(_LastFinder())
    wrapped = {name: _wrapped(getattr(os, name)) for name in _ASKING}
    for name, function in wrapped.items():  # Libraries look in these for what it can do.
        for able in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks:
            if getattr(os, name) in able:
                able.add(function)
    return wrapped


@contextmanager
def tracking_files() -> Iterator[None]:
    """Run bots' code in this. Afterwards the calling program has its working folder back."""
    global _is_on
    plain, folder, was_on = {name: getattr(os, name) for name in _ASKING}, os.getcwd(), _is_on
    relative = {os.path.abspath(path): path for path in sys.path if not os.path.isabs(path)}
    relative = {whole: path for whole, path in relative.items() if whole not in sys.path}
    sys.path[:] = map(os.path.abspath, sys.path)
    vars(os).update(_install())
    _is_on = True
    listen_to(_EVENTS, _on_event)
    try:
        yield
    finally:
        _is_on = was_on
        listen_to(_EVENTS if was_on else (), _on_event)
        vars(os).update(plain)
        sys.path[:] = [relative.get(path, path) for path in sys.path]
        WorkingCopy.current = None
        os.chdir(folder)


@contextmanager
def untracked() -> Iterator[None]:
    """For our own use of files, where it would be slow to ask of each which bot is running."""
    was_set, _own_work.is_set = getattr(_own_work, "is_set", False), True
    try:
        yield
    finally:
        _own_work.is_set = was_set


@contextmanager
def sparing_files_outside(folder: os.PathLike[str]) -> Iterator[None]:
    """A second import of a bot must not empty the log that the first has opened, or add to it."""
    plain, is_on = io.open, True

    def sparing(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        path = os.path.abspath(_text(file))
        is_spared = is_on and not Path(path).is_relative_to(folder) and os.path.isfile(path)
        if is_spared and set(mode) & set("wa") and "+" not in mode:
            file = os.devnull
        return plain(file, mode, *more, **options)

    vars(builtins)["open"] = vars(io)["open"] = sparing
    try:
        yield
    finally:
        vars(builtins)["open"] = vars(io)["open"] = plain
        is_on = False  # The bot's modules keep the function.
