"""From a config to all the games that a run deals: each of a mix, at each level of an event."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import BETTING_PHASES, MAX_CHIPS, Structure, Variant
from tournament.config import checks
from tournament.config.hydra_api import compose_groups
from tournament.config.schema import (
    CARRYING_FORMATS,
    MAX_STAKE,
    FormatConfig,
    RunConfig,
    TableConfig,
    checks_of,
)
from tournament.errors import InputError
from tournament.games.definitions import Definition
from tournament.games.levels import level_keys, read_schedule, rising_levels
from tournament.games.mixes import Mix, read_variant
from tournament.games.stakes import (
    DEFAULT_SMALL_BET,
    STACK_IN_BETS,
    given_small_bet,
    set_table,
)

# Saved configs leave the first of these out, so it cannot change.
LAST_LEVEL_HANDS = 1000  # With everyone all in. Only a game whose pots are all split lasts so long.
USUAL_SEATS = {"ring": 6, "sit_and_go": 9, "multi_table": 9}
GAME_HANDS = 8


def saved_structure(config: Mapping[str, Any]) -> Structure:
    """From a saved config, which lacks no default. The run's bots are not looked at."""
    wanted = {*checks_of(TableConfig), "game_hands"}
    keys = checks.record("", {k: config[k] for k in config if k in wanted}, checks_of(RunConfig))
    format = FormatConfig(**checks.record("format", config.get("format"), checks_of(FormatConfig)))
    if format.has_events:
        format.schedule = read_schedule(format.schedule, Path())
    played = read_variant(config.get("variant"), Path())
    return set_structure(RunConfig(**keys, format=format), played)


def entrants_of(config: RunConfig) -> int:
    assert config.seats is not None
    return config.format.entrants or config.seats


def set_structure(config: RunConfig, played: Definition | Mix) -> Structure:
    """Complete `config` in place, and compile it. Raises InputError."""
    games = played.games if isinstance(played, Mix) else (played,)
    name = played.name if isinstance(played, Mix) else played.variant.name
    _check_games(config, games)
    if config.format.name in CARRYING_FORMATS or isinstance(played, Mix):
        _fill_seats(config, games)
    if len(games) > 1:
        config.game_hands = config.game_hands or GAME_HANDS
    elif config.game_hands:
        raise InputError(f"game_hands needs a mix of games, not {name}. Drop it: game_hands=null.")
    level_hands: tuple[int, ...] = ()
    if config.format.has_events:
        levels, level_hands = _event_levels(config, games)
    elif isinstance(played, Mix):
        _fill_stack(config, given_small_bet(config) or DEFAULT_SMALL_BET)
        levels = [[_adapted(_own_keys(config, game), game) for game in games]]
    else:
        if config.format.name == "ring":
            _fill_stack(config, given_small_bet(config) or DEFAULT_SMALL_BET)
        levels = [[config]]
    compiled = tuple(
        tuple(_compile(config, keys, game) for keys, game in zip(level, games, strict=True))
        for level in levels
    )
    stacks = set_table(levels[0][0], games[0]).stacks
    _check_defaults(config)
    firsts = [by_size[len(stacks)] for by_size in compiled[0]]
    if len({game.stakes.small_bet for game in firsts}) > 1:
        raise InputError(f"the games of {name} must have one small bet. Set small_bet or spread.")
    return Structure(name, _names(firsts), compiled, stacks, config.game_hands or 1, level_hands)


def _check_defaults(config: RunConfig) -> None:
    """They are saved, and so must be values that a config may give."""
    for key in ("stack", "spread"):
        value = getattr(config, key) or 0
        if max(value if isinstance(value, list) else [value]) > MAX_STAKE:
            raise InputError(
                f"at these stakes {key} would be over {MAX_STAKE:,}. Lower them, or give {key}."
            )


def _check_games(config: RunConfig, games: tuple[Definition, ...]) -> None:
    format, carries = config.format.name, config.format.name in CARRYING_FORMATS
    for game in games:
        name = game.variant.name
        if not game.variant.has(*BETTING_PHASES) and (carries or len(games) > 1):
            where = f"in format={format}" if carries else "in a mix of games"
            raise InputError(
                f"{name} has no betting and no stacks, so it cannot be played {where}."
            )
        if carries and game.seats[0] > 2:
            raise InputError(
                f"{name} needs {game.seats[0]} players, and format={format} may leave only 2."
            )
    if carries and isinstance(config.blinds, list) and len(config.blinds) > 2:
        raise InputError(
            f"format={format} has no straddles, since the button's rules do not say who owes one. "
            f"Write blinds={config.blinds[:2]}."
        )


