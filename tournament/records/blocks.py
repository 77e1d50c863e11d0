"""Cutting a matchup's hands into blocks of whole matches."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

BLOCKS_PER_SIZE = 128
HANDS_AN_ENTRANT = 12  # About what an event takes, for sizing its blocks and tasks.


@dataclass(frozen=True)
class Blocks:
    """A block's size depends on its index alone, so a longer run starts as a shorter one does."""

    hands: int  # In a matchup. Where there are events, all here counts those in place of hands.
    match_hands: int  # In a match, all seatings counted.
    max_block: int  # In matches.

    def start(self, block: int) -> int:
        """The number of the block's first hand."""
        matches, size = 0, 1
        while block >= BLOCKS_PER_SIZE and size < self.max_block:
            matches += BLOCKS_PER_SIZE * size
            block -= BLOCKS_PER_SIZE
            size = min(2 * size, self.max_block)
        return min((matches + block * size) * self.match_hands, self.hands)

    def holding(self, hand: int) -> int:
        """The last block that starts at or before this hand of a matchup."""
        return bisect_right(range(self.count), hand, key=self.start) - 1

    def sizes(self, blocks: NDArray[np.int64]) -> NDArray[np.int64]:
        """How many hands each has."""
        doublings = np.minimum(blocks // BLOCKS_PER_SIZE, self.max_block.bit_length())
        sizes: NDArray[np.int64] = np.minimum(1 << doublings, self.max_block) * self.match_hands
        sizes[blocks == self.count - 1] = self.hands - self.start(self.count - 1)
        return sizes

    @cached_property
    def count(self) -> int:
        return bisect_left(range(self.hands), self.hands, key=self.start)


def default_max_block(match_hands: int, all_native: bool) -> int:
    """As many matches as keep a block brief, even with the slowest bots of their kind."""
    return max(1, (32_768 if all_native else 1024) // match_hands)
