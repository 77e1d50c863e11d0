"""From a config to all the games that a run deals: each of a mix, at each level of an event."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import MAX_CHIPS, Structure, Variant
from tournament.config.schema import MAX_STAKE, TABLE_DEFAULTS, RunConfig, TableConfig, checks_of
from tournament.errors import InputError
from tournament.games.definitions import Definition
from tournament.games.levels import Level, level_keys, rising_levels
from tournament.games.mixes import GameOrMix, Mix
from tournament.games.resolved import with_agreed_keys, with_keys_of
from tournament.games.stakes import Table, given_small_bet, set_table

GAME_HANDS = 8

Levels = Sequence[Sequence[TableConfig]]  # The keys of each game of a mix, at each level.


def games_of(played: GameOrMix) -> tuple[Definition, ...]:
    return played.games if isinstance(played, Mix) else (played,)


def _name_of(played: GameOrMix) -> str:
    return played.name if isinstance(played, Mix) else played.variant.name


def most_seats(played: GameOrMix) -> int:
    return min(game.seats[-1] for game in games_of(played))


def seats_near(usual: int, config: RunConfig, played: GameOrMix) -> int:
    """The seats that the config gives, or else as near to `usual` as every game allows."""
    listed = len(config.stack) if isinstance(config.stack, list) else 0
    fewest = max(game.seats[0] for game in games_of(played))
    return config.seats or listed or max(min(usual, most_seats(played)), fewest)


def game_hands(config: RunConfig, played: GameOrMix) -> int | None:
    """How many hands each game of a mix gets in turn."""
    if len(games_of(played)) > 1:
        return config.game_hands or GAME_HANDS
    if config.game_hands:
        raise InputError(
            f"game_hands needs a mix of games, not {_name_of(played)}. Drop it: game_hands=null."
        )
    return None


def own_small_bet(played: GameOrMix) -> int | None:
    """The small bet of the games that give their bets in chips, if any do."""
    return max(game.own_small_bet or 0 for game in games_of(played)) or None


def with_stack(
    config: RunConfig, small_bet: int | None = None, least: int = 0, most: int = MAX_STAKE
) -> RunConfig:
    """The config, with the usual stack if it has none. `small_bet` is used if it has no stakes."""
    small_bet = given_small_bet(config) or small_bet or config.fallbacks.small_bet
    usual = config.fallbacks.stack_in_bets * small_bet
    return replace(config, stack=config.stack or min(max(usual, least), most))


def steady_levels(config: RunConfig, played: GameOrMix) -> Levels:
    """The one level of a run whose stakes never rise."""
    if isinstance(played, Mix):
        return [[_for_game(_own_keys(config, game), game) for game in played.games]]
    return [[config]]


def event_levels(
    config: RunConfig,
    played: GameOrMix,
    schedule: list[Level],
    level_hands: int | list[int],
    all_chips: int,
) -> tuple[Levels, tuple[int, ...]]:
    """The keys of each level of an event, and how many hands each lasts."""
    fallbacks, small_bet = config.fallbacks, given_small_bet(config) or schedule[0][1]
    rising = rising_levels(schedule, small_bet, all_chips, fallbacks.level_growth)
    if rising[-1][1] > MAX_CHIPS:
        raise InputError(f"format.schedule rises past {MAX_CHIPS:,} chips. Lower the stakes.")
    by_game = []
    for game in games_of(played):
        keys = _own_keys(config, game)
        needs_antes = not game.blinds or bool(game.usual.get("ante"))
        if game.usual.get("ante") == 1:  # That is for the usual bet of 2.
            keys = replace(keys, ante=config.ante)
        risen = level_keys(keys, rising, needs_antes, fallbacks)
        levels = [_for_game(level, game) for level in risen]
        by_game.append([*levels, replace(levels[-1], ante=all_chips, ante_by="all")])
    hands = level_hands if isinstance(level_hands, list) else [level_hands]
    hands = [*hands, *hands[-1:] * len(rising)][: len(rising)]
    return list(zip(*by_game, strict=True)), (*hands, fallbacks.last_level_hands)


def compile_structure(
    config: RunConfig,
    played: GameOrMix,
    levels: Levels,
    level_hands: tuple[int, ...] = (),
    carried_stakes: Mapping[str, Any] | None = None,
) -> tuple[RunConfig, Structure]:
    """The config as its games completed it, and those games. Raises InputError.

    Where stacks carry over, tables may be short-handed, and every game gets the `carried_stakes`.
    """
    games, name = games_of(played), _name_of(played)
    tables = [
        [set_table(keys, game, config.fallbacks) for keys, game in zip(level, games, strict=True)]
        for level in levels
    ]
    compiled = tuple(
        tuple(_by_size(table, game, carried_stakes) for table, game in zip(row, games, strict=True))
        for row in tables
    )
    if isinstance(played, Mix) or level_hands:
        config = with_agreed_keys(config, games, tables[0], stakes_rise=bool(level_hands))
    else:
        config = with_keys_of(config, tables[0][0])
    stacks = tables[0][0].stacks
    firsts = [by_size[len(stacks)] for by_size in compiled[0]]
    if len({game.stakes.small_bet for game in firsts}) > 1:
        raise InputError(f"the games of {name} must have one small bet. Set small_bet or spread.")
    names = _names(firsts)
    return config, Structure(name, names, compiled, stacks, config.game_hands or 1, level_hands)


def _own_keys(config: RunConfig, game: Definition) -> TableConfig:
    """The game's usual keys, under those that the config gives for all. Stakes are the config's."""
    unset: dict[str, Any] = {
        key: None if key in TABLE_DEFAULTS else getattr(config.fallbacks, key)
        for key in checks_of(TableConfig)
    }
    own = {key: value for key, value in game.usual.items() if key not in ("blinds", "small_bet")}
    given = {key: getattr(config, key) for key in unset if getattr(config, key) != unset[key]}
    return TableConfig(**unset | own | given)


def _for_game(keys: TableConfig, game: Definition) -> TableConfig:
    """The keys as one game takes them. Without a pair of blinds, `blinds` only sizes its bets."""
    if game.blinds == "blinds":
        return keys
    ante_by = keys.ante_by if game.blinds else "all"
    return replace(keys, blinds=None, small_bet=given_small_bet(keys), ante_by=ante_by)


@cache
def _shared(variant: Variant) -> Variant:
    """One object for equal ones, by which the engine sees that only the stakes have changed."""
    return variant


def _by_size(
    table: Table, definition: Definition, carried_stakes: Mapping[str, Any] | None
) -> dict[int, Game]:
    """The game for each number of players that may be dealt in."""
    seats, variant = len(table.stacks), table.game.variant
    if carried_stakes is None:
        return {seats: table.game}
    stakes = replace(table.game.stakes, **carried_stakes)
    decks = {size: definition.lowest_rank(size) for size in range(2, seats + 1)}
    games = {
        rank: Game(_shared(replace(variant, lowest_rank=rank)), stakes)
        for rank in set(decks.values())
    }
    return {size: games[rank] for size, rank in decks.items()}


def _names(games: list[Game]) -> tuple[str, ...]:
    """A game that comes twice in a mix is NAME and NAME_2."""
    names = [game.variant.name for game in games]
    counts = [(name, names[: index + 1].count(name)) for index, name in enumerate(names)]
    return tuple(name if count == 1 else f"{name}_{count}" for name, count in counts)


def game_of(structure: Structure, hand: Mapping[str, Any]) -> Game:
    """The game that a recorded hand was dealt in."""
    game = structure.names.index(hand["game"]) if structure.is_mixed else 0
    return structure.games[(hand.get("level") or 1) - 1][game][len(hand["bots"])]
