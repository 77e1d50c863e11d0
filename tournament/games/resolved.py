"""Puts in a config the values that its games worked out, so that its saved file holds them."""

from collections.abc import Iterator
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import BETTING_PHASES, Structure
from tournament.config.schema import MAX_STAKE, RunConfig
from tournament.games.definitions import Definition
from tournament.games.mixes import Mix


def _options(game: Game) -> Iterator[tuple[str, Any]]:
    variant, stakes = game.variant, game.stakes
    if not variant.has(*BETTING_PHASES):
        return
    yield "limit", stakes.limit
    yield "acpc_rules", stakes.is_acpc
    yield "flush_beats_full_house", variant.flush_beats_full_house
    if stakes.max_raises is not None:
        yield "max_raises", stakes.max_raises
    if variant.has_bring_in:
        yield "bring_in_by", "high" if variant.bring_in_high else "low"
        yield "opener_ties", "suit" if variant.opener_by_suit else "seat"
    if variant.bonus:
        yield "bonus_card", "down" if variant.bonus_down else "up"
    if variant.has("roll_over"):
        yield "kickers", variant.kickers


def _amounts(game: Game) -> Iterator[tuple[str, Any]]:
    variant, stakes = game.variant, game.stakes
    if not variant.has(*BETTING_PHASES):
        return
    yield "ante", stakes.ante
    if stakes.limit == "fixed" and stakes.big_bet <= MAX_STAKE:
        yield "big_bet", stakes.big_bet
    if variant.has_bring_in:
        yield "bring_in", stakes.bring_in
    if variant.swap:
        yield "swap_fee", stakes.swap_fee
    if variant.has("roll_over"):
        yield "pass_penalty", stakes.pass_penalty


def fill_resolved(config: RunConfig, played: Definition | Mix, structure: Structure) -> None:
    """A key is for all the games of a mix, so it is filled in only where they agree."""
    found: dict[str, set[Any]] = {}
    for game in structure.firsts:
        values = dict(_options(game))
        if not structure.level_hands:  # A schedule gives each level its own amounts.
            values |= _amounts(game)
            if config.blinds is None and game.stakes.small_bet:
                values["small_bet"] = game.stakes.small_bet
        for key, value in values.items():
            found.setdefault(key, set()).add(value)
    games = played.games if isinstance(played, Mix) else (played,)
    for key, agreed in found.items():
        is_a_games_own = any(key in game.usual for game in games)
        if getattr(config, key) is None and len(agreed) == 1 and not is_a_games_own:
            setattr(config, key, agreed.pop())
    values = vars(config) | {f"format.{key}": value for key, value in config.format.items()}
    taken = {key: values.get(key) for key in config.defaulted or {}}
    config.defaulted = {key: value for key, value in taken.items() if value is not None}
