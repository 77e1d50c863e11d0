"""Who meets whom."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Lineups = NDArray[np.int64]  # A row for each, of bots by index, one for each seat.


class Pairing(ABC):
    """A run's line-ups. Each matchup plays one in each block, as row `block * matchups + matchup`.

    `left` is always the bots that have not been disqualified, in order.
    """

    @property
    @abstractmethod
    def matchups(self) -> int: ...

    @abstractmethod
    def lineups(self, rows: Integers) -> Lineups:
        """The line-up of each row, with every bot still in. The rows are in order."""

    @property
    def possible(self) -> int:
        """How many line-ups there are. If more than the matchups, each block draws its own."""
        return self.matchups

    @property
    def is_sampled(self) -> bool:
        return self.possible > self.matchups

    def can_go_on(self, left: Integers) -> bool:
        return len(left) > 1

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        """The rows that are still played, and their line-ups."""
        lineups = self.lineups(rows)
        is_played = np.isin(lineups, left).all(axis=1)
        return rows[is_played], lineups[is_played]

    def reseats(self, left: Integers, out: list[int]) -> bool:
        """Whether the matchups get new line-ups, now that the bots `out` have just gone."""
        return False


@dataclass(frozen=True)
class Reordered(Pairing):
    """Another pairing's line-ups, with the bots of each in the order of their `ranks`."""

    pairing: Pairing
    ranks: tuple[int, ...]

    @property
    def matchups(self) -> int:
        return self.pairing.matchups

    @property
    def possible(self) -> int:
        return self.pairing.possible

    def _in_order(self, lineups: Lineups) -> Lineups:
        return np.take_along_axis(lineups, np.array(self.ranks)[lineups].argsort(), axis=1)

    def lineups(self, rows: Integers) -> Lineups:
        return self._in_order(self.pairing.lineups(rows))

    def can_go_on(self, left: Integers) -> bool:
        return self.pairing.can_go_on(left)

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        rows, lineups = self.pairing.lineups_among(rows, left)
        return rows, self._in_order(lineups)

    def reseats(self, left: Integers, out: list[int]) -> bool:
        return self.pairing.reseats(left, out)
