"""A run's folder, opened. This runs no code from it."""

import os
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from tournament.config.yaml_file import read_yaml
from tournament.stats.standings import Summary, summarize
from tournament.store.files import read_frame, write_frame
from tournament.store.hands import scan_hands
from tournament.store.ledger import read_ledger
from tournament.store.manifest import Manifest, read_manifest

TABLES = ("standings", "matchups")


def derive_summary(run: Path, manifest: Manifest) -> Summary:
    return summarize(
        lambda: read_ledger(run),
        manifest.bots,
        manifest.matchups,
        manifest.unit,
        manifest.unit_chips,
    )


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

    @property
    def hands(self) -> pl.LazyFrame:
        """The recorded hands, a row for each."""
        return scan_hands(self.path)

    def _table(self, name: str) -> pl.DataFrame:
        if (self.path / f"{name}.parquet").exists():
            return read_frame(self.path / f"{name}.parquet")
        frame: pl.DataFrame = getattr(derive_summary(self.path, self._manifest), name)
        return frame

    def __repr__(self) -> str:
        state = f"{self._manifest.status}, {self._manifest.hands_played:,} hands"
        return f"Run({str(self.path)!r}, {state})"


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. Raises InputError if it is none."""
    return Run(Path(path).expanduser())
