"""The line-ups of a round robin."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

Lineup = tuple[int, ...]  # Bots by index, one for each seat.

DEFAULT_MATCHUPS = 100


@dataclass(frozen=True)
class RoundRobin:
    """With fewer bots than seats all repeat evenly, and line-ups differ in who has the rest."""

    bots: int
    seats: int
    max_matchups: int
    key: int

    @property
    def possible(self) -> int:
        return math.comb(self.bots, self.seats % self.bots)

    @property
    def is_sampled(self) -> bool:
        return self.possible > max(self.max_matchups, self._cycle)

    @property
    def matchups(self) -> int:
        if not self.is_sampled:
            return self.possible
        return max(1, self.max_matchups // self._cycle) * self._cycle

    def lineups(self, block: int) -> list[Lineup]:
        return self._sample(block) if self.is_sampled else self._all

    @property
    def _everyone(self) -> Lineup:
        return tuple(range(self.bots)) * (self.seats // self.bots)

    @property
    def _cycle(self) -> int:
        """The fewest line-ups that can give every bot the same number of seats."""
        return self.bots // math.gcd(self.bots, self.seats)

    @cached_property
    def _all(self) -> list[Lineup]:
        others = combinations(range(self.bots), self.seats % self.bots)
        return [self._everyone + chosen for chosen in others]

    def _sample(self, block: int) -> list[Lineup]:
        """Line-ups cut from shuffled rings of the bots, so that all play equally often.

        Each block draws its own. The rates are then those of the full round robin, and their
        intervals take in the luck of the draw.
        """
        rings = self.matchups // self._cycle
        noise = hashlib.shake_256(f"{self.key}:{block}".encode()).digest(8 * rings * self.bots)
        orders = np.frombuffer(noise, "<u8").reshape(rings, self.bots).argsort(kind="stable")
        size = self.seats % self.bots
        chosen = orders[:, np.arange(self._cycle * size) % self.bots].reshape(-1, size)
        return [self._everyone + tuple(row) for row in np.sort(chosen).tolist()]


def default_max_matchups(bots: int, seats: int) -> int:
    """Saved configs leave this out, so it cannot change."""
    return max(1, math.comb(bots, 2)) if seats == 2 else max(DEFAULT_MATCHUPS, bots)
