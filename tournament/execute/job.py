"""All that a worker needs. A row's result is a pure function of this."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine_ext.bindings.spec import Dealing, EventRules, RingRules, Structure
from tournament.bots.python_bot import PythonBot
from tournament.config.resources import Resources, for_all
from tournament.config.schema import ClockConfig, DisqualifyConfig
from tournament.formats.blocks import Blocks
from tournament.formats.events import Events
from tournament.formats.gauntlet import Gauntlet
from tournament.formats.round_robin import RoundRobin
from tournament.stats.terms import Terms
from tournament.store.rows import row_type


@dataclass(frozen=True)
class Job:
    structure: Structure
    dealing: Dealing
    rules: RingRules | EventRules | None  # Where stacks carry over.
    bots: dict[str, PythonBot | dict[str, Any]]  # A built-in bot is its entry in the config.
    format: RoundRobin | Gauntlet | Events
    terms: Terms
    blocks: Blocks
    recorded: range  # The hands to keep. Hand n of matchup m is number n * matchups + m.
    longest_recorded: int  # In cards and actions.
    clock: ClockConfig
    disqualify: DisqualifyConfig
    stops_at_fault: bool
    max_log: int

    @property
    def places(self) -> int:
        """In a line-up."""
        return self.rules.bots if isinstance(self.rules, EventRules) else len(self.structure.stacks)

    @property
    def row_type(self) -> np.dtype[np.void]:
        kind = "events" if isinstance(self.rules, EventRules) else "ring" if self.rules else "reset"
        return row_type(self.places, kind, len(self.structure.names))

    @property
    def hand_numbers(self) -> int:
        """That an event takes up. Blocks count events, where there are any, in place of hands."""
        return self.rules.hand_numbers if isinstance(self.rules, EventRules) else 1

    @property
    def rows(self) -> int:
        return self.blocks.count * self.format.matchups

    @property
    def hands(self) -> int:
        """Or events."""
        return self.blocks.hands * self.format.matchups

    @property
    def resources(self) -> Resources:
        return for_all(bot.resources for bot in self.python_bots.values())

    @property
    def python_bots(self) -> dict[str, PythonBot]:
        return {name: bot for name, bot in self.bots.items() if isinstance(bot, PythonBot)}
