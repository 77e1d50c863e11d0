"""A run's folder, opened. This runs no code from it."""

import hashlib
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from tournament.config.yaml_file import read_yaml
from tournament.errors import RunError
from tournament.records.rows import Results, hands_dealt
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary, summarize
from tournament.store.faults import read_faults
from tournament.store.files import read_frame, write_pieces
from tournament.store.hands import scan_hands
from tournament.store.ledger import read_segments, segments
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.migrate import upgraded_hands

REPORT = "report.html"


def derive_summary(run: Path, manifest: Manifest) -> Summary:
    found = segments(run).items()  # Once, since the run may be in progress.

    def batches() -> Iterator[Results]:
        hands = 0
        for batch in read_segments(found):
            hands += hands_dealt(batch.rows)
            yield batch
        if manifest.status != "running" and hands < manifest.hands_played:
            raise RunError(
                f"the end of {run}'s ledger is lost. `tournament resume` plays it again."
            )

    return summarize(
        batches,
        manifest.ranking,
        read_faults(run, manifest),
        is_complete=manifest.status == "complete",
    )


def remove_tables(run: Path) -> None:
    (run / REPORT).unlink(missing_ok=True)
    for table in TABLES:
        table_path(run, table).unlink(missing_ok=True)


def table_path(run: Path, table: ResultTable) -> Path:
    return run / f"{table.name}.parquet"


def table_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_tables(run: Path, summary: Summary, manifest: Manifest) -> None:
    """Write the tables, and note their checksums in the manifest, which the caller then writes."""
    manifest.table_checksums = {}
    for table in TABLES:
        if table.is_saved(manifest):
            path = table_path(run, table)
            write_pieces(path, table.pieces(summary))
            manifest.table_checksums[table.name] = table_checksum(path)


class Run:
    """The results of a run. Get one from `tournament.run` or `tournament.load`.

    Each table of results is an attribute, a Polars DataFrame: `standings`, `matchups`,
    `comparisons`, `play`, `positions`, `incidents`, `games`, `finishes` and `places`.
    """

    def __init__(self, path: Path) -> None:
        self._manifest = read_manifest(path)
        self.path = path.absolute()

    @property
    def manifest(self) -> dict[str, Any]:
        """What manifest.json holds: `status`, `digest`, `hands_played` and more."""
        return self._manifest.content()

    @property
    def digest(self) -> str | None:
        """The same for two runs that played the same hands the same way."""
        return self._manifest.digest

    @cached_property
    def config(self) -> dict[str, Any]:
        """The resolved config."""
        return read_yaml(self.path / "config.yaml")

    @property
    def hands(self) -> pl.LazyFrame:
        """The recorded hands, a row for each. Raises RunError if any are missing or damaged."""
        return upgraded_hands(scan_hands(self.path), self._manifest.format_version)

    @cached_property
    def _summary(self) -> Summary:
        return derive_summary(self.path, self._manifest)

    def __getattr__(self, name: str) -> pl.DataFrame:
        """A table: as it was saved, or else from the ledger."""
        table = next((table for table in TABLES if table.name == name), None)
        if table is None:
            raise AttributeError(f"'Run' object has no attribute {name!r}", name=name, obj=self)
        path = table_path(self.path, table)
        if self._manifest.status != "running" and path.exists():
            frame = read_frame(path)
        else:
            frame = pl.concat(table.pieces(self._summary))
        setattr(self, name, frame)
        return frame

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *(table.name for table in TABLES)})

    def __repr__(self) -> str:
        state = f"{self._manifest.status}, {self._manifest.hands_played:,} hands"
        return f"Run({str(self.path)!r}, {state})"


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. Raises InputError if it is none."""
    return Run(Path(path).expanduser())
