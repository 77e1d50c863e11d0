"""The stakes and seats: filling in those that follow from others, and checking that they agree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import BETTING_PHASES, MAX_CHIPS, Stakes, Variant
from tournament.config import checks
from tournament.config.hydra_api import compose_groups
from tournament.config.schema import TableConfig, checks_of
from tournament.errors import InputError
from tournament.games.definitions import Definition
from tournament.games.mixes import DEFAULT_VARIANT, Mix, read_variant

# Saved configs leave the bet sizes to follow from these rules, so they cannot change.
DEFAULT_SMALL_BET = 2
STACK_IN_BETS = 100
SPREAD_IN_BETS = 5


@dataclass(frozen=True)
class Table:
    game: Game
    stacks: tuple[int, ...]


def with_usual_keys(given: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    """The keys that were given, over a game's own defaults for them."""
    keys = dict(usual)
    if isinstance(given.get("stack"), list):
        keys.pop("seats", None)
    if "spread" in given:
        keys["limit"] = "spread"
    return keys | given


def table_for(keys: Mapping[str, Any]) -> Table:
    """The table that `variant` and table keys alone describe. Raises InputError."""
    given = checks.record("", keys, {"variant": lambda _, value: value, **checks_of(TableConfig)})
    definition = read_variant(given.pop("variant", DEFAULT_VARIANT), Path())
    if isinstance(definition, Mix):
        names = ", ".join(game.variant.name for game in definition.games)
        raise InputError(f"{definition.name} is a mix of games. Name one of them: {names}.")
    given = with_usual_keys(given, definition.usual)
    config = replace(compose_groups(limit=given.get("limit", "no_limit")), **given)
    return set_table(config, definition)


@cache
def shipped_game(name: str) -> Game:
    """With its usual stakes and seats."""
    return table_for({"variant": name}).game


def set_table(config: TableConfig, definition: Definition) -> Table:
    """Complete `config` in place, and compile it."""
    seats = _fill_seats(config, definition)
    variant = _with_options(config, definition.variant_for(seats))
    if not variant.has(*BETTING_PHASES):
        config.limit = None
        return Table(Game(variant, Stakes()), (0,) * seats)
    stakes = _stakes(config, definition)
    if config.stack is None:
        config.stack = STACK_IN_BETS * stakes.small_bet
    stacks = config.stack if isinstance(config.stack, list) else [config.stack] * seats
    return Table(Game(variant, stakes), tuple(stacks))


def _with_options(config: TableConfig, variant: Variant) -> Variant:
    is_stud = variant.has_bring_in
    if is_stud:
        config.bring_in_by = config.bring_in_by or "low"
        config.opener_ties = config.opener_ties or "seat"
    if variant.bonus:
        config.bonus_card = config.bonus_card or "up"
    if variant.has("roll_over"):
        config.kickers = bool(config.kickers)
    if variant.has("arrange"):
        config.specials = config.specials or "duel"
    if config.flush_beats_full_house and (
        variant.two_and_three or variant.has("arrange", "roll_over")
    ):
        raise InputError(f"flush_beats_full_house cannot be played in {variant.name}.")
    return replace(
        variant,
        flush_beats_full_house=bool(config.flush_beats_full_house),
        bonus_down=bool(variant.bonus) and config.bonus_card == "down",
        bring_in_high=is_stud and config.bring_in_by == "high",
        opener_by_suit=is_stud and config.opener_ties == "suit",
        kickers=variant.has("roll_over") and bool(config.kickers),
        specials_always=variant.has("arrange") and config.specials == "always",
    )


