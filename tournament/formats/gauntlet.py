"""A gauntlet: each candidate meets the same field on the same deals."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.base import Format
from tournament.formats.pairing import Integers, Lineups, Pairing
from tournament.formats.round_robin import MAX_MATCHUPS, AllTables, RoundRobin
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted
from tournament.stats.stopping import CandidateStopper, Stopper


@dataclass(frozen=True)
class AgainstField(Pairing):
    """Each candidate in turn joins every table of the field. The candidates are the first bots."""

    candidates: int
    field: AllTables  # Of the other bots, for one seat less.

    @property
    def possible(self) -> int:
        return self.candidates * self.field.possible

    @property
    def matchups(self) -> int:
        return self.candidates * self.field.matchups

    def lineups(self, rows: Integers) -> Lineups:
        return self.lineups_among(rows, np.arange(self.candidates + self.field.bots))[1]

    def reseats(self, left: Integers, out: list[int]) -> bool:
        return max(out) >= self.candidates and self.field.reseats(self._field_of(left), out)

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


class Gauntlet(Format):
    """Each candidate meets the same field on the same deals, and is set against a baseline."""

    name = "gauntlet"
    keys = RoundRobin.keys
    needs_baseline = True

    @property
    def facts(self) -> FormatFacts:
        return replace(super().facts, has_field=True)

    def filled_in(self, config: RunConfig, candidates: int, field: int) -> dict[str, Any]:
        usual = max(config.fallbacks.max_matchups, field)
        return {"max_matchups": config.format["max_matchups"] or usual}

    def pairing(self, config: RunConfig, candidates: int, field: int, key: int) -> Pairing:
        assert config.seats is not None
        tables = AllTables(field, config.seats - 1, config.format["max_matchups"], key)
        if candidates * tables.matchups > MAX_MATCHUPS:
            raise InputError(f"a run takes {MAX_MATCHUPS:,} matchups. Lower format.max_matchups.")
        return AgainstField(candidates, tables)

    def check(self, info: RunInfo, pairing: Pairing, blocks: Blocks) -> None:
        """A candidate stops at all its tables at once, so those may be sampled."""

    def stopper(
        self, info: RunInfo, blocks: Blocks, places: int, first_block: int
    ) -> Stopper | None:
        return CandidateStopper(info, first_block) if info.stops_early else None

    def players(self, info: RunInfo) -> str:
        candidates = counted(info.candidates, "candidate")
        return f"{self.title} of {candidates} against a field of {info.field_size}"
