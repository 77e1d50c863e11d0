"""Sit-and-gos and multi-table events, which are played until one entrant has all the chips."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tournament.formats.base import Format
from tournament.formats.pairing import Integers, Lineups, Pairing
from tournament.formats.round_robin import AllTables
from tournament.formats.stacks import Stacks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted


@dataclass(frozen=True)
class EventLineups(Pairing):
    """One matchup, whose line-up is the bots that fill each event: all, if there is room."""

    bots: int
    width: int  # Of a line-up.
    key: int

    matchups = 1

    @property
    def is_sampled(self) -> bool:
        return self.bots > self.width

    def lineups(self, rows: Integers) -> Lineups:
        return self.lineups_among(rows, np.arange(self.bots))[1]

    def reseats(self, left: Integers, out: list[int]) -> bool:
        return True

    def can_go_on(self, left: Integers) -> bool:
        return len(left) >= min(self.bots, 2)

    def lineups_among(self, rows: Integers, left: Integers) -> tuple[Integers, Lineups]:
        """With too few bots left, they repeat, and the engine counts each once."""
        if len(left) <= self.width:
            return rows, np.tile(np.resize(left, self.width), (len(rows), 1))
        # In each run of these few line-ups, every bot plays equally often.
        return rows, left[AllTables(len(left), self.width, 1, self.key).lineups(rows)]


class EventStacks(Stacks):
    """Stacks last for an event, in which the stakes rise and the last players left win prizes."""

    facts = FormatFacts(carries_stacks=True, has_events=True, rates_prizes=True)
    columns: ClassVar = {
        "entries": ("entries", ","),
        "in the money": ("in_the_money", ".1%"),
        "wins": ("wins", ","),
        "mean place": ("mean_place", ",.1f"),
    }


class MultiTable(Format):
    """Events of many tables, which are balanced and broken down to a final one."""

    name = "multi_table"
    title = "multi-table event"
    stacks = EventStacks

    def heading(self, info: RunInfo, pairing: Pairing, length: int) -> str:
        most = "up to " if info.is_watched else ""
        events = f"{most}{counted(length, self.title)} of {info.entrants:,} entrants"
        return f"{self.players(info)}, {events}, {counted(len(info.prizes), 'place')} paid"


class SitAndGo(MultiTable):
    """Events of one table."""

    name = "sit_and_go"
    title = "sit-and-go"
