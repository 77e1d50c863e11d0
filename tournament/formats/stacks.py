"""What becomes of the stacks from one hand to the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from engine_ext.bindings.spec import BETTING_PHASES, EventRules, RingRules, Structure
from tournament.bots.spec import BotSpec, needs_python
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.keys import Key
from tournament.games.definitions import Definition
from tournament.games.mixes import GameOrMix, Mix
from tournament.games.structure import (
    compile_structure,
    games_of,
    own_small_bet,
    steady_levels,
    with_stack,
)
from tournament.records.blocks import Blocks, default_max_block
from tournament.records.run_info import FormatFacts, RunInfo
from tournament.stats.risk import presumed_risk

if TYPE_CHECKING:  # It takes Polars, which a worker does without.
    from tournament.stats.tables.standings import Summary

LEARNING_MATCH_LENGTH = 1000
SAMPLE_HANDS = 2000


def _check_has_stacks(game: Definition, where: str) -> None:
    if not game.variant.has(*BETTING_PHASES):
        raise InputError(
            f"{game.variant.name} has no betting and no stacks, so it cannot be played {where}."
        )


class Stacks:
    """A way with stacks. In this one every hand starts afresh, and subclasses carry them over.

    The class says how the games are set up. An object is made for a run once its bots are known.
    """

    facts = FormatFacts()
    keys: ClassVar[dict[str, Key]] = {}
    unused_keys: tuple[str, ...] = ()  # Config keys that mean nothing with these stacks.
    usual_seats: int | None = None  # None leaves them to the game.
    usual_match_length = 32
    row_kind = "reset"
    # The standings' columns after the interval: by title, the table's column and its form.
    columns: ClassVar = {"hands": ("hands", ","), "chips": ("chips", "+,")}

    def __init__(self, config: RunConfig, structure: Structure, bots: int) -> None:
        self.structure = structure
        self.rules: RingRules | EventRules | None = None  # For the engine.
        self.places = len(structure.stacks)  # How many bots a line-up has.
        self.players = self.places  # How many players one row has in play at once.
        self.deepest = "stack", max(structure.stacks)  # A key, and the largest stack that it sets.
        self.most_chips = sum(structure.stacks)
        self.sample_size = SAMPLE_HANDS  # The hand numbers that `record=sample` keeps.
        # For each hand or event of the run's length: about how many hands, and their numbers.
        self.hands_each = self.hand_numbers_each = 1

    @staticmethod
    def check_games(config: RunConfig, played: GameOrMix) -> None:
        """Raises InputError for a game that cannot be played this way."""
        if len(games := games_of(played)) > 1:
            for game in games:
                _check_has_stacks(game, "in a mix of games")

    @staticmethod
    def compile(config: RunConfig, played: GameOrMix) -> tuple[RunConfig, Structure]:
        """The games, and the config with their keys filled in. Raises InputError."""
        if isinstance(played, Mix):
            config = with_stack(config, own_small_bet(played))
        return compile_structure(config, played, steady_levels(config, played))

    def filled_in(self) -> dict[str, Any]:
        """The values that it has worked out for its keys, to be saved."""
        return {}

    def cut(self, config: RunConfig, user_bots: Sequence[BotSpec]) -> tuple[RunConfig, Blocks]:
        """The run's blocks, and the config with the keys that they follow from filled in."""
        seats, match_length = self.places, config.match_length
        if match_length is None:
            learns = any(bot.learns for bot in user_bots)
            least = LEARNING_MATCH_LENGTH if learns else self.usual_match_length
            # Whole turns of a mix, so that all matches are alike.
            cycle = self.structure.game_hands * len(self.structure.names)
            match_length = -(-least // cycle) * cycle
        max_block = config.max_block or default_max_block(
            match_length * seats, needs_python(user_bots)
        )
        hands = -(-config.hands // seats) * seats if config.duplicate else config.hands
        config = replace(config, match_length=match_length, max_block=max_block)
        return config, Blocks(hands, match_length * seats, max_block)

    def measured(self, info: RunInfo) -> RunInfo:
        """The run's facts, with what the statistics must know of these stacks added."""
        return replace(info, presumed_risk=presumed_risk(self.structure))

    @staticmethod
    def notes(summary: "Summary") -> list[str]:
        """Sentences that a reader of the standings should have."""
        return []


class CarriedStacks(Stacks):
    """Stacks that last from hand to hand, so that a table may be left with as few as two."""

    @staticmethod
    def check_games(config: RunConfig, played: GameOrMix) -> None:
        format = f"format={config.format['name']}"
        for game in games_of(played):
            _check_has_stacks(game, f"in {format}")
            if game.seats[0] > 2:
                raise InputError(
                    f"{game.variant.name} needs {game.seats[0]} players, and {format} may leave "
                    "only 2."
                )
        if isinstance(config.blinds, list) and len(config.blinds) > 2:
            raise InputError(
                f"{format} has no straddles, since the button's rules do not say who owes one. "
                f"Write blinds={config.blinds[:2]}."
            )
