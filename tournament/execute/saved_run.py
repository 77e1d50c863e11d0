"""Opening a run's folder. No bot's code is run."""

import os
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from tournament.config.yaml_file import read_yaml
from tournament.stats.tables.registry import TABLES
from tournament.stats.tables.standings import Summary
from tournament.store.files import read_frame
from tournament.store.manifest import read_manifest
from tournament.store.results import derive_summary, table_path


class Run:
    """The results of a run. Get one from `tournament.run` or `tournament.load`.

    Each table of results is an attribute, a Polars DataFrame: `standings`, `matchups`,
    `comparisons`, `play`, `positions`, `leaks`, `partings`, `incidents`, `games`, `finishes`,
    `places`, `worth`, `open_verdicts` and `decision_times`.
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
        """The hands that were kept, a row for each. Raises RunError if any are damaged."""
        from tournament.execute.saved_hands import saved_hands  # The tables open without Hydra.

        return saved_hands(self.path).lazy()

    @cached_property
    def _summary(self) -> Summary:
        return derive_summary(self.path, self._manifest)

    def __getattr__(self, name: str) -> pl.DataFrame:
        """A table: as it was saved, or else from the ledger."""
        table = next((table for table in TABLES if table.name == name), None)
        if table is None:
            raise AttributeError(f"'Run' object has no attribute {name!r}", name=name, obj=self)
        if why := table.why_empty(self._manifest):
            warnings.warn(f"run.{name} is empty. {why}", stacklevel=2)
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
