"""leaks/: the counts behind `run.leaks`, in space that does not grow with the run.

The latest rows have their own counts, in a file for each segment of the ledger, which is written
before it. So they can still be left out, as a disqualified bot's are. Once they pass RECENT_BYTES
they are added into one file of sums, at a block that follows from the rows alone.
"""

import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tournament.errors import RunError
from tournament.records.rows import Rows, table_of
from tournament.stats.leak_sums import LeakSums
from tournament.stats.rates import Counts
from tournament.store.files import write_whole

FOLDER = "leaks"
RECENT_BYTES = 64 << 20
FILE_BYTES = 8 << 20  # Of counts in memory, before they are written.
_SUMS = "sums.npz"
_KEY = ["block", "matchup", "hands", "actions"]  # No row that was played otherwise has the same.
_ENTRY_BYTES = 8 * (len(_KEY) + 1)


def counts_path(run: Path, first: int) -> Path:
    return run / FOLDER / f"{first:015d}.counts"


def count_files(run: Path) -> dict[int, Path]:
    """Those on disk, in order, by the number of rows before each."""
    paths = sorted((run / FOLDER).glob("*.counts"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def keys_of(rows: Rows) -> Counts:
    return table_of(rows, _KEY)


def write_counts(run: Path, first: int, keys: Counts, counts: list[bytes]) -> None:
    """The number of rows, each one's key and size, their counts, and a CRC-32."""
    entries = np.column_stack([keys, list(map(len, counts))]).astype("<i8")
    content = b"".join([len(counts).to_bytes(8, "little"), entries.tobytes(), *counts])
    (run / FOLDER).mkdir(exist_ok=True)
    write_whole(counts_path(run, first), content + zlib.crc32(content).to_bytes(4, "little"))


def read_counts(run: Path, first: int) -> tuple[Counts, list[bytes]]:
    """Some rows' keys, and their counts. A file that is missing or damaged has none."""
    with suppress(OSError, ValueError, OverflowError):
        content = counts_path(run, first).read_bytes()
        if zlib.crc32(memoryview(content)[:-4]).to_bytes(4, "little") == content[-4:]:
            rows = int.from_bytes(content[:8], "little")
            entries = np.frombuffer(content, "<i8", rows * (len(_KEY) + 1), 8).reshape(rows, -1)
            ends = np.append(8 + entries.nbytes, entries[:, -1]).cumsum().tolist()
            return entries[:, :-1], [content[start:stop] for start, stop in pairwise(ends)]
    return np.empty((0, len(_KEY)), np.int64), []


def _recent(run: Path, segments: Iterable[int]) -> Iterator[tuple[Counts, list[bytes]]]:
    """Those of each segment. A file keeps any rows that were cut from its segment."""
    for first, end in pairwise([*segments, 2**62]):
        keys, counts = read_counts(run, first)
        if counts:
            yield keys[: end - first], counts[: end - first]


def _as_bytes(keys: Counts) -> list[bytes]:
    """These are far quicker to make than tuples."""
    return list(np.ascontiguousarray(keys).view(f"V{8 * len(_KEY)}").ravel().tolist())


class CountFinder:
    """Finds the counts of rows of these segments, which must be asked for in order."""

    def __init__(self, run: Path, segments: Iterable[int]) -> None:
        self._files = _recent(run, segments)
        self._counts: dict[bytes, bytes] = {}
        self._last = -1, -1  # The block and the matchup of the last row of those.

    def __call__(self, rows: Rows) -> list[bytes | None]:
        wanted = _as_bytes(keys_of(rows))
        found: list[bytes | None] = []
        blocks, matchups = rows["block"], rows["matchup"]
        while True:
            block, matchup = self._last
            end = ((blocks < block) | ((blocks == block) & (matchups <= matchup))).sum()
            found += map(self._counts.get, wanted[len(found) : end])
            if len(found) == len(wanted) or (file := next(self._files, None)) is None:
                return found + [None] * (len(wanted) - len(found))
            keys, counts = file
            self._counts = dict(zip(_as_bytes(keys), counts, strict=True))
            self._last = int(keys[-1, 0]), int(keys[-1, 1])


def next_cut(run: Path, segments: Iterable[int], start: int) -> int | None:
    """The block below which the counts from block `start` on are due to be added up, if any.

    The ledger's last block never is, since a longer run may play it otherwise.
    """
    size, cut = 0, None
    for keys, counts in _recent(run, segments):
        blocks = keys[:, 0]
        sizes = (
            size + ((np.array(list(map(len, counts))) + _ENTRY_BYTES) * (blocks >= start)).cumsum()
        )
        if cut is None and (size := int(sizes[-1])) >= RECENT_BYTES:
            cut = int(blocks[sizes.searchsorted(RECENT_BYTES)]) + 1
        if cut is not None and blocks[-1] >= cut:
            return cut
    return None


@dataclass(frozen=True)
class SavedSums:
    """The sums of the earlier rows, and what settled which of those rows count."""

    sums: LeakSums
    disqualified: list[str]
    confirmed_from: int  # As in a race's rulings, or -1.


def sums_path(run: Path) -> Path:
    return run / FOLDER / _SUMS


def write_sums(run: Path, saved: SavedSums) -> None:
    sums, content = saved.sums, io.BytesIO()
    is_used = sums.sums.any(axis=2)
    np.savez(
        content,
        blocks=[sums.block, saved.confirmed_from],
        is_used=is_used,
        sums=sums.sums[is_used],
        results=sums.results,
        disqualified=np.array(saved.disqualified, str),
    )
    (run / FOLDER).mkdir(exist_ok=True)
    write_whole(sums_path(run), content.getvalue())


def read_sums(run: Path, bots: int) -> SavedSums:
    """They are of no rows if the file is missing. Raises RunError if it is damaged."""
    sums = LeakSums.empty(bots)
    try:
        with np.load(sums_path(run)) as file:
            sums.block, confirmed_from = file["blocks"].tolist()
            sums.sums[file["is_used"]], sums.results[:] = file["sums"], file["results"]
            return SavedSums(sums, file["disqualified"].tolist(), confirmed_from)
    except (FileNotFoundError, NotADirectoryError):
        return SavedSums(sums, [], -1)
    except (OSError, ValueError, LookupError, EOFError, BadZipFile, RuntimeError):
        raise RunError(f"{sums_path(run)} is damaged.") from None


def sound_sums(run: Path, bots: int) -> SavedSums:
    """As `read_sums`, but a damaged file is as one that is missing."""
    with suppress(RunError):
        return read_sums(run, bots)
    return SavedSums(LeakSums.empty(bots), [], -1)


def all_sums(run: Path, bots: int, segments: Iterable[int], counted: Iterable[Rows]) -> LeakSums:
    """The sums of all the whole blocks that are `counted`. Raises RunError."""
    sums = sound_sums(run, bots).sums
    try:
        sums.go_on(counted, CountFinder(run, segments))
    except ValueError as error:
        raise RunError(f"{run / FOLDER} has a file that is not this run's: {error}.") from None
    return sums
