"""Sit-and-gos and multi-table events, which are played until one entrant has all the chips."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from engine_ext.bindings.spec import BUY_IN, EventRules, Structure
from tournament.bots.spec import BotSpec, needs_python
from tournament.config.checks import one_or_list, whole
from tournament.config.schema import MAX_ENTRANTS, MAX_LEVELS, MAX_STAKE, RunConfig
from tournament.errors import InputError
from tournament.formats.base import Format
from tournament.formats.keys import Key
from tournament.formats.pairing import Integers, Lineups, Pairing
from tournament.formats.round_robin import AllTables
from tournament.formats.stacks import SAMPLE_HANDS, CarriedStacks
from tournament.games.levels import read_schedule
from tournament.games.mixes import GameOrMix
from tournament.games.payouts import prizes, read_payouts
from tournament.games.structure import compile_structure, event_levels, most_seats, with_stack
from tournament.records.blocks import Blocks, default_max_block
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted

HANDS_AN_ENTRANT = 12  # About what an event takes, for sizing its blocks and tasks.
MAX_ENTRIES = 10**9
SAMPLE_EVENTS = 20

_KEYS = {
    "events": Key("How many events are played. It takes the place of hands.", whole(1, 10**9)),
    "entrants": Key("How many players enter each event.", whole(2, MAX_ENTRANTS)),
    "level_hands": Key(
        "How many hands each level of the blinds lasts.",
        one_or_list(whole(1, 10**6), 1, MAX_LEVELS),
    ),
    "schedule": Key(
        "The levels of the blinds: a name from above, a file or a list.", read=read_schedule
    ),
    "payouts": Key("The prizes: a name from above, a file or a list of shares.", read=read_payouts),
}


def _entrants(config: RunConfig) -> int:
    assert config.seats is not None
    return config.format["entrants"] or config.seats


def _rules(config: RunConfig, structure: Structure, bots: int) -> EventRules:
    entrants, events = _entrants(config), config.format["events"]
    most_hands = math.ceil(entrants / len(structure.stacks)) * sum(structure.level_hands)
    hand_numbers = 10 ** len(str(most_hands))
    if events * entrants > MAX_ENTRIES:
        raise InputError(f"a run takes {MAX_ENTRIES:,} entries in all. Lower format.events.")
    if events * hand_numbers >= 2**62 or events * entrants**2 * structure.stacks[0] >= 2**63:
        raise InputError(
            f"{events:,} such events could overflow a 64-bit count. Lower format.events, "
            "format.level_hands or stack."
        )
    paid = prizes(config.format["payouts"], entrants)
    return EventRules(entrants, min(bots, entrants), paid, hand_numbers)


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


class EventStacks(CarriedStacks):
    """Stacks last for an event, in which the stakes rise and the last players left win prizes."""

    facts = FormatFacts(carries_stacks=True, has_events=True, rates_prizes=True)
    keys = _KEYS
    unused_keys = ("hands", "match_length")
    usual_seats = 9
    row_kind = "events"
    columns: ClassVar = {
        "entries": ("entries", ","),
        "in the money": ("in_the_money", ".1%"),
        "wins": ("wins", ","),
        "mean place": ("mean_place", ",.1f"),
    }

    def __init__(self, config: RunConfig, structure: Structure, bots: int) -> None:
        super().__init__(config, structure, bots)
        self.rules: EventRules = _rules(config, structure, bots)
        self.places, self.players = self.rules.bots, self.rules.entrants
        self.hands_each = self.players * HANDS_AN_ENTRANT
        self.hand_numbers_each = self.rules.hand_numbers
        if small_events := min(SAMPLE_HANDS // self.hands_each, SAMPLE_EVENTS):
            self.sample_size = small_events * self.hand_numbers_each  # They are kept whole.

    @staticmethod
    def compile(config: RunConfig, played: GameOrMix) -> tuple[RunConfig, Structure]:
        schedule, hands = config.format["schedule"], config.format["level_hands"]
        config = with_stack(config, small_bet=schedule[0][1])
        stacks = config.stack if isinstance(config.stack, list) else [config.stack]
        if len(set(stacks)) > 1:
            raise InputError("an event starts with equal stacks. Give stack as one number.")
        if (chips := stacks[0] * _entrants(config)) > MAX_STAKE:
            raise InputError(f"an event may have {MAX_STAKE:,} chips, not {chips:,}. Lower stack.")
        levels, level_hands = event_levels(config, played, schedule, hands, chips)
        return compile_structure(config, played, levels, level_hands, {"heads_up_cap": True})

    def cut(self, config: RunConfig, user_bots: Sequence[BotSpec]) -> tuple[RunConfig, Blocks]:
        size = self.places if config.duplicate else 1  # Of a match, in events.
        max_block = config.max_block or default_max_block(
            size * self.hands_each, needs_python(user_bots)
        )
        config = replace(config, match_length=None, max_block=max_block)
        return config, Blocks(config.format["events"], size, max_block)

    def measured(self, info: RunInfo) -> RunInfo:
        paid = [prize / BUY_IN for prize in self.rules.prizes]
        return replace(info, unit="percent", unit_chips=BUY_IN, entrants=self.players, prizes=paid)


class MultiTable(Format):
    """Events of many tables, which are balanced and broken down to a final one."""

    name = "multi_table"
    title = "multi-table event"
    stacks = EventStacks

    def pairing(self, config: RunConfig, candidates: int, field: int, key: int) -> Pairing:
        return EventLineups(candidates, min(candidates, _entrants(config)), key)

    def check(self, info: RunInfo, pairing: Pairing, blocks: Blocks) -> None:
        if info.stops_early and pairing.is_sampled:
            raise InputError(
                f"stop needs every bot in every event, and {info.entrants} entrants leave some "
                "out. Raise format.entrants, or enter fewer bots."
            )

    def heading(self, info: RunInfo, pairing: Pairing, length: int) -> str:
        most = "up to " if info.is_watched else ""
        events = f"{most}{counted(length, self.title)} of {info.entrants:,} entrants"
        return f"{self.players(info)}, {events}, {counted(len(info.prizes), 'place')} paid"


class SitAndGo(MultiTable):
    """Events of one table."""

    name = "sit_and_go"
    title = "sit-and-go"

    def seats(self, config: RunConfig, played: GameOrMix) -> int | None:
        if not (entrants := config.format["entrants"]):
            return super().seats(config, played)
        if entrants > (most := config.seats or most_seats(played)):
            raise InputError(
                f"a sit-and-go has one table, of {most} seats here, and format.entrants is "
                f"{entrants:,}. Lower that, or use format=multi_table."
            )
        return config.seats or int(entrants)
