"""The keys of a league's kept rows, which do not depend on who else is in the league."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tournament.records.blocks import Blocks
from tournament.records.rows import NOT_COUNTED, BlockRequests, Rows, luck_column_of, request_type

Keys = NDArray[np.int64]


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finishing steps, after which each bit depends on all the others."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


class RowKeys:
    """Gives each row a number that follows from its hands and from the bots that play them.

    `identities` has a digest for each bot. The number is odd for a row that must have its moves,
    which is one that starts below the hand `moves_below` of its matchup.
    """

    def __init__(self, identities: Sequence[str], blocks: Blocks, moves_below: int) -> None:
        self.identities, self.blocks, self.moves_below = list(identities), blocks, moves_below
        self._bots = np.array([int(each[:16], 16) for each in identities], np.uint64)

    def spans(self, rows: Rows) -> tuple[Keys, Keys]:
        """The number of each row's first hand within its matchup, and of the hand past its last."""
        blocks, index = np.unique(rows["block"], return_inverse=True)
        firsts = np.array([self.blocks.start(block) for block in blocks.tolist()], np.int64)
        return firsts[index], (firsts + self.blocks.sizes(blocks))[index]

    def of(self, rows: Rows) -> Keys:
        (first, end), lineups = self.spans(rows), rows["bots"]
        keys = _mixed(_mixed(first.astype(np.uint64)) + end.astype(np.uint64))
        for place in range(lineups.shape[1]):
            # One bot in two seats is not two bots that are alike.
            is_repeat = lineups[:, place] == lineups[:, place - 1]
            keys = _mixed((keys ^ self._bots[lineups[:, place]]) + is_repeat)
        return np.asarray((keys >> np.uint64(2)).astype(np.int64) * 2 + (first < self.moves_below))

    def requests(self, numbers: Keys, lineups: NDArray[np.int64]) -> BlockRequests:
        """The rows of these numbers in a ledger. `lineups` has those of all its matchups."""
        requests = np.empty(len(numbers), request_type(lineups.shape[1]))
        requests["block"], requests["matchup"] = np.divmod(numbers, len(lineups))
        requests["hands"] = self.blocks.sizes(requests["block"])
        requests["bots"] = lineups[requests["matchup"]]
        return requests


def in_ledger(
    kept: Rows, requests: BlockRequests, row_type: np.dtype[np.void], has_luck: bool
) -> Rows:
    """The kept rows, changed in place into the answers to these requests."""
    rows = kept.view(row_type)
    for column in ("block", "matchup", "bots"):
        rows[column] = requests[column]
    if not has_luck:
        rows[luck_column_of(row_type.names or ())] = 0
        rows["squares"] = NOT_COUNTED
    return rows
