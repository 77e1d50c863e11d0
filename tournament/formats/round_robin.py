"""A round robin: every line-up of the bots plays the same deals."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from tournament.config.checks import whole
from tournament.config.schema import RunConfig
from tournament.formats.base import Format
from tournament.formats.keys import Key
from tournament.formats.pairing import Integers, Lineups, Pairing

MAX_MATCHUPS = 200_000


@dataclass(frozen=True)
class AllTables(Pairing):
    """Every way to fill a table with the bots, or a balanced sample if those are too many.

    With fewer bots than seats all repeat evenly, and line-ups differ in who has the other seats.
    """

    bots: int
    seats: int
    max_matchups: int
    key: int

    @cached_property
    def possible(self) -> int:
        return math.comb(self.bots, self.seats % self.bots)

    @cached_property
    def matchups(self) -> int:
        if self.possible <= max(self.max_matchups, self._cycle):
            return self.possible
        return max(1, self.max_matchups // self._cycle) * self._cycle

    def lineups(self, rows: Integers) -> Lineups:
        blocks, matchups = np.divmod(rows, self.matchups)
        if self.is_sampled:
            drawn, index = np.unique(blocks, return_inverse=True)
            chosen = np.stack([self._sample(block) for block in drawn.tolist()])[index, matchups]
        else:
            chosen = self._all[matchups]
        repeats = np.tile(np.arange(self.bots), self.seats // self.bots)
        everyone = np.broadcast_to(repeats, (len(rows), len(repeats)))
        return np.hstack([everyone, chosen])

    def reseats(self, left: Integers, out: list[int]) -> bool:
        """The bots left get new line-ups if merely dropping some would leave few or none."""
        return len(left) < self.bots and (len(left) < self.seats or self.is_sampled)

    def can_go_on(self, left: Integers) -> bool:
        return len(left) >= min(self.bots, 2)

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        if len(left) == self.bots:
            return rows, self.lineups(rows)
        if not self.reseats(left, []):
            return super().lineups_among(rows, left)
        return rows, left[replace(self, bots=len(left)).lineups(rows)]

    @property
    def _cycle(self) -> int:
        """The fewest line-ups that can give every bot the same number of seats."""
        return self.bots // math.gcd(self.bots, self.seats)

    @cached_property
    def _all(self) -> Lineups:
        if self.seats % self.bots == 2:  # The same order, without a tuple for each of many pairs.
            return np.column_stack(np.triu_indices(self.bots, 1))
        return np.array(list(combinations(range(self.bots), self.seats % self.bots)), np.int64)

    def _sample(self, block: int) -> Lineups:
        """Line-ups cut from shuffled rings of the bots, so that all play equally often.

        Each block draws its own. The rates are then those of the full round robin, and their
        intervals take in the luck of the draw.
        """
        rings = self.matchups // self._cycle
        noise = hashlib.shake_256(f"{self.key}:{block}".encode()).digest(8 * rings * self.bots)
        orders = np.frombuffer(noise, "<u8").reshape(rings, self.bots).argsort(kind="stable")
        size = self.seats % self.bots
        chosen = orders[:, np.arange(self._cycle * size) % self.bots].reshape(-1, size)
        return np.sort(chosen)


class RoundRobin(Format):
    """Every line-up of the bots plays the same deals."""

    name = "round_robin"
    keys: ClassVar = {
        "max_matchups": Key(
            "The most line-ups that play. Of more, a balanced sample does.", whole(1, MAX_MATCHUPS)
        )
    }

    def filled_in(self, config: RunConfig, candidates: int, field: int) -> dict[str, Any]:
        """Heads-up there is no limit unless one is given: all pairs play."""
        if config.seats == 2 or config.format["max_matchups"]:
            return {}
        return {"max_matchups": max(config.fallbacks.max_matchups, candidates)}

    def pairing(self, config: RunConfig, candidates: int, field: int, key: int) -> Pairing:
        assert config.seats is not None
        most = config.format["max_matchups"] or math.comb(candidates, 2)
        return AllTables(candidates, config.seats, most, key)
