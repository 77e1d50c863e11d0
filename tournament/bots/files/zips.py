"""A zip file as a folder.

An entry names a zip's files by paths that go through it, such as `ann.zip/src/bot.py`. They are
unpacked into a temporary folder, whose path ends in the zip's own, for as long as they are needed.
"""

import io
import os
import re
import shutil
import stat
import time
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from typing import Any
from weakref import WeakValueDictionary
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tournament.bots.files.search import MAX_FILES
from tournament.errors import InputError, quoted
from tournament.processes.scratch import Scratch, mirror_in

MAX_BYTES = 512 << 20  # Unpacked.
MAX_DEPTH = 50  # In folders.
MAX_INDEX_BYTES = 16 << 20  # Of its list of names. That is about 100,000, with those left out.
_LEFT_OUT = {"__MACOSX", ".DS_Store", "__pycache__", ".git", ".venv"}
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800  # A member's flags.

# By each zip's path and version. While one is held, its bot stays the same one from run to run.
_unpacked: WeakValueDictionary[tuple[Path, int, int], Scratch] = WeakValueDictionary()
_held: ContextVar[dict[Path, Scratch]] = ContextVar("held")


class _Refused(Exception):
    """What is wrong with a zip, in words that follow its name."""


class _ZipReader(io.BufferedReader):
    """A file that refuses a long read, since `ZipFile` takes in all of an index at once."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_INDEX_BYTES:
            raise _Refused("lists too many files. Zip only those of the bot")
        return super().read(size)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)


def zip_in(path: Path) -> Path | None:
    """The zip that this path names or goes through."""
    return next(filter(is_zip, [path, *path.parents]), None)


def unpacked_for(root: Path) -> Scratch | None:
    """The temporary folder that holds `root`, if that is from a zip. Hold it to keep the files."""
    holders = (each for each in _unpacked.values() if str(root).startswith(f"{each.path}/"))
    return next(holders, None)


class Unpacked:
    """The files of the zip that an absolute path goes through. With no zip it changes no path."""

    def __init__(self, path: Path) -> None:
        self._zip = zip_in(path)
        if self._zip is not None:
            if unpacked_for(self._zip):
                raise InputError(f"{self._zip} is a zip inside a zip. Unpack the outer one.")
            facts = self._zip.stat()
            version = self._zip, facts.st_size, facts.st_ctime_ns
            self._scratch = _unpacked[version] = _unpacked.get(version) or _unpack(self._zip)
            _held.get({})[self._zip] = self._scratch

    def on_disk(self, path: Path) -> Path:
        if self._zip is None or not path.is_relative_to(self._zip):
            return path
        return mirror_in(self._scratch.path, path)

    def as_named(self, text: str) -> str:
        """The text, with its paths going through the zip again."""
        return text if self._zip is None else text.replace(str(self._scratch.path), "")

    def entry_as_named(self, entry: dict[str, Any]) -> dict[str, Any]:
        if self._zip is None:
            return entry
        return {key: self.as_named(v) if isinstance(v, str) else v for key, v in entry.items()}


@contextmanager
def unpacked(path: Path) -> Iterator[Unpacked]:
    """Meanwhile an InputError names the zip, and not the temporary folder."""
    files = Unpacked(path)
    try:
        yield files
    except InputError as error:
        error.args = (files.as_named(str(error)),)
        raise


@contextmanager
def unpacking_once() -> Iterator[None]:
    """Meanwhile a zip that has been unpacked stays so."""
    token = _held.set({})
    try:
        yield
    finally:
        _held.reset(token)


def _unpack(path: Path) -> Scratch:
    scratch = Scratch()
    try:
        with _ZipReader(io.FileIO(path)) as file, ZipFile(file) as archive:
            for name, member in _members(archive):
                _write(archive, member, mirror_in(scratch.path, path), name)
    except _Refused as refusal:
        raise InputError(f"{path} {refusal}.") from None
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        raise InputError(f"{path} is damaged, cut short or no zip file. Zip it again.") from None
    except OSError as error:
        raise InputError(f"cannot unpack {path}: {error.strerror or error}.") from None
    return scratch


def _name_of(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # Finder and `zip` write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    # A Mac may store an accent apart from its letter, unlike the code that opens the file.
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _members(archive: ZipFile) -> list[tuple[PurePosixPath, ZipInfo]]:
    """The files to unpack, each with its name. All are checked before any is written."""
    named = ((_name_of(member), member) for member in archive.infolist())
    files = [(PurePosixPath(name), member) for name, member in named if not name.endswith("/")]
    for name, _ in files:
        if name.is_absolute() or ".." in name.parts or re.match("[A-Za-z]:/", str(name)):
            raise _Refused(f"holds {quoted(str(name))}, which would lie outside its folder")
        if not name.parts:
            raise _Refused("holds a file with no name")
        if len(name.parts) > MAX_DEPTH:
            raise _Refused(f"has folders nested over {MAX_DEPTH} deep")
    environments = {name.parent for name, _ in files if name.name == "pyvenv.cfg"}
    environments -= {PurePosixPath()}
    files = [
        (name, member)
        for name, member in files
        if _LEFT_OUT.isdisjoint(name.parts) and environments.isdisjoint(name.parents)
    ]
    if not files:
        raise _Refused("holds no files")
    if len(files) > MAX_FILES:
        raise _Refused(f"holds over {MAX_FILES:,} files, the most that a bot may have")
    # `ZipFile` gives no more of a member than its stated size, so a false one gains nothing.
    if sum(member.file_size for _, member in files) > MAX_BYTES:
        raise _Refused(f"unpacks to over {MAX_BYTES >> 20} MiB. Enter it as a folder")
    for name, member in files:
        if member.flag_bits & _ENCRYPTED:
            raise _Refused("is encrypted. Zip it again without a password")
        # Python cannot bound the memory that other methods take.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _Refused("has an unusual compression. Zip it again with the usual one, Deflate")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise _Refused(f"holds the link {quoted(str(name))}. Put the file itself there")
    return files


def _write(archive: ZipFile, member: ZipInfo, home: Path, name: PurePosixPath) -> None:
    target = home / name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)
    except (FileExistsError, NotADirectoryError):
        raise _Refused(f"holds two things at {quoted(str(name))}") from None
    if _is_executable(member, target):
        target.chmod(target.stat().st_mode | 0o111)
    os.utime(target, (time.mktime((*member.date_time, 0, 0, -1)),) * 2)  # Make goes by it.


def _is_executable(member: ZipInfo, file: Path) -> bool:
    """A zip from Windows has no modes, and so a script or a program goes by its first bytes."""
    if mode := member.external_attr >> 16:
        return bool(mode & stat.S_IXUSR)
    with file.open("rb") as content:
        return content.read(4).startswith((b"#!", b"\x7fELF"))
