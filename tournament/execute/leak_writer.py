"""Keeping a run's counts of leaks in step with its ledger, and adding up the earlier ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np

from tournament.formats.registry import format_of
from tournament.records.incidents import Incident
from tournament.records.rows import Rows
from tournament.records.run_info import Rulings, RunInfo
from tournament.stats.block_sums import block_sums_of
from tournament.stats.rates import Counts
from tournament.store import leaks
from tournament.store.leaks import CountFinder, SavedSums
from tournament.store.ledger import read_segment, segments


def counted_below(
    ledger: Iterable[Rows], info: RunInfo, block: int, disqualified: list[str], rulings: Rulings
) -> Iterator[Rows]:
    """The rows that count, in whole blocks, up to this block."""
    ranking = format_of(info).ranking(info, rulings)
    early = takewhile(len, (rows[rows["block"] < block] for rows in ledger))
    for whole in block_sums_of(early, info, disqualified, is_complete=True):
        if part := ranking.rated_part(whole):
            yield part.rows


class LeakWriter:
    """Collects the counts of the rows that wait to go into the ledger."""

    def __init__(self, run: Path, info: RunInfo) -> None:
        self._run, self._info = run, info
        self._keys: list[Counts] = []
        self._counts: list[bytes] = []
        self._bytes = 0
        self._looked_at = -1  # The ledger's last block, when the recent counts were last measured.

    @property
    def is_full(self) -> bool:
        return self._bytes >= leaks.FILE_BYTES

    def add(self, rows: Rows, counts: list[bytes]) -> None:
        self._keys.append(leaks.keys_of(rows))
        self._counts += counts
        self._bytes += sum(map(len, counts))

    def flush(self, first: int) -> None:
        """Write the file of the segment that is about to be written."""
        if self._keys:
            leaks.write_counts(self._run, first, np.concatenate(self._keys), self._counts)
            self._keys, self._counts, self._bytes = [], [], 0

    def forget_from(self, block: int) -> None:
        """Call this before the ledger loses rows that may be played otherwise."""
        if not self._info.leaks:
            return
        if block < leaks.sound_sums(self._run, len(self._info.bots)).sums.block:
            leaks.sums_path(self._run).unlink()

    def add_up(self, last_block: int, disqualified: Sequence[Incident], rulings: Rulings) -> None:
        """Add up whatever is due. The ledger must be whole, and reach the `last_block`."""
        if last_block == self._looked_at:
            return
        self._looked_at, run = last_block, self._run
        if (
            sum(path.stat().st_size for path in leaks.count_files(run).values())
            < leaks.RECENT_BYTES
        ):
            return
        saved, found = leaks.sound_sums(run, len(self._info.bots)), segments(run)
        while (cut := leaks.next_cut(run, found, saved.sums.block)) is not None:
            # Later rulings are not heeded, since it is a matter of timing whether they are known.
            out = sorted({*saved.disqualified, *(b.bot for b in disqualified if b.block < cut)})
            is_picked = rulings.confirmed_from is not None and rulings.confirmed_from < cut
            saved = self._sums_below(cut, saved, out, rulings if is_picked else Rulings())
            leaks.write_sums(run, saved)
            self._remove_below(cut)

    def _sums_below(
        self, cut: int, saved: SavedSums, out: list[str], rulings: Rulings
    ) -> SavedSums:
        found, sums = segments(self._run), saved.sums
        after = SavedSums(sums, out, rulings.confirmed_from or -1)
        # The start of the ledger is read only if other rows of it may count than did before.
        is_as_before = (out, after.confirmed_from) == (saved.disqualified, saved.confirmed_from)
        has_start = not sums.block or not is_as_before
        start = 0 if has_start else min(leaks.count_files(self._run))
        ledger = (read_segment(path).rows for first, path in found.items() if first >= start)
        counted = counted_below(ledger, self._info, cut, out, rulings)
        sums.go_on(counted, CountFinder(self._run, found), has_start)
        sums.block = cut
        return after

    def _remove_below(self, block: int) -> None:
        """Remove the files that have no later block, and any that no segment has."""
        found = segments(self._run)
        ends = dict(pairwise([*found, 2**62]))
        for first, path in leaks.count_files(self._run).items():
            keys = leaks.read_counts(self._run, first)[0][: ends.get(first, first) - first]
            if (keys[:, 0] >= block).any():
                return
            path.unlink()
