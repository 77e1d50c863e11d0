"""All that a worker needs. A row's result is a pure function of this."""

from dataclasses import dataclass
from typing import Any

from engine_ext.bindings.game import Game
from tournament.bots.python_bot import PythonBot
from tournament.config.resources import Resources, for_all
from tournament.config.schema import ClockConfig, DisqualifyConfig
from tournament.formats.blocks import Blocks
from tournament.formats.gauntlet import Gauntlet
from tournament.formats.round_robin import RoundRobin
from tournament.stats.terms import Terms


@dataclass(frozen=True)
class Job:
    game: Game
    stacks: tuple[int, ...]
    bots: dict[str, PythonBot | dict[str, Any]]  # A built-in bot is its entry in the config.
    format: RoundRobin | Gauntlet
    terms: Terms
    blocks: Blocks
    match_length: int
    duplicate: bool
    keys: tuple[int, int, int, int]  # For the deck, the bots, the order round the table, and luck.
    recorded: range  # The hands to keep. Hand n of matchup m is number n * matchups + m.
    longest_recorded: int  # In cards and actions.
    clock: ClockConfig
    disqualify: DisqualifyConfig
    stops_at_fault: bool
    protects: bool  # A late bet gets all-in protection.
    max_log: int

    @property
    def rows(self) -> int:
        return self.blocks.count * self.format.matchups

    @property
    def hands(self) -> int:
        return self.blocks.hands * self.format.matchups

    @property
    def resources(self) -> Resources:
        return for_all(bot.resources for bot in self.python_bots.values())

    @property
    def python_bots(self) -> dict[str, PythonBot]:
        return {name: bot for name, bot in self.bots.items() if isinstance(bot, PythonBot)}
