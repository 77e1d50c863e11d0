"""Saved moves: for each segment of the ledger, a file of the same number under moves/.

It has a copy of the segment's rows, each with its move log, and so the segment can be made again
from it. It is written before its segment and cut or removed before it. So it needs no index, and
a kill never leaves a row in the ledger without its moves. The file is Parquet, and then a CRC-32.
"""

import io
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tournament.errors import RunError
from tournament.records.rows import Results, Rows, differing, joined_results, last_of
from tournament.store.files import write_whole
from tournament.store.ledger import (
    frame_of_rows,
    read_segment,
    rows_of_frame,
    segment_path,
    segments,
)
from tournament.store.migrate import upgraded_segment

FOLDER = "moves"
FILE_BYTES = 8 << 20  # Of moves in memory, before they are written.
REMEDY = "`tournament resume` records the moves again, or says which are lost."
_SUFFIX = ".moves"


@dataclass(frozen=True)
class Moves:
    """Rows of the ledger, and the move log of each."""

    batch: Results
    logs: list[bytes | None]  # None for one that is lost for good.

    @property
    def lost(self) -> Rows:
        return self.batch.rows.compress([log is None for log in self.logs])

    def split(self, count: int) -> tuple["Moves", "Moves"]:
        first, rest = self.batch.split(count)
        return Moves(first, self.logs[:count]), Moves(rest, self.logs[count:])


def moves_path(run: Path, first: int) -> Path:
    return run / FOLDER / f"{first:015d}{_SUFFIX}"


def move_files(run: Path) -> dict[int, Path]:
    """Those on disk, in order, by the number of rows before each."""
    paths = sorted((run / FOLDER).glob(f"*{_SUFFIX}"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "little")


def write_moves(run: Path, first: int, moves: Moves) -> None:
    (run / FOLDER).mkdir(exist_ok=True)
    write_move_file(moves_path(run, first), moves)


def write_move_file(path: Path, moves: Moves) -> None:
    frame = frame_of_rows(moves.batch).with_columns(moves=pl.Series(moves.logs, dtype=pl.Binary))
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression_level=1, statistics=False)
    content = buffer.getvalue()
    write_whole(path, content + _checksum(content))


def read_move_file(path: Path) -> Moves:
    """Raises RunError if it is missing or damaged."""
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise RunError(f"{path} is missing.") from None
    except OSError as error:
        raise RunError(f"cannot read {path}: {error.strerror}.") from None
    if content[-4:] != _checksum(content[:-4]):
        raise RunError(f"{path} is damaged: it does not match its checksum.")
    try:
        frame = pl.read_parquet(content[:-4])
        return Moves(rows_of_frame(upgraded_segment(frame)), frame["moves"].to_list())
    except (pl.exceptions.PolarsError, ValueError, TypeError, IndexError):
        raise RunError(f"{path} is damaged: it is not a file of moves.") from None


def read_moves(run: Path, first: int) -> Moves:
    """Raises RunError if the file is missing or damaged, or is not of its segment's rows."""
    moves = read_move_file(path := moves_path(run, first))
    rows, saved = moves.batch.rows, sound_segment(run, first)
    if saved is not None and (
        (rows.dtype, len(rows)) != (saved.rows.dtype, len(saved))
        or differing(rows, saved.rows).any()
    ):
        raise RunError(f"{path} has the moves of other blocks than the ledger's.")
    return moves


def set_aside(path: Path) -> None:
    """Most of a damaged file may be sound, and may be all that is left of a costly bot's play."""
    with suppress(FileNotFoundError):
        path.replace(path.with_suffix(".damaged"))


def sound_segment(run: Path, first: int) -> Results | None:
    with suppress(RunError):
        return read_segment(segment_path(run, first), needs_checksum=True)
    return None


def due_files(run: Path) -> list[int]:
    """The numbers of the files of moves that there are, or should be."""
    return sorted({*segments(run), *move_files(run)})


def all_moves(run: Path, due: Iterable[int]) -> Iterator[Moves]:
    """The moves of each of these files, which must follow one another. Raises RunError."""
    expected = 0
    for first in due:
        try:
            if first != expected:
                raise RunError(f"{moves_path(run, expected)} is missing.")
            moves = read_moves(run, first)
        except RunError as error:
            raise RunError(f"{error} {REMEDY}") from None
        expected += len(moves.batch)
        yield moves


def moves_of_row(run: Path, block: int, matchup: int) -> Moves | None:
    """None if the run has no such row. Only the file that holds it need be sound."""

    def may_reach(first: int) -> bool:
        saved = sound_segment(run, first)
        return saved is None or last_of(saved.rows) >= (block, matchup)

    # A damaged segment can only make the search stop too early.
    due = due_files(run)
    for first in filter(may_reach, due[bisect_left(due, True, key=may_reach) :]):
        try:
            moves = read_moves(run, first)
        except RunError as error:
            raise RunError(f"{error} {REMEDY}") from None
        rows = moves.batch.rows
        if last_of(rows) >= (block, matchup):
            found = np.flatnonzero((rows["block"] == block) & (rows["matchup"] == matchup))
            return moves.split(int(found[0]))[1].split(1)[0] if len(found) else None
    return None


def cut_moves(run: Path, first: int, count: int) -> None:
    """Keep only `count` rows of the file that starts at `first`, and no later file."""
    for start, path in reversed(move_files(run).items()):
        if start > first or (start == first and not count):
            path.unlink()
        elif start == first:
            with suppress(RunError):  # A damaged file is left for `resume` to find.
                write_moves(run, first, read_moves(run, first).split(count)[0])


class MoveWriter:
    """Collects the moves of the rows that wait to go into the ledger."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._batches: list[Results] = []
        self._logs: list[bytes | None] = []
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= FILE_BYTES

    def add(self, batch: Results, logs: list[bytes]) -> None:
        self._batches.append(batch)
        self._logs += logs
        self._bytes += sum(map(len, logs))

    def flush(self, first: int) -> None:
        """Write the file of the segment that is about to be written."""
        if self._batches:
            write_moves(self._run, first, Moves(joined_results(self._batches), self._logs))
            self._batches, self._logs, self._bytes = [], [], 0
