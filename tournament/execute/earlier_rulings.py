"""Reading from a ledger what a stopping rule of another revision decided."""

import numpy as np

from tournament.records.rows import Rows, hands_dealt, last_of
from tournament.stats.stopping import Stopper
from tournament.store.manifest import EarlierRulings


class RulingsReader:
    """Notes which matchups the saved rows show in play, and holds a stopper to that.

    The stopper still sees every row, so that it has all the evidence when it takes over.
    """

    def __init__(self, earlier: EarlierRulings, matchups: int) -> None:
        self._earlier = earlier
        self.rows = self._hands = 0
        self._last = (-1, matchups - 1)  # The block and the matchup of the last row.
        self._last_blocks = np.full(matchups, -1)  # By matchup.

    @property
    def rows_left(self) -> int | None:
        """None if the rulings hold to the end of the ledger."""
        return None if self._earlier.rows is None else self._earlier.rows - self.rows

    @property
    def is_over(self) -> bool:
        """Whether every matchup has stopped."""
        return self._is_at_end and self._earlier.is_over

    @property
    def _is_at_end(self) -> bool:
        """Whether the rows have come as far as the manifest had. Its rulings hold only there."""
        return self._hands >= self._earlier.hands

    def add(self, rows: Rows) -> None:
        self.rows += len(rows)
        self._hands += hands_dealt(rows)
        self._last = last_of(rows)
        np.maximum.at(self._last_blocks, rows["matchup"], rows["block"])

    def reseat(self) -> None:
        """The line-ups are new, and so every matchup plays again."""
        self._last_blocks[:] = self._last[0]

    def overrule(self, stopper: Stopper, next_block: int) -> None:
        """Undo whatever the stopper decided for itself before `next_block`."""
        earlier, (block, matchup) = self._earlier, self._last
        playing = self._last_blocks == block
        if not (self._is_at_end and earlier.is_complete):
            # The last block may not have come to these yet.
            playing[matchup + 1 :] |= self._last_blocks[matchup + 1 :] == block - 1
        picked = earlier.confirmed_from
        if picked is not None and (picked <= next_block or self._is_at_end):
            stopper.overrule(playing, self._last_blocks, earlier.winner)
            stopper.confirmed_from = picked
        else:
            stopper.overrule(playing, self._last_blocks, None)
            stopper.confirmed_from = None
        stopper.cut = earlier.cut
