"""The line-ups of sit-and-gos and multi-table events."""

from dataclasses import dataclass

import numpy as np

from tournament.formats.round_robin import Integers, Lineups, RoundRobin


@dataclass(frozen=True)
class Events:
    """One matchup, whose line-up is the bots that fill each event: all, if there is room."""

    bots: int
    width: int  # Of a line-up.
    key: int

    matchups = 1

    @property
    def is_sampled(self) -> bool:
        return self.bots > self.width

    def reseats(self, left: Integers) -> bool:
        return len(left) < self.bots

    def can_go_on(self, left: Integers) -> bool:
        return len(left) >= min(self.bots, 2)

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        """With too few bots left, they repeat, and the engine counts each once."""
        if len(left) <= self.width:
            return rows, np.tile(np.resize(left, self.width), (len(rows), 1))
        return rows, left[self._tables(len(left)).lineups(rows)]

    def _tables(self, bots: int) -> RoundRobin:
        """In each run of its few line-ups, every bot plays equally often."""
        return RoundRobin(bots, self.width, 1, self.key)
