"""Whole files, written so that a crash never leaves half of one."""

import io
import os
from pathlib import Path

import polars as pl

from tournament.errors import RunError


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


# Polars takes a path for a glob or a URL, so it is given bytes.
def write_frame(path: Path, frame: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    write_whole(path, buffer.getvalue())


def read_frame(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.read_bytes())
    except OSError as error:
        raise RunError(f"cannot read {path}: {error.strerror or error}.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise RunError(f"{path} is damaged: it is not a whole Parquet file.") from None
