"""The ledger: every finished block, in order, in Parquet segments that are never rewritten."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from tournament.errors import RunError
from tournament.store.files import read_frame, write_frame
from tournament.store.rows import COLUMNS, Rows, Totals, bots_of, chips_of

SEGMENT_SECONDS = 2.0


class LedgerWriter:
    def __init__(self, run: Path) -> None:
        self.totals = Totals()  # Of what is on disk.
        self._folder = run / "blocks"
        self._pending: list[Rows] = []
        self._written_at = time.monotonic()

    def add(self, rows: Rows) -> None:
        self._pending.append(rows)

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._written_at >= SEGMENT_SECONDS

    def flush(self) -> None:
        if not self._pending:
            return
        rows = np.concatenate(self._pending)
        columns = {name: rows[:, index] for index, name in enumerate(COLUMNS)}
        frame = pl.DataFrame(columns | {"bots": bots_of(rows), "chips": chips_of(rows)})
        # Named for its first row, so that the names sort into the rows' order.
        write_frame(self._folder / f"{self.totals.rows:015d}.parquet", frame)
        self.totals.add(rows)
        self._pending = []
        self._written_at = time.monotonic()


def read_ledger(run: Path) -> Iterator[Rows]:
    """The rows, a segment at a time. Raises RunError for a damaged or missing segment."""
    expected = 0
    for path in sorted((run / "blocks").glob("[0-9]*.parquet")):
        if path.stem != f"{expected:015d}":
            raise RunError(f"the ledger has a gap: {path} does not start at row {expected:,}.")
        frame = read_frame(path)
        try:
            columns = [frame[name].to_numpy() for name in (*COLUMNS, "bots", "chips")]
            rows = np.column_stack(columns).astype(np.int64)
        except (pl.exceptions.PolarsError, ValueError, TypeError):
            raise RunError(f"{path} is damaged: it lacks the ledger's columns.") from None
        expected += len(rows)
        yield rows
