"""The sums of a heads-up league's settled matchups, which give its tables without their rows.

Each sum is of whole numbers, or is of one matchup in the order of its blocks. So it is the same
whatever updates came before.
"""

import io
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tournament.records.rows import Rows, dealt_in, table_of
from tournament.stats.biggest_pots import POTS_SHOWN
from tournament.stats.block_sums import BlockSums
from tournament.stats.rankings import Ranking
from tournament.stats.rates import Counts, Flags, Rates, Scores
from tournament.stats.totals import RateTotals, Totals
from tournament.stats.worth import SCORED_HANDS, scored_hands
from tournament.store.files import write_whole
from tournament.store.kept_rows import DamagedRows, KeptRows
from tournament.store.row_keys import RowKeys, in_ledger
from tournament.store.settled import Settled, SummedTotals
from tournament.worker.job import Job

_FILE = "sums.npz"
_ROWS_AT_A_TIME = 65_536
_CELLS = 1 << 21  # Blocks times pairs of bots, at a time.


def _numbered(identities: list[str]) -> list[str]:
    """Entries that are alike are told apart by their order."""
    seen: Counter[str] = Counter()
    names = []
    for identity in identities:
        names.append(f"{identity}-{seen[identity]}")
        seen[identity] += 1
    return names


class KeptSums:
    """Sums for each matchup, and for each block and bot. `settled` says which matchups they have.

    They start with none. `load` takes in what the last update saved.
    """

    def __init__(self, job: Job, settled: Settled, kept: KeptRows, folder: Path) -> None:
        self._job, self.settled, self._kept, self._path = job, settled, kept, folder / _FILE
        self._lineups, row = settled.lineups, job.row_type
        self._terms = repr((settled.blocks, settled.moves_below, settled.has_luck, row))
        self._columns = [name for name in row.names or () if row[name].shape and name != "bots"]
        self._added = ["dealt_in", *(SCORED_HANDS if job.is_fitted else [])]  # No row has these.
        self._columns += ["at_risk", *self._added]
        self.totals = SummedTotals(len(self._lineups))
        self._rates = Rates(job.info, *self._lineups.shape)
        self._by_block = np.zeros((len(self._columns), job.blocks.count, len(job.bots)), np.int64)
        self._of_faulty = np.zeros_like(self._by_block)  # These count, but are not saved.
        # For each matchup, the pot and the block of its two rows with the biggest pots.
        self._top_pots = np.zeros((len(self._lineups), 2, 2), np.int64)
        self._is_as_saved = False

    def load(self, unsettled: Collection[str]) -> None:
        """Take the saved sums, less those of bots that have left or are named here.

        Sums that cannot be trusted are left out, and so are worked out again from the rows.
        """
        try:
            with np.load(self._path) as file:
                saved = {name: file[name] for name in file.files}
            files = set(map(tuple, saved["files"].tolist()))
            if saved["terms"] == self._terms and files <= set(self._kept.versions()):
                self._take(saved, unsettled)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile, RuntimeError, DamagedRows):
            pass

    def _take(self, saved: dict[str, Counts], unsettled: Collection[str]) -> None:
        names, identities = self._job.info.bots, _numbered(self.settled.identities)
        numbers = {each: n for n, each in enumerate(identities) if names[n] not in unsettled}
        now = np.array([numbers.get(each, -1) for each in saved["bots"].tolist()])
        stays, lineups = (now >= 0) & saved["are_settled"].astype(bool), saved["lineups"]
        is_kept = stays[lineups].all(axis=1)
        leaving = np.flatnonzero(saved["are_settled"][lineups].all(axis=1) & ~is_kept)
        # With so many gone, it is as quick to add up the rest afresh.
        if len(leaving) >= is_kept.sum() or not self._subtract(saved, leaving):
            return
        matchup_of = np.zeros((len(names), len(names)), np.int64)
        matchup_of[*self._lineups.T] = np.arange(len(self._lineups))
        matchups = matchup_of[*now[lineups[is_kept]].T]
        self.totals.sums[matchups] = saved["totals"][is_kept]
        self._top_pots[matchups] = saved["top_pots"][is_kept]
        self._rates.sums[:, matchups] = saved["rates"][:, is_kept]
        self._rates.swing[matchups] = saved["swing"][is_kept]
        self._by_block[:, :, now[stays]] = saved["by_block"][:, :, stays]
        are_settled = np.isin(np.arange(len(names)), now[stays]).tolist()
        self.settled = replace(self.settled, are_settled=are_settled)
        self._is_as_saved = not len(leaving)

    def _subtract(self, saved: dict[str, Counts], leaving: Counts) -> bool:
        """Take these matchups out of the bots' sums. Says whether their rows are as they were."""
        blocks, lineups, kept = self._job.blocks, saved["lineups"], self._kept
        if not len(leaving):
            return True
        maker = RowKeys(saved["bots"].tolist(), blocks, self.settled.moves_below)
        numbers = np.add.outer(np.arange(blocks.count) * len(lineups), leaving).ravel()
        requests, totals = maker.requests(numbers, lineups), SummedTotals(len(lineups))
        kept.keep_to(keys := maker.of(requests))
        if kept.lacks(keys).any():
            return False
        for start in range(0, len(keys), _ROWS_AT_A_TIME):
            some = slice(start, start + _ROWS_AT_A_TIME)
            found = kept.read(kept.find(keys[some])).batch.rows
            rows = in_ledger(found, requests[some], self._job.row_type, self.settled.has_luck)
            self._add_by_block(saved["by_block"], rows, -1)
            totals.add(rows)
        return np.array_equal(totals.sums[leaving], saved["totals"][leaving])

    def _add_by_block(self, sums: Counts, rows: Rows, sign: int = 1) -> None:
        cells = (rows["block"][:, None] * sums.shape[2] + rows["bots"]).ravel()
        others = {"at_risk": rows["at_risk"].repeat(2), "dealt_in": dealt_in(rows)}
        others |= scored_hands(rows) if self._job.is_fitted else {}
        for total, name in zip(sums, self._columns, strict=True):
            values = others[name] if name in others else rows[name]
            np.add.at(total.reshape(-1), cells, sign * values.ravel())

    def add(self, rows: Rows, is_faulty: Flags, is_out: Flags) -> None:
        """Take the ledger's next rows. The flags are by bot."""
        if not len(rows := rows[~self.settled.matchups[rows["matchup"]]]):
            return
        self.totals.add(rows)
        for block in np.split(rows, np.flatnonzero(np.diff(rows["block"])) + 1):
            sums = BlockSums(block, self._job.info)
            scores = Scores(sums.won, sums.trials, sums.swing)[None]
            self._rates.add(scores, sums.matches, at=block["matchup"])
            self._add_pots(block)
        is_clean = ~is_faulty[rows["bots"]].any(axis=1)
        self._add_by_block(self._by_block, rows[is_clean])
        self._add_by_block(self._of_faulty, rows[~is_clean & ~is_out[rows["bots"]].any(axis=1)])

    def _add_pots(self, block: Rows) -> None:
        tops = self._top_pots
        block = block[block["top_pot"] > tops[block["matchup"], 1, 0]]
        tops[block["matchup"], 1] = table_of(block, ["top_pot", "block"])
        passed = block["matchup"][block["top_pot"] > tops[block["matchup"], 0, 0]]
        tops[passed] = tops[passed, ::-1]

    def rows_with_biggest_pots(self) -> Counts:
        """The numbers of the settled rows that may hold any of the league's biggest pots."""
        chosen, matchups = np.flatnonzero(self.settled.matchups), len(self._lineups)
        pots, blocks = self._top_pots[chosen].reshape(-1, 2).T
        best = np.lexsort((blocks, -pots))[:POTS_SHOWN]
        # A matchup that has two of them may have more, in any of its blocks.
        starts, doubled = np.arange(self._job.blocks.count) * matchups, best[best % 2 == 1]
        whole = np.add.outer(starts, chosen[doubled // 2]).ravel()
        return np.union1d(blocks[best] * matchups + chosen[best // 2], whole)

    def save(self, is_faulty: Flags) -> None:
        """Call this once all rows are added. Every bot without a fault is then settled."""
        if self._is_as_saved and self.settled.are_settled == (~is_faulty).tolist():
            return
        content = io.BytesIO()
        np.savez(
            content,
            terms=self._terms,
            files=self._kept.versions(),
            bots=_numbered(self.settled.identities),
            are_settled=~is_faulty,
            lineups=self._lineups,
            totals=self.totals.sums,
            top_pots=self._top_pots,
            rates=self._rates.sums,
            swing=self._rates.swing,
            by_block=self._by_block,
        )
        write_whole(self._path, content.getvalue())

    def table_totals(self, ranking: Ranking, is_out: Flags) -> Totals:
        """What `Totals` would make of the whole ledger."""
        info, bots = ranking.info, len(is_out)
        counts = ~is_out[self._lineups].any(axis=1)
        cells = self._lineups[counts] * bots + self._lineups[counts, ::-1]
        rates, chips = Rates(info, bots * bots), np.zeros(bots * bots, np.int64)
        rates.sums[:, cells] = self._rates.sums[:, counts]
        rates.swing[cells], chips[cells] = self._rates.swing[counts], self.totals.sums[counts, -2:]
        return Totals(self._block_sums, ranking, RateTotals.of(rates, chips, info))

    def _block_sums(self) -> Iterator[BlockSums]:
        """A row for each block and bot, with the sums of all its matchups in the first place."""
        job, bots = self._job, len(self._job.bots)
        row_type = [*job.row_type.descr, *((name, "i8", 2) for name in self._added)]
        most = max(1, _CELLS // bots**2)
        for start in range(0, job.blocks.count, most):
            blocks = np.arange(start, min(start + most, job.blocks.count))
            rows = np.zeros(len(blocks) * bots, row_type)
            rows["block"] = blocks.repeat(bots)
            rows["hands"] = job.blocks.sizes(rows["block"])
            rows["bots"] = np.tile(np.arange(bots), len(blocks))[:, None]
            sums = self._by_block[:, blocks] + self._of_faulty[:, blocks]
            for name, values in zip(self._columns, sums, strict=True):
                (rows[name] if name == "at_risk" else rows[name][:, 0])[:] = values.ravel()
            yield BlockSums(rows, job.info)
