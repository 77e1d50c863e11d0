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

from tournament.bots.incidents import Incident
from tournament.errors import RunError
from tournament.store.files import reading, write_frame
from tournament.store.rows import DIGEST_COLUMNS, NOT_COUNTED, Batch, Totals, joined, row_type

SEGMENT_SECONDS = 2.0
FORMAT_1_COLUMNS = [*DIGEST_COLUMNS, "decisions"]
_KEY = ["block", "matchup"]


def segments(run: Path) -> dict[int, Path]:
    """By their first rows, in order."""
    paths = sorted((run / "blocks").glob("[0-9]*.parquet"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def _checksum(frame: pl.DataFrame) -> str:
    """Parquet does not notice a flipped bit."""
    total = 0
    for column in frame:
        if column.name == "incidents":
            content = json.dumps(column.to_list()).encode()
        else:
            content = column.to_numpy().astype("<i8", copy=False).tobytes()
        total = zlib.crc32(column.name.encode() + content, total)
    return str(total)


def write_segment(run: Path, first: int, batch: Batch) -> None:
    names = batch.rows.dtype.names or ()
    frame = pl.DataFrame({name: np.ascontiguousarray(batch.rows[name]) for name in names})
    if batch.incidents:
        incidents = pl.DataFrame([asdict(incident) for incident in batch.incidents])
        by_row = incidents.group_by(_KEY).agg(incidents=pl.struct(pl.exclude(_KEY)))
        frame = frame.join(by_row, _KEY, "left", maintain_order="left")
    write_frame(run / "blocks" / f"{first:015d}.parquet", frame, {"crc32": _checksum(frame)})


def read_segment(path: Path) -> Batch:
    """Raises RunError if it is damaged."""
    with reading(path) as content:
        frame, notes = pl.read_parquet(content), pl.read_parquet_metadata(io.BytesIO(content))
    try:
        if "crc32" in notes and notes["crc32"] != _checksum(frame):
            raise RunError(f"{path} is damaged: it does not match its checksum.")
        rows = np.empty(len(frame), row_type(frame["bots"].to_numpy().shape[1]))
        for name in rows.dtype.names or ():
            is_newer = name not in frame and name not in FORMAT_1_COLUMNS
            rows[name] = NOT_COUNTED * (name != "luck") if is_newer else frame[name].to_numpy()
        incidents = []
        if "incidents" in frame:
            listed = frame.select(*_KEY, "incidents").drop_nulls().explode("incidents")
            incidents = [Incident(**row) for row in listed.unnest().iter_rows(named=True)]
    except (pl.exceptions.PolarsError, ValueError, TypeError, IndexError):
        raise RunError(f"{path} is damaged: it lacks the ledger's columns.") from None
    return Batch(rows, incidents)


def read_segments(found: Iterable[tuple[int, Path]]) -> Iterator[Batch]:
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
    """Quickly, since most segments have none. Any damage is left for `read_segments` to find."""
    for _, path in found:
        with suppress(RunError, OSError, pl.exceptions.PolarsError), path.open("rb") as file:
            if "incidents" in pl.read_parquet_schema(file):
                yield from read_segment(path).incidents


def read_ledger(run: Path) -> Iterator[Batch]:
    return read_segments(segments(run).items())


class LedgerWriter:
    def __init__(self, run: Path) -> None:
        self.totals = Totals()  # Of what is on disk.
        self._pending_hands = 0
        self._run = run
        self._pending: list[Batch] = []
        self._written_at = time.monotonic()

    @property
    def rows(self) -> int:
        return self.totals.rows + sum(map(len, self._pending))

    @property
    def hands(self) -> int:
        return self.totals.hands + self._pending_hands

    def add(self, batch: Batch) -> None:
        self._pending_hands += int(batch.rows["hands"].sum())
        self._pending.append(batch)

    def is_due(self, within: float) -> bool:
        """Whether a segment should be written now, if the next chance is `within` seconds off."""
        waited = time.monotonic() - self._written_at
        return bool(self._pending) and waited + within >= SEGMENT_SECONDS

    def flush(self) -> None:
        if not self._pending:
            return
        rows = joined([batch.rows for batch in self._pending])
        incidents = [incident for batch in self._pending for incident in batch.incidents]
        write_segment(self._run, self.totals.rows, Batch(rows, incidents))
        self.totals.add(rows)
        self._pending, self._pending_hands = [], 0
        self._written_at = time.monotonic()
