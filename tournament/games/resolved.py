"""Puts in a config the values that its games worked out, so that its saved file holds them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tournament.config.schema import MAX_STAKE, RunConfig
from tournament.errors import InputError
from tournament.games.definitions import Definition
from tournament.games.stakes import Table


def with_keys_of(config: RunConfig, table: Table) -> RunConfig:
    """The config with every key of its one game, whose stakes never rise. Raises InputError."""
    return _filled(config, {"seats": len(table.stacks)} | table.options | table.amounts)


def with_agreed_keys(
    config: RunConfig, games: Sequence[Definition], tables: Sequence[Table], stakes_rise: bool
) -> RunConfig:
    """The config with those keys filled in that have the same value in every game and level."""
    found: dict[str, set[Any]] = {}
    for table in tables:
        values = dict(table.options)
        if not stakes_rise:
            apart = ("stack", "blinds", "spread", "small_bet")
            values |= {key: chips for key, chips in table.amounts.items() if key not in apart}
            if config.blinds is None and table.game.stakes.small_bet:
                values["small_bet"] = table.game.stakes.small_bet
        for key, value in values.items():
            if getattr(config, key) is None and not any(key in game.usual for game in games):
                found.setdefault(key, set()).add(value)
    return _filled(config, {key: each.pop() for key, each in found.items() if len(each) == 1})


def _filled(config: RunConfig, values: dict[str, Any]) -> RunConfig:
    """The config with these values, which will be saved and so must pass its checks."""
    if values.get("big_bet", 0) > MAX_STAKE:
        del values["big_bet"]
    config = replace(config, **values)
    for key in ("stack", "spread"):
        value = getattr(config, key) or 0
        if max(value if isinstance(value, list) else [value]) > MAX_STAKE:
            raise InputError(
                f"at these stakes {key} would be over {MAX_STAKE:,}. Lower them, or give {key}."
            )
    return config