def _stakes(config: TableConfig, definition: Definition) -> Stakes:
    assert config.limit is not None
    variant, is_acpc = definition.variant, bool(config.acpc_rules)
    small_bet = given_small_bet(config) or DEFAULT_SMALL_BET
    blinds = _fill_posts(config, definition, small_bet)
    if config.limit == "spread":
        config.spread = config.spread or [small_bet, SPREAD_IN_BETS * small_bet]
    big_bet = config.big_bet or 2 * small_bet
    if config.limit == "fixed" and big_bet < small_bet:
        raise InputError(f"big_bet ({big_bet}) cannot be less than the small bet ({small_bet}).")
    bring_in = 0
    if variant.has_bring_in:
        bring_in = config.bring_in or max(1, small_bet // 2)
    if bring_in > small_bet:
        raise InputError(f"bring_in ({bring_in}) cannot be more than the small bet ({small_bet}).")
    if variant.has("roll_over") and config.pass_penalty is None:
        config.pass_penalty = 1
    return Stakes(
        limit=config.limit,
        small_bet=small_bet,
        big_bet=big_bet if config.limit == "fixed" else small_bet,
        max_bet=config.spread[1] if config.spread and config.limit == "spread" else MAX_CHIPS,
        blinds=blinds,
        ante=config.ante or 0,
        big_blind_ante=config.ante_by == "big_blind",
        bring_in=bring_in,
        swap_fee=small_bet if config.swap_fee is None else config.swap_fee,
        pass_penalty=config.pass_penalty or 0,
        max_raises=config.max_raises if config.limit in ("fixed", "spread") else None,
        heads_up_cap=config.heads_up_cap
        or is_acpc
        or definition.source.get("always_capped", False),
        check_raise=config.check_raise,
        show_all=config.show_all or is_acpc,
        is_acpc=is_acpc,
    )


def _fill_seats(config: TableConfig, definition: Definition) -> int:
    listed = len(config.stack) if isinstance(config.stack, list) else None
    config.seats = config.seats or listed or definition.seats[0]
    if config.seats not in definition.seats:
        raise InputError(
            f"seats must be from {definition.seats[0]} to {definition.seats[-1]} "
            f"in {definition.variant.name}, not {config.seats}."
        )
    if listed not in (None, config.seats):
        raise InputError(
            f"stack lists {listed} stacks for {config.seats} seats. Give one for each."
        )
    return config.seats


def given_small_bet(config: TableConfig) -> int | None:
    """The least bet, which three keys can give."""
    given = {}
    if config.blinds is not None:
        is_list = isinstance(config.blinds, list)
        given["the big blind in blinds"] = config.blinds[1] if is_list else config.blinds
    if config.small_bet:
        given["small_bet"] = config.small_bet
    if config.spread and config.limit == "spread":
        if config.spread[0] > config.spread[1]:
            raise InputError(f"spread must be [least, most], not {config.spread}.")
        given["the bottom of spread"] = config.spread[0]
    if 0 in given.values():
        raise InputError("the big blind in blinds must be 1 or more.")
    if len(set(given.values())) > 1:
        clash = " but ".join(f"{name} is {chips}" for name, chips in given.items())
        raise InputError(f"{clash}. Each is the minimum bet: make them equal, or give only one.")
    return next(iter(given.values()), None)


def _fill_posts(config: TableConfig, definition: Definition, small_bet: int) -> tuple[int, ...]:
    """Returns the blinds."""
    name = definition.variant.name
    if config.ante is None:
        config.ante = 0 if definition.blinds else 1
    if not definition.blinds:
        if config.blinds is not None or config.ante_by == "big_blind":
            raise InputError(f"{name} has no blinds. Set its stakes with ante and small_bet.")
        config.small_bet = small_bet
        return ()
    if definition.blinds == "button_blind":
        if isinstance(config.blinds, list):
            raise InputError(f"{name} has one blind, on the button. Write blinds={small_bet}.")
        config.blinds = small_bet
        return (small_bet,)
    if not isinstance(config.blinds, list):
        config.blinds = [small_bet // 2, small_bet]
    if config.blinds != sorted(config.blinds):
        raise InputError(f"blinds must rise, as [small, big, straddle], not {config.blinds}.")
    if len(config.blinds) > (config.seats or 0):
        raise InputError(f"blinds lists {len(config.blinds)} blinds for {config.seats} seats.")
    return tuple(config.blinds)
