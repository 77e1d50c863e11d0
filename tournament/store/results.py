"""A run's folder, opened. This runs no code from it."""

import os
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from tournament.config.yaml_file import read_yaml
from tournament.stats.faults import Faults
from tournament.stats.standings import Summary, summarize
from tournament.store.files import read_frame, write_frame
from tournament.store.hands import scan_hands
from tournament.store.ledger import read_segments, segments
from tournament.store.manifest import Manifest, read_manifest

TABLES = ("standings", "matchups", "incidents")


def derive_summary(run: Path, manifest: Manifest) -> Summary:
    found = segments(run).items()  # Once, since the run may be in progress.
    return summarize(
        lambda: (batch.rows for batch in read_segments(found)),
        manifest.bots,
        manifest.matchups,
        manifest.unit,
        manifest.unit_chips,
        Faults(incident for batch in read_segments(found) for incident in batch.incidents),
        is_complete=manifest.status == "complete",
    )


def remove_tables(run: Path) -> None:
    for name in TABLES:
        (run / f"{name}.parquet").unlink(missing_ok=True)


def save_tables(run: Path, summary: Summary) -> None:
    for name in TABLES:
        write_frame(run / f"{name}.parquet", getattr(summary, name))


class Run:
    """The results of a run. Get one from `tournament.run` or `tournament.load`."""

    def __init__(self, path: Path) -> None:
        self._manifest = read_manifest(path)
        self.path = path.absolute()

    @property
    def manifest(self) -> dict[str, Any]:
        """What manifest.json holds: `status`, `digest`, `hands_played` and more."""
        return asdict(self._manifest)

    @property
    def digest(self) -> str | None:
        """The same for two runs that played the same hands the same way."""
        return self._manifest.digest

    @cached_property
    def config(self) -> dict[str, Any]:
        """The resolved config."""
        return read_yaml(self.path / "config.yaml")

    @cached_property
    def standings(self) -> pl.DataFrame:
        """A row for each bot, best first."""
        return self._table("standings")

    @cached_property
    def matchups(self) -> pl.DataFrame:
        """A row for each bot and each opponent that it met."""
        return self._table("matchups")

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """The bots' faults: the first hundred of each kind for each bot."""
        return self._table("incidents")

    @property
    def hands(self) -> pl.LazyFrame:
        """The recorded hands, a row for each."""
        return scan_hands(self.path)

    @cached_property
    def _summary(self) -> Summary:
        return derive_summary(self.path, self._manifest)

    def _table(self, name: str) -> pl.DataFrame:
        path = self.path / f"{name}.parquet"
        if self._manifest.status != "running" and path.exists():
            return read_frame(path)
        frame: pl.DataFrame = getattr(self._summary, name)
        return frame

    def __repr__(self) -> str:
        state = f"{self._manifest.status}, {self._manifest.hands_played:,} hands"
        return f"Run({str(self.path)!r}, {state})"


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. Raises InputError if it is none."""
    return Run(Path(path).expanduser())
