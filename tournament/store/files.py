"""Whole files, written so that a crash never leaves half of one."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from tournament.errors import RunError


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
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


# Polars takes a path for a glob or a URL, so it is given bytes.
def write_frame(path: Path, frame: pl.DataFrame, **options: Any) -> None:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, **options)
    write_whole(path, buffer.getvalue())


def write_pieces(
    path: Path, pieces: Callable[[], Iterator[pl.DataFrame]], schema: pl.Schema
) -> None:
    """One table, without ever holding all of it."""
    with whole_file(path) as file:
        register_io_source(lambda *_: pieces(), schema=schema).sink_parquet(file)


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
