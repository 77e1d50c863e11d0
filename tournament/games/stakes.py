"""The stakes and seats: filling in those that follow from others, and checking that they agree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import BETTING_PHASES, MAX_CHIPS, Stakes, Variant
from tournament.config import checks
from tournament.config.schema import Fallbacks, TableConfig, checks_of
from tournament.errors import InputError
from tournament.games.definitions import Definition
from tournament.games.mixes import DEFAULT_VARIANT, Mix, read_variant

_CAPPED_LIMITS = ("fixed", "spread")  # Those that have a `max_raises`.


@dataclass(frozen=True)
class Table:
    """One game, compiled, with its players' stacks."""

    game: Game
    stacks: tuple[int, ...]
    # The value of each table key that the game heeds, whether it was given or not.
    options: dict[str, Any]
    amounts: dict[str, Any]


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
    config = TableConfig(**with_usual_keys(given, definition.usual))
    return set_table(config, definition, Fallbacks())


@cache
def shipped_game(name: str) -> Game:
    """A shipped game, with its usual stakes and seats."""
    return table_for({"variant": name}).game


def set_table(given: TableConfig, definition: Definition, fallbacks: Fallbacks) -> Table:
    """Work out the keys that are not given, and compile the game. Raises InputError."""
    seats = _seats(given, definition)
    options = _options(given, definition.variant, fallbacks)
    keys = replace(given, seats=seats, **options)
    variant = _with_options(keys, definition.variant, definition.lowest_rank(seats))
    if not variant.has(*BETTING_PHASES):
        return Table(Game(variant, Stakes()), (0,) * seats, options, {"limit": None})
    small_bet = given_small_bet(keys) or definition.own_small_bet or fallbacks.small_bet
    amounts = _posts(keys, definition, small_bet, fallbacks)
    amounts |= _bets(keys, variant, small_bet, fallbacks)
    keys = replace(keys, **amounts)
    stacks = keys.stack if isinstance(keys.stack, list) else [keys.stack] * seats
    game = Game(variant, _stakes(keys, definition, small_bet))
    return Table(game, tuple(stacks), options, amounts)


def _options(given: TableConfig, variant: Variant, fallbacks: Fallbacks) -> dict[str, Any]:
    """The value of each key that chooses among this game's rules."""
    names = []
    if variant.has(*BETTING_PHASES):
        names += ["limit", "acpc_rules", "flush_beats_full_house"]
        if (given.limit or fallbacks.limit) in _CAPPED_LIMITS:
            names.append("max_raises")
    if variant.has_bring_in:
        names += ["bring_in_by", "opener_ties"]
    if variant.bonus:
        names.append("bonus_card")
    if variant.has("roll_over"):
        names.append("kickers")
    if variant.has("arrange"):
        names.append("specials")
    return {name: _either(getattr(given, name), getattr(fallbacks, name)) for name in names}


def _either(given: Any, fallback: Any) -> Any:
    """Unlike `or`, this keeps a 0 or a False that was given."""
    return fallback if given is None else given


def _with_options(keys: TableConfig, variant: Variant, lowest_rank: int) -> Variant:
    has_fixed_order = variant.two_and_three or variant.has("arrange", "roll_over")
    if keys.flush_beats_full_house and has_fixed_order:
        raise InputError(f"flush_beats_full_house cannot be played in {variant.name}.")
    return replace(
        variant,
        lowest_rank=lowest_rank,
        flush_beats_full_house=bool(keys.flush_beats_full_house),
        bonus_down=bool(variant.bonus) and keys.bonus_card == "down",
        bring_in_high=variant.has_bring_in and keys.bring_in_by == "high",
        opener_by_suit=variant.has_bring_in and keys.opener_ties == "suit",
        kickers=variant.has("roll_over") and bool(keys.kickers),
        specials_always=variant.has("arrange") and keys.specials == "always",
    )


