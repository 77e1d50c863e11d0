"""Single hands from Python: playing one, ranking one, and equity."""

import marshal
import math
import os
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any, TypeGuard

from engine_ext.bindings.evaluation import compute_equity, rank_cards
from engine_ext.bindings.game import Game
from engine_ext.bindings.hand import Hand, first_outcomes
from engine_ext.bindings.values import Equity, HandRank, Outcome
from engine_ext.cards.notation import CARDS, UNKNOWN, card_numbers
from tournament.config import checks
from tournament.config.checks import whole
from tournament.config.schema import TableConfig, checks_of
from tournament.errors import InputError
from tournament.games.ranges import range_in, ranges_of
from tournament.games.stakes import Table, shipped_game, table_for
from tournament.records.stream_keys import stream_key

Cards = str | Iterable[str]
VariantName = str | os.PathLike[str] | Mapping[str, Any]

MAX_EXACT_DEALS = 200_000_000

_TABLE_KEYS = checks_of(TableConfig)
_seed = whole(0, 2**64 - 1)
_MOST_KEPT = 256
_kept_tables: dict[bytes, Table] = {}


def _is_shipped(variant: VariantName) -> TypeGuard[str]:
    return isinstance(variant, str) and "." not in variant


def _game(variant: VariantName, options: Mapping[str, Any] | None = None) -> Game:
    if _is_shipped(variant) and not options:
        return shipped_game(variant)
    return table_for({"variant": variant, **checks.record("", options or {}, _TABLE_KEYS)}).game


def _read(game: Game, *groups: tuple[str, Cards, int]) -> list[list[int]]:
    """The card numbers of each group, which is a name, cards, and the most that it may hold."""
    lists = []
    seen = set()
    deck = game.variant.deck
    for name, cards, most in groups:
        try:
            numbers = card_numbers(cards)
        except TypeError:
            raise checks.refuse(name, 'cards, such as "AsKd"', cards) from None
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
        if len(numbers) > most:
            raise InputError(f"{name} has {len(numbers)} cards, and may have {most} at most.")
        for number in _known(numbers):
            if number in seen:
                raise InputError(f"{CARDS[number]} is given twice.")
            if number not in deck:
                raise InputError(f"{CARDS[number]} is not in the deck of {game.variant.name}.")
            seen.add(number)
        lists.append(numbers)
    return lists


def _known(numbers: list[int]) -> list[int]:
    return [number for number in numbers if number != UNKNOWN]


def _by_seat(name: str, values: Any, example: str = '["AsAh", "KdKc"]') -> list[Any]:
    """Text, a set or a mapping can be listed too, but not as a value for each seat."""
    if not isinstance(values, str | bytes | Set | Mapping):
        with suppress(TypeError):
            return list(values)
    raise checks.refuse(name, f"a list, such as {example}", values)


def _holes(name: str, hands: Sequence[Cards | None], most: int) -> list[tuple[str, Cards, int]]:
    seats = enumerate(_by_seat(name, hands))
    return [(f"{name}[{seat}]", "" if cards is None else cards, most) for seat, cards in seats]


def _new_table(variant: VariantName, holes: int, stacks: Any, /, **options: Any) -> Table:
    options = checks.record("", options, _TABLE_KEYS)
    if stacks is not None:
        options["stack"] = _by_seat("stacks", stacks, "[100, 100]")
    elif holes > 1 and not isinstance(options.get("stack"), list):
        options.setdefault("seats", holes)
    return table_for({"variant": variant, **options})


def _is_plain(value: object) -> bool:
    if type(value) is tuple or type(value) is list:
        return all(type(item) is int for item in value)
    return value is None or type(value) in (str, int, bool, float)


def _table(variant: VariantName, holes: int, stacks: Any, options: dict[str, Any]) -> Table:
    """Checking a table takes far longer than a hand, so it is kept unless a file may change it."""
    values: tuple[Any, ...] = variant, holes, stacks, options
    try:
        key = marshal.dumps(values, 2)  # Unlike the tuple, this tells 1 from True, and takes lists.
    except ValueError:
        return _new_table(variant, holes, stacks, **options)
    if (table := _kept_tables.get(key)) is None:
        table = _new_table(variant, holes, stacks, **options)
        if _is_shipped(variant) and all(map(_is_plain, (stacks, *options.values()))):
            if len(_kept_tables) >= _MOST_KEPT:
                _kept_tables.clear()
            _kept_tables[key] = table
    return table


def given_cards(
    table: Table, hole: Sequence[Cards | None], board: Cards, turned: Cards, dice: Sequence[int]
) -> dict[int | str, list[int]]:
    """By where they are to come, as `Hand` takes them."""
    is_plain = (type(hole), type(board), type(turned), type(dice)) == (tuple, str, str, tuple)
    if is_plain and not (hole or board or turned or dice):
        return {}
    seats, cards = len(table.stacks), table.game.variant
    gets_more = cards.bonus or cards.has("draw", "deal_to")
    most_common = 1 if cards.has("deal_up") else 0  # For when stud's deck runs short.
    *holes, shared, named = _read(
        table.game,
        *_holes("hole", hole, cards.deck_size if gets_more else cards.hole_size),
        ("board", board, cards.board_size or most_common),
        ("turned", turned, 4 if cards.swap else 0),
    )
    if len(holes) > seats:
        raise InputError(f"hole has cards for {len(holes)} seats, at a table of {seats}.")
    given: dict[int | str, list[int]] = dict(enumerate(holes))
    rolls = checks.list_of(whole(1, 6), 0, seats)("dice", dice)
    return given | {"board": shared, "turned": named, "dice": rolls}


