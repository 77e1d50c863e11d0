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
        self._frames: list[pl.DataFrame] = []
        self._bytes = 0.0

    def add(self, hands: pl.DataFrame) -> None:
        if self._bytes + hands.estimated_size() > FILE_BYTES:
            self.flush()
        self._count(row_numbers(hands, self._matchups))
        self._frames.append(hands)
        self._bytes += hands.estimated_size()

    def add_parquet(self, content: bytes, rows: NDArray[np.int64]) -> None:
        """Add a whole file of hands. `rows` has the ledger's row of each."""
        self.flush()
        self._count(rows)
        self._end_file(len(rows), content)

    def _count(self, rows: NDArray[np.int64]) -> None:
        if self._start is None:
            self._start = max(self._next, Position(int(rows[0]), 0))
        self._next = position_after(self._next, rows)

    def _end_file(self, hands: int, content: bytes) -> None:
        assert self._start is not None
        self.files.append(_write(self._run, self._start, hands, content))
        self._frames, self._bytes, self._start = [], 0, None

    def flush(self) -> None:
        if self._frames:
            hands = pl.concat(self._frames)
            self._end_file(len(hands), to_parquet(hands))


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

    def add_parquet(self, content: bytes, rows: NDArray[np.int64]) -> None:
        self._writer.add_parquet(content, rows)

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