def _bets(
    given: TableConfig, variant: Variant, small_bet: int, fallbacks: Fallbacks
) -> dict[str, Any]:
    """The stack, and the sizes of the bets and fees that the game has."""
    bets = {"stack": given.stack or fallbacks.stack_in_bets * small_bet}
    if given.limit == "spread":
        bets["spread"] = given.spread or [small_bet, fallbacks.spread_in_bets * small_bet]
    if given.limit == "fixed" and not any(phase.small_bets for phase in variant.phases):
        bets["big_bet"] = given.big_bet or fallbacks.big_bet_in_bets * small_bet
    if variant.has_bring_in:
        bets["bring_in"] = given.bring_in or max(1, int(fallbacks.bring_in_in_bets * small_bet))
    if variant.swap:
        bets["swap_fee"] = _either(given.swap_fee, int(fallbacks.swap_fee_in_bets * small_bet))
    if variant.has("roll_over"):
        bets["pass_penalty"] = _either(given.pass_penalty, fallbacks.pass_penalty)
    if (big_bet := bets.get("big_bet", small_bet)) < small_bet:
        raise InputError(f"big_bet ({big_bet}) cannot be less than the small bet ({small_bet}).")
    if (bring_in := bets.get("bring_in", 0)) > small_bet:
        raise InputError(f"bring_in ({bring_in}) cannot be more than the small bet ({small_bet}).")
    return bets


def _stakes(keys: TableConfig, definition: Definition, small_bet: int) -> Stakes:
    """The stakes as the engine takes them. Every key that the game heeds must have a value."""
    assert keys.limit is not None
    is_acpc, blinds = bool(keys.acpc_rules), keys.blinds or []
    return Stakes(
        limit=keys.limit,
        small_bet=small_bet,
        big_bet=keys.big_bet if keys.big_bet and keys.limit == "fixed" else small_bet,
        max_bet=keys.spread[1] if keys.spread and keys.limit == "spread" else MAX_CHIPS,
        blinds=tuple(blinds) if isinstance(blinds, list) else (blinds,),
        ante=keys.ante or 0,
        big_blind_ante=keys.ante_by == "big_blind",
        bring_in=keys.bring_in if keys.bring_in and definition.variant.has_bring_in else 0,
        swap_fee=_either(keys.swap_fee, small_bet),
        pass_penalty=keys.pass_penalty or 0,
        max_raises=keys.max_raises if keys.limit in _CAPPED_LIMITS else None,
        heads_up_cap=keys.heads_up_cap or is_acpc or definition.source["always_capped"],
        check_raise=keys.check_raise,
        show_all=keys.show_all or is_acpc,
        is_acpc=is_acpc,
    )


def _seats(given: TableConfig, definition: Definition) -> int:
    listed = len(given.stack) if isinstance(given.stack, list) else None
    seats = given.seats or listed or definition.seats[0]
    if seats not in definition.seats:
        least, most = definition.seats[0], definition.seats[-1]
        allowed = least if least == most else f"from {least} to {most}"
        raise InputError(f"seats must be {allowed} in {definition.variant.name}, not {seats}.")
    if listed not in (None, seats):
        raise InputError(f"stack lists {listed} stacks for {seats} seats. Give one for each.")
    return seats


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


def _posts(
    given: TableConfig, definition: Definition, small_bet: int, fallbacks: Fallbacks
) -> dict[str, Any]:
    """The ante, and the blinds or else the small bet."""
    name, blinds = definition.variant.name, given.blinds
    if not definition.blinds:
        if blinds is not None or given.ante_by == "big_blind":
            raise InputError(f"{name} has no blinds. Set its stakes with ante and small_bet.")
        return {"ante": _either(given.ante, fallbacks.ante_without_blinds), "small_bet": small_bet}
    ante = _either(given.ante, fallbacks.ante_with_blinds)
    if definition.blinds == "button_blind":
        if isinstance(blinds, list):
            raise InputError(f"{name} has one blind, on the button. Write blinds={small_bet}.")
        return {"ante": ante, "blinds": small_bet}
    if not isinstance(blinds, list):
        blinds = [int(fallbacks.small_blind_in_bets * small_bet), small_bet]
    if blinds != sorted(blinds):
        raise InputError(f"blinds must rise, as [small, big, straddle], not {blinds}.")
    if len(blinds) > (given.seats or 0):
        raise InputError(f"blinds lists {len(blinds)} blinds for {given.seats} seats.")
    return {"ante": ante, "blinds": blinds}
