"""The ledger: every finished block, in order, in Parquet segments.

A segment is named for the number of rows before it. Its rows' incidents are in the same file, so
that neither can be saved without the other.
"""

import io
import json
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.errors import RunError
from tournament.records.incidents import Incident
from tournament.records.rows import (
    LedgerTotals,
    Results,
    Rows,
    joined_results,
    luck_column_of,
    row_type,
)
from tournament.store.files import reading, write_frame
from tournament.store.migrate import upgraded_segment

SEGMENT_SECONDS = 2.0
SEGMENT_BYTES = 8 << 20  # Of rows in memory. Writing them takes several times that.
_SHORT_BYTES = 1 << 16
_KEY = ["block", "matchup"]


def segments(run: Path) -> dict[int, Path]:
    """The files of the ledger, in order, by the number of rows before each."""
    paths = sorted((run / "blocks").glob("[0-9]*.parquet"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def _whole_columns(row: np.dtype[np.void]) -> list[str]:
    """The columns up to the estimator's, which are saved as they are."""
    names = list(row.names or ())
    return names[: names.index(luck_column_of(names)) + 1]


def _cells(row: np.dtype[np.void]) -> list[str]:
    """The rest, with a column for each place, which Parquet writes twice as fast as lists."""
    names, places = list(row.names or ()), range(row["bots"].shape[0])
    return [
        cell
        for name in names[len(_whole_columns(row)) :]
        for cell in ([f"{name}.{place}" for place in places] if row[name].shape else [name])
    ]


def _cell_table(rows: Rows) -> NDArray[np.int64]:
    """A view of the end of each row."""
    return rows.view(np.int64).reshape(len(rows), -1)[:, -len(_cells(rows.dtype)) :]


def _row_type_of(frame: pl.DataFrame) -> np.dtype[np.void]:
    kind = "events" if "entries.0" in frame else "ring" if "rake.0" in frame else "reset"
    games = sum(name.startswith("game_") and name.endswith("_won.0") for name in frame.columns)
    places = frame["bots"].to_numpy().shape[1]
    return row_type(places, kind, games or 1, luck_column_of(frame.columns))


def _checksum(frame: pl.DataFrame, finishes: list[bytes]) -> str:
    """A checksum, as Parquet does not notice a flipped bit. `finishes` is that large column."""
    total = 0
    pieces: Iterable[bytes | memoryview]
    for column in frame:
        if column.name == "incidents":
            pieces = [json.dumps(column.to_list()).encode()]
        elif column.name == "finishes":
            pieces = finishes
        else:
            pieces = [np.ascontiguousarray(column.to_numpy(), "<i8").data]
        for piece in [column.name.encode(), *pieces]:
            total = zlib.crc32(piece, total)
    return str(total)


def frame_of_rows(batch: Results) -> pl.DataFrame:
    rows = batch.rows
    columns = {name: np.ascontiguousarray(rows[name]) for name in _whole_columns(rows.dtype)}
    frame = pl.DataFrame(columns | dict(zip(_cells(rows.dtype), _cell_table(rows).T, strict=True)))
    if batch.finishes:
        frame = frame.with_columns(finishes=pl.Series(batch.finishes, dtype=pl.Binary))
    if batch.incidents:
        incidents = pl.DataFrame([asdict(incident) for incident in batch.incidents])
        by_row = incidents.group_by(_KEY).agg(incidents=pl.struct(pl.exclude(_KEY)))
        frame = frame.join(by_row, _KEY, "left", maintain_order="left")
    return frame


def rows_of_frame(frame: pl.DataFrame) -> Results:
    rows = np.empty(len(frame), _row_type_of(frame))
    for name in _whole_columns(rows.dtype):
        rows[name] = frame[name].to_numpy()
    _cell_table(rows)[:] = frame[_cells(rows.dtype)].to_numpy()
    incidents = []
    if "incidents" in frame:
        listed = frame.select(*_KEY, "incidents").drop_nulls().explode("incidents")
        incidents = [Incident(**row) for row in listed.unnest().iter_rows(named=True)]
    return Results(rows, incidents, frame["finishes"].to_list() if "finishes" in frame else [])


def segment_path(run: Path, first: int) -> Path:
    return run / "blocks" / f"{first:015d}.parquet"


def write_segment(run: Path, first: int, batch: Results) -> None:
    path, frame = segment_path(run, first), frame_of_rows(batch)
    # Segments are read whole, so Parquet's statistics would only cost the run time. So
    # would squeezing the places of events, which are many and hardly shrink.
    notes = {"crc32": _checksum(frame, batch.finishes)}
    packing = "lz4" if batch.finishes else "zstd"
    write_frame(path, frame, statistics=False, metadata=notes, compression=packing)


def read_segment(path: Path, needs_checksum: bool = False) -> Results:
    """Raises RunError if it is damaged. It loses its checksum if another program rewrites it."""
    with reading(path) as content:
        frame, notes = pl.read_parquet(content), pl.read_parquet_metadata(io.BytesIO(content))
    if needs_checksum and "crc32" not in notes:
        raise RunError(f"{path} has been changed: it has no checksum.")
    try:
        finishes = frame["finishes"].to_list() if "finishes" in frame else []
        if "crc32" in notes and notes["crc32"] != _checksum(frame, finishes):
            raise RunError(f"{path} is damaged: it does not match its checksum.")
        return rows_of_frame(upgraded_segment(frame))
    except (pl.exceptions.PolarsError, ValueError, TypeError, IndexError):
        raise RunError(f"{path} is damaged: it lacks the ledger's columns.") from None


def read_segments(found: Iterable[tuple[int, Path]]) -> Iterator[Results]:
    """Raises RunError for a damaged or missing segment."""
    expected = 0
    for first, path in found:
        try:
            if first != expected:
                raise RunError(f"the ledger has a gap: {path} does not start at row {expected:,}.")
            batch = read_segment(path)
        except RunError as error:
            raise RunError(f"{error} `tournament resume` plays again what is lost.") from None
        expected += len(batch)
        yield batch


def read_incidents(found: Iterable[tuple[int, Path]]) -> Iterator[Incident]:
    """The incidents, read only from segments that have any. `read_segments` finds damage."""
    for _, path in found:
        with suppress(RunError, OSError, pl.exceptions.PolarsError), path.open("rb") as file:
            if "incidents" in pl.read_parquet_schema(file):
                yield from read_segment(path).incidents


def read_ledger(run: Path) -> Iterator[Results]:
    return read_segments(segments(run).items())


class LedgerWriter:
    """Collects finished rows, and writes them out as a segment when one is due."""

    def __init__(self, run: Path) -> None:
        self.totals = LedgerTotals()  # Of what is on disk.
        self._pending_length = self._pending_bytes = 0
        # All of a short ledger with no faults, which then need not be read back.
        self.at_hand: Results | None = None
        self._run = run
        self._pending: list[Results] = []
        self._written_at = time.monotonic()

    @property
    def rows(self) -> int:
        return self.totals.rows + sum(map(len, self._pending))

    @property
    def length(self) -> int:
        return self.totals.length + self._pending_length

    def add(self, batch: Results) -> None:
        self._pending_length += int(batch.rows["hands"].sum())
        self._pending_bytes += batch.rows.nbytes + sum(map(len, batch.finishes))
        self._pending.append(batch)

    def is_due(self, within: float) -> bool:
        """Whether a segment should be written now, if the next chance is `within` seconds off."""
        waited = time.monotonic() - self._written_at
        is_full = self._pending_bytes >= SEGMENT_BYTES
        return is_full or (bool(self._pending) and waited + within >= SEGMENT_SECONDS)

    def flush(self) -> None:
        if not self._pending:
            return
        batch = joined_results(self._pending)
        write_segment(self._run, self.totals.rows, batch)
        is_short = not self.totals.rows and self._pending_bytes <= _SHORT_BYTES
        self.at_hand = batch if is_short and not batch.incidents else None
        self.totals.add(batch.rows)
        self._pending, self._pending_length, self._pending_bytes = [], 0, 0
        self._written_at = time.monotonic()
