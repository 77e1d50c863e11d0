"""settled.json: the matchups of a large league whose rows are not written into blocks/ again.

Their place in the ledger follows from this file, and they are read from the league's kept rows.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import numpy as np

from tournament.errors import RunError
from tournament.formats.pairing import Reordered
from tournament.formats.round_robin import AllTables
from tournament.records.blocks import Blocks
from tournament.records.rows import LedgerTotals, Results, Rows, joined, table_of
from tournament.stats.rates import Counts, Flags
from tournament.store.files import read_sealed, write_sealed
from tournament.store.hands import row_numbers
from tournament.store.kept_rows import KeptRows
from tournament.store.league import league_command
from tournament.store.ledger import read_segments, segments
from tournament.store.row_keys import RowKeys, in_ledger

SETTLED = "settled.json"


@dataclass(frozen=True)
class Settled:
    """The bots of a heads-up league, and which of them have played each other without a fault."""

    results: str  # The folder of the kept rows, within the league's.
    identities: list[str]
    ranks: list[int]  # Of each bot in a line-up.
    are_settled: list[bool]
    blocks: Blocks
    moves_below: int
    has_luck: bool

    @cached_property
    def keys(self) -> RowKeys:
        return RowKeys(self.identities, self.blocks, self.moves_below)

    @cached_property
    def lineups(self) -> Counts:
        bots = len(self.ranks)
        pairing = Reordered(AllTables(bots, 2, bots * bots, 0), tuple(self.ranks))
        return pairing.lineups(np.arange(pairing.matchups))

    @cached_property
    def matchups(self) -> Flags:
        """For each matchup, whether it is settled."""
        return np.asarray(np.array(self.are_settled)[self.lineups].all(axis=1))

    def write(self, folder: Path) -> None:
        write_sealed(folder / SETTLED, asdict(self), indent=None)


def read_settled(run: Path) -> Settled | None:
    if not (run / SETTLED).exists():
        return None
    if (content := read_sealed(run / SETTLED)) is None:
        raise RunError(f"{run / SETTLED} is damaged. `{league_command(run)}` writes it again.")
    return Settled(blocks=Blocks(**content.pop("blocks")), **content)


class SummedTotals(LedgerTotals):
    """Totals whose digest is of each matchup's sums, so that rows can be added in any order."""

    COLUMNS = ("hands", "decisions", "actions", "chips")

    def __init__(self, matchups: int) -> None:
        super().__init__()
        self.sums: Counts = np.zeros((matchups, 5), np.int64)  # The chips are of two places.

    def add(self, rows: Rows) -> None:
        super().add(rows)
        np.add.at(self.sums, rows["matchup"], table_of(rows, list(self.COLUMNS)))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.sums.astype("<i8").tobytes()).hexdigest()


def empty_totals(run: Path) -> LedgerTotals:
    """Of the kind that gives this folder's digest."""
    settled = read_settled(run)
    return SummedTotals(len(settled.lineups)) if settled else LedgerTotals()


def whole_ledger(run: Path, found: Iterable[tuple[int, Path]] | None = None) -> Iterator[Results]:
    """The rows of the segments that are `found`, or of all, with any settled rows among them."""
    written = read_segments(segments(run).items() if found is None else found)
    settled = read_settled(run)
    if settled and settled.matchups.any():
        yield from _with_settled(run, settled, written)
    else:
        yield from written


def _with_settled(run: Path, settled: Settled, written: Iterable[Results]) -> Iterator[Results]:
    """A block at a time. The ledger's last row is always among those that are written."""

    def refuse(cause: str) -> NoReturn:
        raise RunError(f"{cause} `{league_command(run)}` plays again what is lost.")

    kept = KeptRows(run / settled.results, lambda path: refuse(f"{path} is damaged: remove it."))
    matchups, chosen, first = len(settled.lineups), np.flatnonzero(settled.matchups), 0
    for batch in written:
        while len(batch):
            block, numbers = first // matchups, row_numbers(batch.rows, matchups)
            end = min((block + 1) * matchups, int(numbers[-1]) + 1)
            own, batch = batch.split(int(numbers.searchsorted(end)))
            due = block * matchups + chosen
            due = due[(first <= due) & (due < end) & ~np.isin(due, numbers[: len(own)])]
            first, rows = end, own.rows
            if len(due):
                requests = settled.keys.requests(due, settled.lineups)
                if kept.lacks(keys := settled.keys.of(requests)).any():
                    refuse(f"{run / settled.results} lacks rows of block {block}.")
                found = kept.read(kept.find(keys)).batch.rows
                rows = joined([rows, in_ledger(found, requests, rows.dtype, settled.has_luck)])
                rows = rows[row_numbers(rows, matchups).argsort()]
            if len(rows):
                yield Results(rows, own.incidents)
