"""Writing hands/, and keeping its index true however the run was stopped."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.errors import RunError
from tournament.store.files import read_frame, write_whole
from tournament.store.hand_index import IndexWriter
from tournament.store.hand_schema import FILE_BYTES, to_parquet
from tournament.store.hands import HandFile, Position, files_on_disk, read_index, row_numbers
from tournament.store.ledger import segments
from tournament.store.parquet_join import joined_parquet

_FIRST = Position(0, 0)
_UNCHECKED = ".unchecked"


def _write(run: Path, start: Position, hands: int, content: bytes) -> HandFile:
    file = HandFile(start, hands, zlib.crc32(content))
    (run / "hands").mkdir(exist_ok=True)
    write_whole(file.path(run), content)
    return file


def position_after(position: Position, rows: NDArray[np.int64]) -> Position:
    """The position after more hands. `rows` has the ledger's row of each."""
    last = int(rows[-1])
    before = position.hand if last == position.row else 0
    return Position(last, before + len(rows) - int(rows.searchsorted(last)))


class HandWriter:
    """Cuts hands into files as they come, from `start` on, and lists those in `files`."""

    def __init__(self, run: Path, matchups: int, start: Position | None) -> None:
        """With no `start`, the first file starts with the row of its first hand."""
        self._run, self._matchups = run, matchups
        self.files: list[HandFile] = []
        self._start, self._next = start, start or _FIRST
        self._encoded: list[bytes] = []  # The next file's first hands, as Parquet.
        self._frames: list[pl.DataFrame] = []  # The rest of them.
        self._hands, self._bytes = 0, 0.0

    def add(self, hands: pl.DataFrame) -> None:
        self._make_room(row_numbers(hands, self._matchups), hands.estimated_size())
        self._frames.append(hands)

    def add_parquet(self, content: bytes, rows: NDArray[np.int64], frame_bytes: int) -> None:
        """Add hands without decoding them. `rows` has the ledger's row of each."""
        self._make_room(rows, frame_bytes)
        self._encode()
        self._encoded.append(content)

    def _make_room(self, rows: NDArray[np.int64], frame_bytes: float) -> None:
        """Count these hands into the next file, or into a new one if they would overfill it."""
        if self._bytes + frame_bytes > FILE_BYTES:
            self.flush()
        if self._start is None:
            self._start = max(self._next, Position(int(rows[0]), 0))
        self._next = position_after(self._next, rows)
        self._hands += len(rows)
        self._bytes += frame_bytes

    def _encode(self) -> None:
        if self._frames:
            self._encoded.append(to_parquet(pl.concat(self._frames)))
            self._frames = []

    def flush(self) -> None:
        if self._hands and self._start is not None:
            self._encode()
            content = joined_parquet(self._encoded)
            self.files.append(_write(self._run, self._start, self._hands, content))
            self._encoded, self._hands, self._bytes, self._start = [], 0, 0, None


class RecordedHands:
    """The recorded hands of a run whose folder is locked.

    A file is written before the index that lists it, and the index before the ledger's rows. So a
    file that is not listed is never needed.
    """

    def __init__(self, run: Path, matchups: int) -> None:
        self.run, self._matchups = run, matchups
        self._writer = HandWriter(run, matchups, _FIRST)
        files = read_index(run)
        if files is None:
            # Nothing vouches for these files, so they are only a last resort for mending.
            for path in files_on_disk(run):
                path.rename(path.with_suffix(_UNCHECKED))
            files = [HandFile(_FIRST, 0, None)] if segments(run) else []
        self.files = files
        self._index: IndexWriter | None = None  # None if the list must be written from its start.

    def add(self, hands: pl.DataFrame) -> None:
        self._writer.add(hands)

    def add_parquet(self, content: bytes, rows: NDArray[np.int64], frame_bytes: int) -> None:
        self._writer.add_parquet(content, rows, frame_bytes)

    def save(self) -> None:
        self._writer.flush()
        new, self._writer.files = self._writer.files, []
        self.files += new
        if self._index and not new:
            return
        index, unlisted = (self._index, new) if self._index else (IndexWriter(self.run), self.files)
        self._index = None  # If a write fails, the next save begins anew.
        for file in unlisted:
            index.add(vars(file))
        index.save()
        self._index = index

    def replace(self, files: list[HandFile]) -> None:
        """List these and no others, and remove the rest."""
        self.files, self._index = files, None
        self._writer = HandWriter(self.run, self._matchups, None if files else _FIRST)
        self.save()
        listed = {file.path(self.run) for file in files if file.hands}
        unwanted = [path for path in files_on_disk(self.run) if path not in listed]
        if all(file.checksum is not None for file in files):
            unwanted += (self.run / "hands").glob(f"*{_UNCHECKED}")
        for path in unwanted:
            path.unlink()

    def end_at(self, row: int) -> None:
        """Drop the hands of this row and of later ones, which will be played again."""
        files = [file for file in self.files if file.start.row < row]
        if files and (last := files[-1]).hands and not last.damage(self.run):
            hands = read_frame(last.path(self.run))
            kept = hands[: int(row_numbers(hands, self._matchups).searchsorted(row))]
            if len(kept) < len(hands):
                shorter = _write(self.run, last.start, len(kept), to_parquet(kept))
                files[-1] = replace(shorter, is_short=last.is_short)
        self.replace(files)

    def distrust(self, rows: range) -> None:
        """Have these rows' hands recorded again: the ledger lost them, and play may differ."""
        files, start = self.files, attrgetter("start")
        first = max(bisect_right(files, (rows.start, 0), key=start) - 1, 0)
        for index in range(first, bisect_left(files, (rows.stop, 0), key=start)):
            files[index], self._index = replace(files[index], checksum=None), None
        for path, span in list(self._unchecked.items()):
            if span.start < rows.stop and rows.start < span.stop:
                del self._unchecked[path]
                path.unlink()

    def unchecked(self, rows: range) -> Iterator[pl.DataFrame]:
        """What the files that had no index hold of these rows."""
        for path, span in self._unchecked.items():
            if span.start < rows.stop and rows.start < span.stop:
                hands = read_frame(path)
                numbers = row_numbers(hands, self._matchups)
                if (is_wanted := (numbers >= rows.start) & (numbers < rows.stop)).any():
                    yield hands.filter(is_wanted)

    @cached_property
    def _unchecked(self) -> dict[Path, range]:
        """The rows that each file with no index holds, if it can be read."""
        spans = {}
        for path in sorted((self.run / "hands").glob(f"*{_UNCHECKED}")):
            try:
                rows = row_numbers(read_frame(path), self._matchups)
            except (RunError, pl.exceptions.PolarsError):
                continue
            if len(rows):
                spans[path] = range(rows[0], rows[-1] + 1)
        return spans
