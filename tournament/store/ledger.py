"""The ledger: every finished block, in order, in Parquet segments.

A segment is named for the number of rows before it. Its rows' incidents are in the same file, so
that neither can be saved without the other.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl

from tournament.bots.incidents import Incident
from tournament.errors import RunError
from tournament.store.files import read_frame, write_frame
from tournament.store.rows import Batch, Totals, joined, row_type

SEGMENT_SECONDS = 2.0
_KEY = ["block", "matchup"]


def segments(run: Path) -> dict[int, Path]:
    """By their first rows, in order."""
    paths = sorted((run / "blocks").glob("[0-9]*.parquet"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def write_segment(run: Path, first: int, batch: Batch) -> None:
    names = batch.rows.dtype.names or ()
    frame = pl.DataFrame({name: np.ascontiguousarray(batch.rows[name]) for name in names})
    if batch.incidents:
        incidents = pl.DataFrame([asdict(incident) for incident in batch.incidents])
        by_row = incidents.group_by(_KEY).agg(incidents=pl.struct(pl.exclude(_KEY)))
        frame = frame.join(by_row, _KEY, "left", maintain_order="left")
    write_frame(run / "blocks" / f"{first:015d}.parquet", frame)


def read_segment(path: Path) -> Batch:
    """Raises RunError if it is damaged."""
    frame = read_frame(path)
    try:
        rows = np.empty(len(frame), row_type(frame["bots"].to_numpy().shape[1]))
        for name in rows.dtype.names or ():
            rows[name] = frame[name].to_numpy()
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


def read_ledger(run: Path) -> Iterator[Batch]:
    return read_segments(segments(run).items())


class LedgerWriter:
    def __init__(self, run: Path) -> None:
        self.totals = Totals()  # Of what is on disk.
        self._run = run
        self._pending: list[Batch] = []
        self._written_at = time.monotonic()

    @property
    def rows(self) -> int:
        return self.totals.rows + sum(map(len, self._pending))

    def add(self, batch: Batch) -> None:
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
        self._pending = []
        self._written_at = time.monotonic()