def start_hand(
    variant: VariantName = "holdem",
    *,
    stacks: Sequence[int] | None = None,
    button: int | None = None,
    hole: Sequence[Cards | None] = (),
    board: Cards = "",
    turned: Cards = "",
    dice: Sequence[int] = (),
    seed: int | None = None,
    **options: Any,
) -> Hand:
    """Deal a hand and play it to its first decision.

    `options` are the config's table keys, such as `limit` and `blinds`. The button is the last
    seat unless given. `hole` (for each seat), `board`, `turned` (the cards that name a role's new
    rank) and `dice` fix what comes, in order. `??`, and whatever they leave out, come from `seed`.
    Raises InputError.
    """
    if type(hole) is not tuple:
        hole = _by_seat("hole", hole)
    table = _table(variant, len(hole), stacks, options)
    seats, given = len(table.stacks), given_cards(table, hole, board, turned, dice)
    button = seats - 1 if button is None else whole(0, seats - 1)("button", button)
    if seed is None:
        keys = struct.unpack("QQ", os.urandom(16))
    else:
        seed = _seed("seed", seed)
        keys = stream_key(seed, "deck"), stream_key(seed, "bots")
    return Hand(table.game, table.stacks, button, keys, given)


def first_deals(variant: VariantName = "holdem", **keys: Any) -> Iterator[Outcome]:
    """Each way that `start_hand` can begin with these arguments. Raises InputError."""
    return first_outcomes(start_hand(variant, **keys))


def rank_hand(
    hole: Cards,
    board: Cards = "",
    *,
    variant: VariantName = "holdem",
    low: bool = False,
    wild: Cards | None = None,
    **options: Any,
) -> HandRank:
    """The best hand in these cards, by a game's ranking; with `low`, for a split pot's low half.

    `wild` says which of the cards are wild: by default, those that always are in the game.
    `options` are table keys, such as `flush_beats_full_house`. Raises InputError.
    """
    game = _game(variant, options)
    if low and len(game.variant.rankings) == 1:
        raise InputError(f"{game.variant.name} does not split pots, so it has no low half.")
    order = game.variant.rankings[1 if low else 0]
    own, shared = map(_known, _read(game, ("hole", hole, 13), ("board", board, 5)))
    wilds = [card for card in own + shared if game.variant.wild >> (card // 4) & 1]
    if wild is not None:
        (wilds,) = _read(game, ("wild", wild, 8))
    if wilds and (order not in ("high", "eight_or_better") or game.variant.two_and_three):
        raise InputError(f"{game.variant.name} cannot be played with wild cards.")
    if order == "deuce_to_seven" and len(own + shared) != 5:
        raise InputError(f"a hand in {game.variant.name} has five cards.")
    if not own + shared:
        raise InputError("there are no cards to rank.")
    if game.variant.two_and_three and (len(own) < 2 or len(shared) < 3):
        raise InputError(
            f"{game.variant.name} plays two hole cards with three of the board. Give both, as in "
            'rank_hand("AsKsQd2c", "Th9s4s").'
        )
    return rank_cards(game, bool(low), own, shared, wilds)


def equity(
    hands: Sequence[Cards | None],
    board: Cards = "",
    *,
    variant: VariantName = "holdem",
    dead: Cards = "",
    samples: int | None = None,
    seed: int = 0,
) -> list[Equity]:
    """How each hand fares at a showdown: over every way to deal the rest, or over `samples` ways.

    Cards left out of a hand are random too. In a game with two hole cards, a hand may be a range
    such as `QQ+,AKs`. Nobody draws, discards or is dealt an extra card. Raises InputError.
    """
    game = _game(variant)
    hole_size, board_size = game.variant.hole_size, game.variant.board_size
    if game.variant.has("arrange"):
        raise InputError(f"{game.variant.name} has no pot, and so no equity.")
    given = [
        (name, list(cards) if isinstance(cards, Iterator) else cards)
        for name, cards, _ in _holes("hands", hands, hole_size)
    ]
    whole(2, 10)("the number of hands", len(given))
    named = [range_in(name, cards, game.variant) for name, cards in given]
    groups = [
        (n, "" if r else cards, hole_size) for (n, cards), r in zip(given, named, strict=True)
    ]
    groups += [("board", board, board_size), ("dead", dead, 52)]
    *holes, shared, gone = known = [_known(cards) for cards in _read(game, *groups)]
    ranges = ranges_of(named, known, game.variant)
    left = game.variant.deck_size - sum(map(len, known)) - 2 * len(ranges.holdings)
    missing = [hole_size - len(cards) for cards, r in zip(holes, named, strict=True) if not r]
    deals = 1
    for needed in [*missing, board_size - len(shared)]:
        if needed > left:
            raise InputError("too few cards are left to finish the deal.")
        deals *= math.comb(left, needed)
        left -= needed
    # Deals that differ only in the names of their suits are ranked once.
    deals = max(deals * ranges.ways // len(ranges.renamings), ranges.ways)
    if samples is None and deals > MAX_EXACT_DEALS:
        raise InputError(
            f"there are {deals:,} ways to deal the rest, and exact equity takes "
            f"{MAX_EXACT_DEALS:,} at most. Give samples=100_000, or more cards."
        )
    count = 0 if samples is None else whole(1, MAX_EXACT_DEALS)("samples", samples)
    key = stream_key(_seed("seed", seed), "equity")
    found = compute_equity(game, holes, shared, gone, count, key, ranges.holdings, ranges.renamings)
    if found is None:
        how_often = "always" if samples is None else "always, or nearly always,"
        raise InputError(f"these ranges {how_often} need the same card twice.")
    return found
