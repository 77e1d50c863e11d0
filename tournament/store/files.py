"""Whole files, written so that a crash never leaves half of one."""

import errno
import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from tournament.errors import InputError, RunError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SEAL = "checksum"  # The key under which a sealed JSON file has the checksum of its other keys.


def failure_words(error: OSError, place: object) -> str:
    """What went wrong, and where. `place` is for an error that names no file, as writes do not."""
    if error.errno in _NO_ROOM:
        return f"cannot write {error.filename2 or error.filename or place}: {error.strerror}"
    return f"{error.filename or place}: {error.strerror or error}"


@contextmanager
def all_or_nothing(folder: Path) -> Iterator[None]:
    """Guard the filling of a new or empty folder. A failure empties it, so a retry can use it.

    Raises InputError if another process has filled it meanwhile, and RunError if a write fails.
    """
    if folder.is_dir() and any(path.name != ".lock" for path in folder.iterdir()):
        raise InputError(f"out: another run has just taken {folder}. Pick a new folder.")
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            for path in list(folder.iterdir()):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
        if isinstance(error, OSError):
            raise RunError(f"{failure_words(error, folder)}. Nothing was kept.") from None
        raise


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on disk."""
    partial = path.with_name(f".{path.name[:50]}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def write_sealed(path: Path, content: dict[str, Any], indent: int | None = 2) -> None:
    """A file that already has this content is left alone, which saves waiting for the disk."""
    sealed = json.dumps(content | {SEAL: _checksum(content)}, indent=indent).encode() + b"\n"
    with suppress(OSError):
        if path.stat().st_size == len(sealed) and path.read_bytes() == sealed:
            return
    write_whole(path, sealed)


def read_sealed(path: Path) -> dict[str, Any] | None:
    """The file's content, or None if it is missing or is not as it was written."""
    try:
        content = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return None
    seal = content.pop(SEAL, None)
    return content if seal == _checksum(content) else None


# Polars takes a path for a glob or a URL, so it is given bytes.
def write_frame(path: Path, frame: pl.DataFrame, **options: Any) -> None:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, **options)
    write_whole(path, buffer.getvalue())


class _Sink(io.RawIOBase):
    """Passes writes on to a file, and keeps the error that Polars would reword as its own."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        try:
            return self._file.write(content)
        except OSError as error:
            self.failure = error
            raise


@lru_cache
def _empty_table(columns: tuple[tuple[str, pl.DataType], ...]) -> bytes:
    """Most runs have several, and Polars takes as long over one as over any small table."""
    buffer = io.BytesIO()
    pl.DataFrame(schema=list(columns)).write_parquet(buffer)
    return buffer.getvalue()


def write_tables(tables: Iterable[tuple[Path, Iterator[pl.DataFrame]]]) -> None:
    """Write each table, which has at least one piece. One of several is never held whole.

    The others are encoded together, since a small one's time goes in starting a query.
    """
    buffers: dict[Path, io.BytesIO] = {}
    encodings = []
    for path, pieces in tables:
        first, *more = islice(pieces, 2)
        if more:
            _write_pieces(path, first.schema, chain([first], more, pieces))
        elif first.is_empty():
            buffers[path] = io.BytesIO(_empty_table(tuple(first.schema.items())))
        else:
            buffers[path] = io.BytesIO()
            encodings.append(first.lazy().sink_parquet(buffers[path], lazy=True))
    pl.collect_all(encodings, optimizations=pl.QueryOptFlags.none())
    for path, buffer in buffers.items():
        write_whole(path, buffer.getvalue())


def _write_pieces(path: Path, schema: pl.Schema, pieces: Iterator[pl.DataFrame]) -> None:
    with whole_file(path) as file:
        sink: Any = _Sink(file)
        source = register_io_source(lambda *_: pieces, schema=schema)
        try:
            source.sink_parquet(sink)
        finally:
            if sink.failure:
                raise sink.failure


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """A Parquet file's content. Raises RunError if it cannot be read, or Polars then fails."""
    try:
        yield path.read_bytes()
    except OSError as error:
        raise RunError(f"cannot read {path}: {error.strerror or error}.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise RunError(f"{path} is damaged: it is not a whole Parquet file.") from None


def read_frame(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    with reading(path) as content:
        return pl.read_parquet(content, columns=columns)
