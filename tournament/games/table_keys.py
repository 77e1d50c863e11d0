"""Telling one table from another, and the keys that would set one up."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from typing import Any

from engine_ext.bindings.game import Game
from tournament.config.shipped import shipped
from tournament.games.stakes import table_for

_IN_CHIPS = ("small_bet", "big_bet", "max_bet", "blinds", "ante")


def _not_at_default(record: Any) -> Any:
    """Without these, a field that a later release adds changes no table."""
    if isinstance(record, tuple):
        return [_not_at_default(each) for each in record]
    if not is_dataclass(record):
        return record
    values = ((each, getattr(record, each.name)) for each in fields(record))
    return {each.name: _not_at_default(value) for each, value in values if value != each.default}


def _in_bets(chips: int | list[int], small_bet: int) -> Any:
    if isinstance(chips, list):
        return [_in_bets(each, small_bet) for each in chips]
    return str(Fraction(chips, small_bet))


def table_identity(game: Game, stacks: Sequence[int], any_scale: bool) -> str:
    """The same for two heads-up tables at which a strategy means the same.

    With `any_scale`, chips are counted in small bets, and only the shorter stack counts.
    """
    stakes = replace(game.stakes, show_all=False, is_acpc=False)
    if stakes.max_raises is None:
        stakes = replace(stakes, heads_up_cap=False)
    cards, chips = _not_at_default(game.variant), _not_at_default(stakes)
    del cards["name"]
    chips["stacks"] = list(stacks)
    if any_scale and stakes.small_bet:
        for unused in ("swap_fee", "pass_penalty"):
            chips.pop(unused, None)
        chips["stacks"] = [min(stacks)] * len(stacks)
        amounts = chips.keys() & {*_IN_CHIPS, "stacks"}
        chips |= {key: _in_bets(chips[key], stakes.small_bet) for key in amounts}
    return json.dumps([cards, chips], sort_keys=True, default=str)


def table_keys(game: Game, stacks: Sequence[int]) -> str:
    """The keys of this table's game and stakes, as they are typed in a command."""
    stakes, name = game.stakes, game.variant.name
    if name in shipped("variant"):
        usual = table_for({"variant": name})
        is_usual = (usual.game.variant, usual.game.stakes) == (game.variant, stakes)
        if is_usual and usual.stacks == tuple(stacks) and not stakes.blinds:
            return f"variant={name}"
    is_capped = stakes.max_raises is not None and stakes.heads_up_cap
    keys = {
        "variant": name if name in shipped("variant") else f"{name}.yaml",
        "seats": len(stacks) > 2 and len(stacks),
        "limit": stakes.small_bet and stakes.limit,
        "blinds": list(stakes.blinds) if len(stakes.blinds) > 1 else sum(stakes.blinds),
        "small_bet": not stakes.blinds and stakes.small_bet,
        "big_bet": stakes.limit == "fixed" and stakes.big_bet,
        "spread": stakes.limit == "spread" and [stakes.small_bet, stakes.max_bet],
        "max_raises": is_capped and str(stakes.max_raises),
        "heads_up_cap": is_capped and "true",
        "check_raise": not stakes.check_raise and "false",
        "ante": stakes.ante,
        "ante_by": stakes.big_blind_ante and "big_blind",
        "stack": list(stacks) if len(set(stacks)) > 1 else stacks[0],
    }
    words = (f"{key}={value}".replace(", ", ",") for key, value in keys.items() if value)
    return " ".join(f"'{word}'" if "[" in word else word for word in words)
