"""hands.json: which files hands/ should hold, and a checksum of each."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tournament.errors import RunError
from tournament.store.sealed_json import read_sealed, write_sealed

INDEX = "hands.json"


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
    if (content := read_sealed(run / INDEX)) is None:
        return None
    return [HandFile(Position(*each.pop("start")), **each) for each in content["files"]]


def write_index(run: Path, files: list[HandFile]) -> None:
    write_sealed(run / INDEX, {"files": [vars(file) for file in files]}, indent=None)
