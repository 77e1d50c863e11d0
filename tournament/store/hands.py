"""Recorded hands: Parquet files under hands/, with a row for each hand, and their index."""

import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.config.yaml_file import read_yaml
from tournament.errors import RunError
from tournament.records.rows import Rows
from tournament.store import migrate
from tournament.store.hand_index import INDEX, read_entries
from tournament.store.manifest import read_manifest


class Position(NamedTuple):
    """A place in the order of a run's recorded hands."""

    row: int  # As block * matchups + matchup.
    hand: int  # How many of the row's recorded hands come before it.


@dataclass(frozen=True)
class HandFile:
    """A file that has every recorded hand from its start up to the next file's."""

    start: Position
    hands: int  # With none, there is nothing on disk.
    checksum: int | None  # None until its hands have been recorded again.
    is_short: bool = False  # It was damaged, and some of its blocks did not play the same again.

    def path(self, run: Path) -> Path:
        part = f"_{self.start.hand:012d}" if self.start.hand else ""
        return run / "hands" / f"{self.start.row:015d}{part}.parquet"

    def damage(self, run: Path) -> str | None:
        """What is wrong with it, if anything."""
        path = self.path(run)
        if self.checksum is None:
            return f"{path} is still to be recorded again."
        try:
            if self.hands and zlib.crc32(path.read_bytes()) != self.checksum:
                return f"{path} is damaged: it does not match its checksum."
        except FileNotFoundError:
            return f"{path} is missing."
        except OSError as error:
            raise RunError(f"cannot read {path}: {error.strerror}.") from None
        return None


def read_index(run: Path) -> list[HandFile] | None:
    """The files that the index lists, or None if it is missing or damaged."""
    if (entries := read_entries(run)) is None:
        return None
    return [HandFile(Position(*each.pop("start")), **each) for each in entries]


def row_numbers(table: pl.DataFrame | Rows, matchups: int) -> NDArray[np.int64]:
    """The number in the ledger of each of these rows, or of the row that each hand is from."""
    return np.asarray(table["block"] * matchups + table["matchup"])


def files_on_disk(run: Path) -> list[Path]:
    return sorted((run / "hands").glob("*.parquet"))


def _checked_files(run: Path) -> list[Path]:
    manifest, files = read_manifest(run), read_index(run)
    if files is None and not migrate.seals_outputs(manifest.format_version):
        has_all = read_yaml(run / "config.yaml").get("record") == "all"
        paths = files_on_disk(run)
        migrate.check_unindexed_hands(run, paths, manifest.hands_played if has_all else 0)
        return paths
    if files is None:
        if manifest.hands_played:
            raise RunError(f"{run / INDEX}, or a page of it, is missing or damaged.")
        return []
    for file in files:
        if damage := file.damage(run):
            raise RunError(damage)
    if any(file.is_short for file in files):
        warnings.warn(
            f"{run} lacks some recorded hands: they were lost, and did not play the same again.",
            stacklevel=2,
        )
    return [file.path(run) for file in files if file.hands]


def hand_files(run: Path) -> list[Path]:
    """All the run's files of hands, in order. Raises RunError if any is missing or damaged."""
    try:
        return _checked_files(run)
    except RunError as error:
        raise RunError(f"{error} `tournament resume` records the hands again.") from None


def sound_hand_files(run: Path) -> Iterator[Path]:
    """The files of hands that are not damaged. Each is checked only when it is reached."""
    if (files := read_index(run)) is not None:
        yield from (file.path(run) for file in files if file.hands and not file.damage(run))
    elif not migrate.seals_outputs(read_manifest(run).format_version):
        yield from files_on_disk(run)