def _fill_seats(config: RunConfig, games: tuple[Definition, ...]) -> None:
    format, listed = config.format, isinstance(config.stack, list) and len(config.stack)
    fullest = min(games, key=lambda game: game.seats[-1])
    if format.name == "sit_and_go" and format.entrants:
        if format.entrants > (most := config.seats or fullest.seats[-1]):
            raise InputError(
                f"a sit-and-go has one table, of {most} seats here, and format.entrants is "
                f"{format.entrants:,}. Lower that, or use format=multi_table."
            )
        config.seats = config.seats or format.entrants
    usual = min(USUAL_SEATS.get(format.name, 2), fullest.seats[-1])
    config.seats = config.seats or listed or max(usual, *(game.seats[0] for game in games))


def _fill_stack(config: RunConfig, small_bet: int) -> None:
    if config.stack is None:
        least, most = config.format.min_buy_in or 0, config.format.max_buy_in or MAX_STAKE
        config.stack = min(max(STACK_IN_BETS * small_bet, least), most)


def _own_keys(config: TableConfig, game: Definition) -> TableConfig:
    """The game's usual keys, under those that the config gives for all. Stakes are the config's."""
    plain, stakes = vars(TableConfig()), ("blinds", "small_bet")
    keys = {key: value for key, value in game.usual.items() if key not in stakes}
    keys |= {key: getattr(config, key) for key in plain if getattr(config, key) != plain[key]}
    keys.setdefault("limit", "no_limit")
    keys.setdefault("max_raises", compose_groups(limit=keys["limit"]).max_raises)
    return TableConfig(**keys)


def _adapted(keys: TableConfig, game: Definition) -> TableConfig:
    """Blinds give no more than the size of a bet to a game that lacks them."""
    if game.blinds == "blinds":
        return keys
    ante_by = keys.ante_by if game.blinds else "all"
    return replace(keys, blinds=None, small_bet=given_small_bet(keys), ante_by=ante_by)


def _event_levels(
    config: RunConfig, games: tuple[Definition, ...]
) -> tuple[list[list[TableConfig]], tuple[int, ...]]:
    """By level and game, with how long each level lasts."""
    small_bet = given_small_bet(config) or config.format.schedule[0][1]
    _fill_stack(config, small_bet)
    stacks = config.stack if isinstance(config.stack, list) else [config.stack]
    if len(set(stacks)) > 1:
        raise InputError("an event starts with equal stacks. Give stack as one number.")
    if (all_chips := stacks[0] * entrants_of(config)) > MAX_STAKE:
        raise InputError(f"an event may have {MAX_STAKE:,} chips, not {all_chips:,}. Lower stack.")
    rising = rising_levels(config.format.schedule, small_bet, all_chips)
    if rising[-1][1] > MAX_CHIPS:
        raise InputError(f"format.schedule rises past {MAX_CHIPS:,} chips. Lower the stakes.")
    by_game = []
    for game in games:
        keys = _own_keys(config, game)
        needs_antes = not game.blinds or bool(game.usual.get("ante"))
        if game.usual.get("ante") == 1:  # That is for the usual bet of 2.
            keys.ante = config.ante
        levels = [_adapted(level, game) for level in level_keys(keys, rising, needs_antes)]
        by_game.append([*levels, replace(levels[-1], ante=all_chips, ante_by="all")])
    given = config.format.level_hands
    hands = given if isinstance(given, list) else [given]
    hands = [*hands, *hands[-1:] * len(rising)][: len(rising)]
    return list(map(list, zip(*by_game, strict=True))), (*hands, LAST_LEVEL_HANDS)


@cache
def _shared(variant: Variant) -> Variant:
    """One object for equal ones, by which the engine sees that only the stakes have changed."""
    return variant


def _compile(config: RunConfig, keys: TableConfig, definition: Definition) -> dict[int, Game]:
    table, format = set_table(keys, definition), config.format
    seats, variant, stakes = len(table.stacks), table.game.variant, table.game.stakes
    if format.name not in CARRYING_FORMATS:
        return {seats: table.game}
    stakes = replace(
        stakes,
        heads_up_cap=stakes.heads_up_cap or format.has_events,
        rake=round((format.rake or 0) * 1e6),
        rake_cap=MAX_CHIPS if format.rake_cap is None else format.rake_cap,
        no_flop_no_drop=bool(format.no_flop_no_drop),
    )
    decks = {size: definition.lowest_rank(size) for size in range(2, seats + 1)}
    games = {
        rank: Game(_shared(replace(variant, lowest_rank=rank)), stakes)
        for rank in set(decks.values())
    }
    return {size: games[rank] for size, rank in decks.items()}


def _names(games: list[Game]) -> tuple[str, ...]:
    """A game that comes twice in a mix is NAME and NAME_2."""
    seen: Counter[str] = Counter()
    names = []
    for game in games:
        seen[name := game.variant.name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return tuple(names)


def game_of(structure: Structure, hand: Mapping[str, Any]) -> Game:
    """That of a recorded hand."""
    game = structure.names.index(hand["game"]) if structure.is_mixed else 0
    return structure.games[(hand.get("level") or 1) - 1][game][len(hand["bots"])]
