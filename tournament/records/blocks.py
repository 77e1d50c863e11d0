"""Cutting a matchup into blocks of whole matches."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

BLOCKS_PER_SIZE = 128
FIRST_STAGE_HANDS = 128


@dataclass(frozen=True)
class Blocks:
    """How each matchup is cut up. Lengths and sizes are in hands, or in events if the run has any.

    A block's size depends on its index alone, so a longer run starts as a shorter one does.
    """

    length: int  # Of a matchup.
    match_size: int  # With all its seatings counted.
    max_block: int  # In matches.

    def start(self, block: int) -> int:
        """The number of the block's first hand or event."""
        matches, size = 0, 1
        while block >= BLOCKS_PER_SIZE and size < self.max_block:
            matches += BLOCKS_PER_SIZE * size
            block -= BLOCKS_PER_SIZE
            size = min(2 * size, self.max_block)
        return min((matches + block * size) * self.match_size, self.length)

    def holding(self, number: int) -> int:
        """The last block that starts at or before this hand or event of a matchup."""
        return bisect_right(range(self.count), number, key=self.start) - 1

    def stage_of(self, block: int) -> range:
        """The blocks that `luck=fitted` scores with the same stand-ins as this one.

        A stage begins whenever a matchup's hands have doubled, whatever the run's length.
        """
        endless = replace(self, length=2**62)
        doublings = (endless.start(block) // FIRST_STAGE_HANDS).bit_length()
        end = FIRST_STAGE_HANDS << doublings
        first, stop = (
            bisect_left(range(end), hands, key=endless.start)
            for hands in (end // 2 if doublings else 0, end)
        )
        return range(first, stop)

    def sizes(self, blocks: NDArray[np.int64]) -> NDArray[np.int64]:
        doublings = np.minimum(blocks // BLOCKS_PER_SIZE, self.max_block.bit_length())
        sizes: NDArray[np.int64] = np.minimum(1 << doublings, self.max_block) * self.match_size
        sizes[blocks == self.count - 1] = self.length - self.start(self.count - 1)
        return sizes

    @cached_property
    def count(self) -> int:
        return bisect_left(range(self.length), self.length, key=self.start)


def default_max_block(match_hands: int, needs_python: bool) -> int:
    """As many matches as keep a block brief, even with the slowest bots of their kind."""
    return max(1, (1024 if needs_python else 32_768) // match_hands)
