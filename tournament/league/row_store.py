"""Kept rows, as a job asks for them."""

from dataclasses import dataclass

from tournament.league.job_keys import JobKeys
from tournament.records.rows import BlockRequests
from tournament.stats.rates import Flags
from tournament.store.kept_rows import DamagedRows, KeptRows
from tournament.store.moves import Moves


@dataclass(frozen=True)
class RowStore:
    """It finds the rows that were kept at their last `reopen`."""

    kept: KeptRows
    keys: JobKeys

    def lacks(self, requests: BlockRequests) -> Flags:
        return self.kept.lacks(self.keys.of(requests))

    def are_new(self, requests: BlockRequests) -> Flags:
        return self.kept.are_new(self.kept.find(self.keys.of(requests)))

    def read(self, requests: BlockRequests, with_moves: bool) -> Moves:
        """Only a row whose key asks for its moves is sure to have any. Raises DamagedRows."""
        if self.kept.lacks(keys := self.keys.of(requests)).any():
            raise DamagedRows
        found = self.kept.read(self.kept.find(keys), with_moves and keys % 2 == 1)
        return self.keys.in_ledger(found, requests)
