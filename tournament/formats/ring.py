"""A ring game: a cash table whose stacks carry over."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from engine_ext.bindings.spec import MAX_CHIPS, RingRules, Structure
from tournament.bots.spec import BotSpec
from tournament.config.checks import flag, number, whole
from tournament.config.schema import MAX_STAKE, RunConfig
from tournament.errors import InputError
from tournament.formats.keys import Key
from tournament.formats.round_robin import RoundRobin
from tournament.formats.stacks import CarriedStacks, Stacks
from tournament.games.mixes import GameOrMix
from tournament.games.structure import compile_structure, own_small_bet, steady_levels, with_stack
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts, RunInfo

if TYPE_CHECKING:  # It takes Polars, which a worker does without.
    from tournament.stats.tables.standings import Summary

_KEYS = {
    "min_buy_in": Key("The fewest chips that a player may buy in for.", whole(1, MAX_STAKE)),
    "max_buy_in": Key("The most chips that a player may buy in for.", whole(1, MAX_STAKE)),
    "rebuys": Key("The most rebuys for each chair in a match.", whole(0, 10**9)),
    "rake": Key("The house's share of each pot, as in 0.05.", number(0, 0.5)),
    "rake_cap": Key("The most chips that the house takes from a pot.", whole(0, MAX_STAKE)),
    "no_flop_no_drop": Key("Take no rake from a pot that is won in the first round.", flag),
    "sit_out": Key("Each player's chance of sitting out, before each hand.", number(0, 0.5)),
    "leave": Key("Each player's chance of leaving, before each hand.", number(0, 0.5)),
    "away": Key("The mean number of hands until the chair is taken again.", number(1, 1e6)),
    "post": Key(
        "The chance that a player who owes a blind posts it, and does not wait.", number(0, 1)
    ),
}


def _rules(config: RunConfig, structure: Structure) -> RingRules:
    keys, stacks, bet = config.format, structure.stacks, structure.first.stakes.small_bet
    least = keys["min_buy_in"] or min(config.fallbacks.min_buy_in_in_bets * bet, *stacks)
    most = keys["max_buy_in"] or max(config.fallbacks.stack_in_bets * bet, least, *stacks)
    if keys["min_buy_in"] and least > most:
        raise InputError(f"format.min_buy_in ({least:,}) is above format.max_buy_in ({most:,}).")
    if min(stacks) < least:
        raise InputError(f"stack ({min(stacks):,}) is below format.min_buy_in ({least:,}).")
    if max(stacks) > most:
        raise InputError(f"stack ({max(stacks):,}) is above format.max_buy_in ({most:,}).")
    if keys["rake_cap"] and keys["rake"] is None:
        raise InputError("format.rake_cap needs a share of the pot too, as in format.rake=0.05.")
    chances = keys["sit_out"], keys["leave"], 1 / keys["away"], keys["post"]
    return RingRules(least, most, keys["rebuys"], config.free_first_hands, *chances)


class RingStacks(CarriedStacks):
    """Stacks last for a match, in which players rebuy, come and go, and may pay rake."""

    facts = FormatFacts(carries_stacks=True, has_cashier=True, players_sit_out=True)
    keys = _KEYS
    usual_seats = 6
    usual_match_length = 200
    row_kind = "ring"
    columns: ClassVar = Stacks.columns | {"buy-ins": ("buy_ins", ","), "rake": ("rake", ",")}

    def __init__(self, config: RunConfig, structure: Structure, bots: int) -> None:
        super().__init__(config, structure, bots)
        self.rules: RingRules = _rules(config, structure)
        if self.rules.max_buy_in > max(structure.stacks):
            self.deepest = "format.max_buy_in", self.rules.max_buy_in
        self.most_chips = self.rules.max_buy_in * self.places

    @staticmethod
    def compile(config: RunConfig, played: GameOrMix) -> tuple[RunConfig, Structure]:
        keys = config.format
        least, most = keys["min_buy_in"] or 0, keys["max_buy_in"] or MAX_STAKE
        config = with_stack(config, own_small_bet(played), least, most)
        rake = {
            "rake": round((keys["rake"] or 0) * 1e6),
            "rake_cap": MAX_CHIPS if keys["rake_cap"] is None else keys["rake_cap"],
            "no_flop_no_drop": keys["no_flop_no_drop"],
        }
        return compile_structure(config, played, steady_levels(config, played), (), rake)

    def filled_in(self) -> dict[str, Any]:
        if self.rules.max_buy_in > MAX_STAKE:  # A config could not give it.
            return {}
        return {"min_buy_in": self.rules.min_buy_in, "max_buy_in": self.rules.max_buy_in}

    def cut(self, config: RunConfig, user_bots: Sequence[BotSpec]) -> tuple[RunConfig, Blocks]:
        config, blocks = super().cut(config, user_bots)
        key, chips = self.deepest
        if chips * blocks.match_size > MAX_CHIPS:  # Each seat could rebuy before each hand.
            raise InputError(
                f"buy-ins of {chips:,} could put over {MAX_CHIPS:,} chips on the table. Lower "
                f"match_length, or divide {key} and the stakes by a common factor."
            )
        return config, blocks

    @staticmethod
    def notes(summary: "Summary") -> list[str]:
        hands = summary.standings.filter(disqualified=False)["bot", "hands"].rows()
        most = max((count for _, count in hands), default=0)
        return [
            f"{bot} was dealt under half the hands of another bot, and is rated on those alone."
            for bot, count in hands
            if 0 < 2 * count < most
        ]


class Ring(RoundRobin):
    """A round robin of cash tables."""

    name = "ring"
    title = "ring game"
    stacks = RingStacks

    def players(self, info: RunInfo) -> str:
        return f"{self.title} of {super().players(info)}"
