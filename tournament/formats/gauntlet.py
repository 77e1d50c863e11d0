"""The line-ups of a gauntlet or a race."""

from dataclasses import dataclass

import numpy as np

from tournament.formats.round_robin import Integers, Lineups, RoundRobin


@dataclass(frozen=True)
class Gauntlet:
    """Each candidate in turn joins every table of the field. The candidates are the first bots."""

    candidates: int
    field: RoundRobin  # Of the other bots, for one seat less.

    @property
    def possible(self) -> int:
        return self.candidates * self.field.possible

    @property
    def is_sampled(self) -> bool:
        return self.field.is_sampled

    @property
    def matchups(self) -> int:
        return self.candidates * self.field.matchups

    def reseats(self, left: Integers) -> bool:
        return self.field.reseats(self._field_of(left))

    def can_go_on(self, left: Integers) -> bool:
        return 0 < len(self._field_of(left)) < len(left)

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        tables = self.field.matchups
        candidate = rows // tables % self.candidates
        table = rows // self.matchups * tables + rows % tables
        kept, others = self.field.lineups_among(np.unique(table), self._field_of(left))
        is_played = np.isin(table, kept) & np.isin(candidate, left)
        others = others[kept.searchsorted(table[is_played])] + self.candidates
        return rows[is_played], np.column_stack([candidate[is_played], others])

    def _field_of(self, left: Integers) -> Integers:
        return left[left >= self.candidates] - self.candidates
