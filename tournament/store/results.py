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
from tournament.records.run_info import RunInfo
from tournament.stats.tables.places import PLACES_SCHEMA
from tournament.stats.tables.standings import Summary, summarize
from tournament.store.faults import read_faults
from tournament.store.files import read_frame, write_frame, write_pieces
from tournament.store.hands import scan_hands
from tournament.store.ledger import read_segments, segments
from tournament.store.manifest import Manifest, read_manifest
from tournament.store.migrate import upgraded_hands

TABLES = ("standings", "matchups", "comparisons", "play", "positions", "incidents")
FORMAT_TABLES = ("games", "finishes", "places")  # Of a mix, and of events.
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
    for name in (*TABLES, *FORMAT_TABLES):
        (run / f"{name}.parquet").unlink(missing_ok=True)


def table_names(info: RunInfo) -> list[str]:
    names = list(TABLES)
    if info.games:
        names.append("games")
    if info.format.has_events:
        names += ["finishes", "places"]
    return names


def table_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_tables(run: Path, summary: Summary, manifest: Manifest) -> None:
    """And note their checksums in the manifest, which the caller then writes."""
    for name in table_names(manifest):
        path = run / f"{name}.parquet"
        if name == "places":
            write_pieces(path, summary.places, PLACES_SCHEMA)
        else:
            write_frame(path, getattr(summary, name))
        manifest.table_checksums[name] = table_checksum(path)


class Run:
    """The results of a run. Get one from `tournament.run` or `tournament.load`."""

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

    @cached_property
    def standings(self) -> pl.DataFrame:
        """A row for each bot, best first."""
        return self._table("standings")

    @cached_property
    def matchups(self) -> pl.DataFrame:
        """A row for each bot and each opponent that it met."""
        return self._table("matchups")

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        """A row for each candidate: its difference from the baseline, and a verdict."""
        return self._table("comparisons")

    @cached_property
    def play(self) -> pl.DataFrame:
        """How each bot played: VPIP, aggression, showdowns and more."""
        return self._table("play")

    @cached_property
    def positions(self) -> pl.DataFrame:
        """What each bot won in each position. The button is 0."""
        return self._table("positions")

    @cached_property
    def games(self) -> pl.DataFrame:
        """In a mix of games, each bot's results in each."""
        return self._table("games")

    @cached_property
    def places(self) -> pl.DataFrame:
        """A row for each entrant of each event."""
        return self._table("places")

    @cached_property
    def finishes(self) -> pl.DataFrame:
        """The share of each bot's entries that ended in each band of places."""
        return self._table("finishes")

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """The bots' faults: the first hundred of each kind for each bot."""
        return self._table("incidents")

    @property
    def hands(self) -> pl.LazyFrame:
        """The recorded hands, a row for each. Raises RunError if any are missing or damaged."""
        return upgraded_hands(scan_hands(self.path), self._manifest.format_version)

    @cached_property
    def _summary(self) -> Summary:
        return derive_summary(self.path, self._manifest)

    def _table(self, name: str) -> pl.DataFrame:
        path = self.path / f"{name}.parquet"
        if self._manifest.status != "running" and path.exists():
            return read_frame(path)
        if name == "places":
            return pl.concat([pl.DataFrame(schema=PLACES_SCHEMA), *self._summary.places()])
        frame: pl.DataFrame = getattr(self._summary, name)
        return frame

    def __repr__(self) -> str:
        state = f"{self._manifest.status}, {self._manifest.hands_played:,} hands"
        return f"Run({str(self.path)!r}, {state})"


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. Raises InputError if it is none."""
    return Run(Path(path).expanduser())
