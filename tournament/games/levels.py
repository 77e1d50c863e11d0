"""An event's levels of stakes."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import MAX_CHIPS
from tournament.config.checks import list_of, record, refuse, whole
from tournament.config.schema import MAX_LEVELS, MAX_STAKE, Fallbacks, TableConfig
from tournament.config.shipped import reading_choice
from tournament.errors import InputError

Level = list[int]  # The small blind, the big blind and the ante.

_RISING_KEYS = ("ante", "big_bet", "bring_in", "swap_fee", "pass_penalty")


def _level(key: str, value: Any) -> Level:
    if not isinstance(value, list | tuple) or len(value) not in (2, 3):
        raise refuse(f"each level of {key}", "[small blind, big blind] or that and an ante", value)
    level = [whole(0, MAX_STAKE)(f"each stake in {key}", chips) for chips in value]
    if level[1] < max(level[0], 1):
        raise refuse(f"each big blind in {key}", "1 or more, and no less than the small", value)
    return level


def _levels(key: str, value: Any) -> list[Level]:
    levels: list[Level] = list_of(_level, 1, MAX_LEVELS)(key, value)
    for number in range(1, len(levels)):
        if levels[number][1] < levels[number - 1][1]:
            raise InputError(f"the big blind of {key} falls at level {number + 1}.")
    return levels


def read_schedule(value: Any, folder: Path) -> list[Level]:
    """The schedule from a list of levels, a shipped name or a file."""
    with reading_choice("format.schedule", value, folder) as content:
        if isinstance(content, dict):
            content = record("format.schedule", content, {"levels": _levels}).get("levels")
        return _levels("format.schedule", content)


def rising_levels(
    levels: list[Level], small_bet: int, all_chips: int, growth: int
) -> list[list[Fraction]]:
    """A schedule, scaled to start at `small_bet` and made longer until a bet is all the chips."""
    scale = Fraction(small_bet, levels[0][1])
    scaled = [[chips * scale for chips in [*level, 0][:3]] for level in levels]
    while scaled[-1][1] < all_chips:
        scaled.append([growth * chips for chips in scaled[-1]])
    return scaled


def level_keys(
    given: TableConfig, levels: list[list[Fraction]], needs_antes: bool, fallbacks: Fallbacks
) -> Iterator[TableConfig]:
    """Each level's keys. The `given` stakes are the first's, and rise as the big blind does."""
    for small, big, ante in levels:
        growth = big / levels[0][1]

        def grown(chips: int, growth: Fraction = growth) -> int:
            return min(int(chips * growth), MAX_CHIPS)

        bet = int(big)
        if needs_antes:
            ante = max(ante, Fraction(int(fallbacks.level_ante_in_bets * bet)), Fraction(1))
        penalty = int(fallbacks.level_pass_penalty_in_bets * bet) or 1
        keys: dict[str, Any] = {"ante": min(int(ante), MAX_CHIPS), "pass_penalty": penalty}
        keys |= {k: grown(chips) for k in _RISING_KEYS if (chips := getattr(given, k)) is not None}
        small_blind = grown(given.blinds[0]) if isinstance(given.blinds, list) else int(small)
        spread = given.spread and [bet, grown(given.spread[1])]
        yield replace(given, small_bet=bet, blinds=[small_blind, bet], spread=spread, **keys)
