"""What a format is."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from engine_ext.bindings.spec import Structure
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.keys import Key
from tournament.formats.pairing import Pairing
from tournament.formats.stacks import Stacks
from tournament.games.mixes import GameOrMix, Mix
from tournament.games.structure import game_hands, seats_near
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.records.words import counted
from tournament.stats.rankings import Ranking
from tournament.stats.stopping import MatchupStopper, Stopper

if TYPE_CHECKING:  # It takes Polars, which a worker does without.
    from tournament.stats.tables.standings import Summary


class Format(ABC):
    """A way to run a tournament: a pairing, a way with stacks, a stopper and a ranking.

    A subclass must give a name and a pairing. It holds no state, so one object serves every run.
    """

    name: str
    stacks: type[Stacks] = Stacks
    ranking: type[Ranking] = Ranking
    keys: ClassVar[dict[str, Key]] = {}  # Its keys under `format`, besides those of its stacks.
    needs_baseline = False  # If none is given, it is then the first bot.

    @property
    def facts(self) -> FormatFacts:
        return replace(self.stacks.facts, name=self.name)

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    def takes(self, key: str) -> bool:
        return key in self.keys or key in self.stacks.keys

    def seats(self, config: RunConfig, played: GameOrMix) -> int | None:
        """How many sit at a table. None leaves that to the game."""
        if self.stacks.usual_seats or isinstance(played, Mix):
            return seats_near(self.stacks.usual_seats or 2, config, played)
        return config.seats

    def set_structure(self, config: RunConfig, played: GameOrMix) -> tuple[RunConfig, Structure]:
        """The games, and the config with their keys filled in. Raises InputError."""
        self.stacks.check_games(config, played)
        seats = self.seats(config, played)
        config = replace(config, seats=seats, game_hands=game_hands(config, played))
        return self.stacks.compile(config, played)

    def filled_in(self, config: RunConfig, candidates: int, field: int) -> dict[str, Any]:
        """The values of its keys whose defaults follow from the number of bots, to be saved."""
        return {}

    @abstractmethod
    def pairing(self, config: RunConfig, candidates: int, field: int, key: int) -> Pairing:
        """Who meets whom. Bots are numbered from 0, candidates first, and `key` seeds any draw."""

    def check(self, info: RunInfo, pairing: Pairing, blocks: Blocks) -> None:
        """Raises InputError if the run makes no sense."""
        if info.stops_early and pairing.is_sampled:
            raise InputError(
                f"stop needs matchups that keep their line-ups, and these are sampled from "
                f"{pairing.possible:,}. Raise format.max_matchups to that, or use format=gauntlet."
            )

    def stopper(
        self, info: RunInfo, blocks: Blocks, places: int, first_block: int
    ) -> Stopper | None:
        """What ends matchups early, or None if all play to the end. Line-ups have `places` bots."""
        return MatchupStopper(info, first_block, places) if info.stops_early else None

    def heading(self, info: RunInfo, pairing: Pairing, length: int) -> str:
        """Who plays and for how long, in a line."""
        most = "up to " if info.is_watched else ""
        size = f"{counted(pairing.matchups, 'matchup')} of {most}{counted(length, 'hand')}"
        if pairing.is_sampled:
            size += f", sampled from {pairing.possible:,} line-ups"
        return f"{self.players(info)}, {size}"

    def players(self, info: RunInfo) -> str:
        """Who plays, in words."""
        return counted(len(info.bots), "bot")

    def conclusion(self, summary: "Summary", info: RunInfo) -> list[str]:
        """Sentences to print in place of those on which bots can be told apart."""
        return []
