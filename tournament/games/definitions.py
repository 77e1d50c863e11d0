"""Game definitions: reading one into the engine's data."""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from engine_ext.bindings.spec import MAX_PHASES, MAX_SEATS, RANKINGS, Phase, Variant
from engine_ext.cards.notation import RANKS, SUITS
from tournament.config import checks
from tournament.config.checks import Check, flag, list_of, one_of, one_or_list, whole
from tournament.config.schema import TableConfig, checks_of
from tournament.errors import InputError, unknown
from tournament.games import soundness

MAX_BET_SIZE = 1000


def _bet(key: str, value: Any) -> str | int:
    if isinstance(value, int | float) or str(value).isdigit():
        return int(whole(1, MAX_BET_SIZE)(key, value))
    return str(one_of(["small", "big", "open_pair"])(key, value))


_cards = whole(1, 13)
_seats = list_of(whole(2, MAX_SEATS), 2, 2)
_rankings = list_of(one_of(RANKINGS), 1, 2)
# Each phase, and the check of its argument: None if it takes none.
_PHASES: dict[str, Check | None] = {
    **dict.fromkeys(["deal_down", "deal_up", "board", "discard_to", "deal_to"], _cards),
    **dict.fromkeys(["blinds", "button_blind", "bring_in", "draw", "dice_pass", "showdown"]),
    "bet": _bet,
    "roll_over": _cards,
    "arrange": None,
    # These two may be written, for the reader's sake. Any game takes the config's ante, and a
    # burn that nobody sees changes no odds.
    "ante": None,
    "burn": None,
}
_BLINDS = ("blinds", "button_blind")
# A game's source gets those that it lacks, so that a saved config holds them.
_DEFAULTS: dict[str, Any] = {
    "rankings": ["high"],
    "lowest_rank": "2",
    "two_and_three": False,
    "odd_chips_by_suit": False,
    "always_capped": False,
}
_ROLES = ("wild", "fatal", "bonus", "swap")
_RANK_NAMES = {"10": "T", "TEN": "T", "JACK": "J", "QUEEN": "Q", "KING": "K", "ACE": "A"}
_SUIT_NAMES = {
    name: suit
    for suit, word, signs in zip(
        SUITS, ["club", "diamond", "heart", "spade"], ["♣♧", "♦♢", "♥♡", "♠♤"], strict=True
    )
    for name in (f"{word}s", word, *signs)
}
_ONE_NAME = "|".join([*_RANK_NAMES, *_SUIT_NAMES, r"[^\s,]"])


@dataclass(frozen=True)
class Definition:
    """A game as its YAML describes it, before it has stakes or a number of seats."""

    variant: Variant  # With the deck for the fewest seats.
    seats: range
    blinds: str | None  # The phase that posts them.
    source: dict[str, Any]  # What a saved config holds.

    @property
    def usual(self) -> dict[str, Any]:
        """The game's own defaults for table keys."""
        return dict(self.source.get("usual", {}))

    @property
    def own_small_bet(self) -> int | None:
        """The least of the bets that its phases give in chips, if they do."""
        return min(_bet_sizes(self.source["phases"]), default=None)

    def lowest_rank(self, seats: int) -> int:
        """Where the deck starts, which may depend on the number of players."""
        return _lowest_rank(self.source, seats)


def _rank(key: str, value: Any) -> str:
    name = _RANK_NAMES.get(str(value).upper(), str(value).upper())
    if len(name) != 1 or name not in RANKS:
        raise checks.refuse(key, "a rank: 2 to 9, T, J, Q, K or A", value)
    return name


def _suit(key: str, value: Any) -> str:
    name = _SUIT_NAMES.get(str(value).lower(), str(value).lower())
    if len(name) != 1 or name not in SUITS:
        raise checks.refuse(key, "a suit: c, d, h or s", value)
    return name


def _each_once(key: str, value: Any, each: Check, order: str) -> list[str]:
    """Ranks or suits, from a list or from text such as `JQK`, in their usual order."""
    if isinstance(value, str | int):
        value = re.findall(_ONE_NAME, str(value), re.IGNORECASE)
    names = list_of(each, 1, len(order))(key, value)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{key} has {name} twice. A deck holds each card once.")
    return sorted(names, key=order.index)


def _ranks(key: str, value: Any) -> list[str]:
    if isinstance(value, int) and value < 20:  # It might mean a rank, or how many there are.
        raise checks.refuse(key, "a list of ranks, such as [J, Q, K]", value)
    span = value[0] if isinstance(value, list) and len(value) == 1 else value
    if ends := re.fullmatch(r"(\w+) ?[-\u2013] ?(\w+)", str(span)):
        low, high = sorted(RANKS.index(_rank(key, end)) for end in ends.groups())
        if ends[1].upper() in ("A", "ACE"):  # A-5 might start from a low ace or a high one.
            raise checks.refuse(key, "a list, or a span that ends with its ace, as 9-A does", value)
        return list(RANKS[low : high + 1])
    return _each_once(key, value, _rank, RANKS)


def _suits(key: str, value: Any) -> list[str]:
    if isinstance(value, int | float) or str(value).isdigit():
        return list(SUITS[-whole(1, len(SUITS))(key, value) :])
    return _each_once(key, value, _suit, SUITS)


def _mask(names: Iterable[str], order: str) -> int:
    return sum({1 << order.index(name) for name in names})


def _deck(key: str, value: Any) -> str | dict[str, str]:
    if not isinstance(value, dict):
        return _rank(key, value)
    return checks.record(key, value, dict.fromkeys(map(str, range(2, MAX_SEATS + 1)), _rank))


def _lowest_rank(source: dict[str, Any], seats: int) -> int:
    given = source["lowest_rank"]
    if isinstance(given, dict):
        starts = [int(start) for start in given if int(start) <= seats]
        given = given[str(max(starts))] if starts else "2"
    return RANKS.index(given)


def _phase(key: str, value: Any) -> str | dict[str, Any]:
    if isinstance(value, dict) and len(value) != 1:
        raise checks.refuse(f"each of {key}", "a name, or one `name: value`", value)
    name, argument = next(iter(value.items())) if isinstance(value, dict) else (str(value), None)
    if name not in _PHASES:
        raise unknown("phase", name, _PHASES)
    check = _PHASES[name]
    if (check is None) != (argument is None):
        example = "small" if name == "bet" else 1
        need = "takes no value" if check is None else f"needs a value, as in `{name}: {example}`"
        hint = f" Write `usual: {{ante: {argument!s:.20}}}`." if name == "ante" else ""
        raise InputError(f"the phase {name} {need}.{hint}")
    return name if check is None else {name: check(f"value of the phase {name}", argument)}


_KEYS: dict[str, Check] = {
    "name": checks.label,
    "seats": lambda key, value: _seats(key, [value] * 2 if isinstance(value, int) else value),
    "ranks": _ranks,
    "suits": _suits,
    "lowest_rank": _deck,
    "rankings": lambda key, value: _rankings(key, [value] if isinstance(value, str) else value),
    "two_and_three": flag,
    "wild": one_or_list(_rank, 1, 4),
    "fatal": _rank,
    "bonus": _rank,
    "swap": _rank,
    "odd_chips_by_suit": flag,
    "always_capped": flag,
    "unit": one_of(["bets", "chips"]),
    "phases": list_of(_phase, 1, MAX_PHASES),
    "usual": lambda key, value: checks.record(key, value, checks_of(TableConfig)),
}


def _bet_sizes(written: list[Any]) -> list[int]:
    """The sizes of the bets that are written in chips."""
    bets = [each["bet"] for each in written if isinstance(each, dict) and "bet" in each]
    sizes = [bet for bet in bets if isinstance(bet, int)]
    if 0 < len(sizes) < len(bets):
        raise InputError("give every bet of a game in chips, or every one as small or big.")
    return sizes


def _read_phases(written: list[Any]) -> tuple[str | None, tuple[Phase, ...]]:
    """The phase that posts blinds, and the rest. A bring-in joins the bet that follows it."""
    kept = [each for each in written if each not in ("ante", "burn")]
    pairs = [(each, None) if isinstance(each, str) else next(iter(each.items())) for each in kept]
    blinds = pairs.pop(0)[0] if pairs and pairs[0][0] in _BLINDS else None
    phases: list[Phase] = []
    sizes = _bet_sizes(written)
    for name, value in pairs:
        if name != "bet":
            phases.append(Phase(name, cards=value or 0))
            continue
        bring_in = bool(phases) and phases[-1].kind == "bring_in"
        bet = Phase(name, big=value == "big", open_pair=value == "open_pair", bring_in=bring_in)
        if isinstance(value, int):
            bet = replace(bet, small_bets=Fraction(value, min(sizes)))
        if bring_in:
            phases.pop()
        phases.append(bet)
    return blinds, tuple(phases)


def define(content: Any) -> Definition:
    """The game that a YAML mapping describes. Raises InputError for one that cannot work."""
    for key in checks.mapping("variant", content):
        if key not in _KEYS and key in checks_of(TableConfig):
            raise InputError(f"a game's {key} goes under usual, as in `usual: {{{key}: ...}}`.")
    source = checks.record("variant", content, _KEYS)
    for key in ("name", "phases"):
        if key not in source:
            raise InputError(f"variant.{key} is missing. A game needs a name and its phases.")
    source |= {key: copy(value) for key, value in _DEFAULTS.items() if key not in source}
    blinds, phases = _read_phases(source["phases"])
    if _bet_sizes(source["phases"]):
        source["usual"] = {"limit": "fixed"} | source.get("usual", {})
    roles: dict[str, Any] = {role: _mask(source.get(role, ""), RANKS) for role in _ROLES}
    variant = Variant(
        name=source["name"],
        rankings=tuple(source["rankings"]),
        phases=phases,
        two_and_three=source["two_and_three"],
        odd_chips_by_suit=source["odd_chips_by_suit"],
        ranks=_mask(source.get("ranks", RANKS), RANKS),
        suits=_mask(source.get("suits", SUITS), SUITS),
        **roles,
    )

    def flaw(seats: int) -> str | None:
        dealt = replace(variant, lowest_rank=_lowest_rank(source, seats))
        return soundness.flaw(dealt, blinds is not None, seats)

    if "seats" not in source:
        too_many = next((seats for seats in range(3, MAX_SEATS + 1) if flaw(seats)), MAX_SEATS + 1)
        source["seats"] = [2, too_many - 1]
    least, most = source["seats"]
    problem = next(filter(None, map(flaw, range(most, least - 1, -1))), None)
    if least > most:
        problem = f"its seats run from {least} down to {most}"
    if problem:
        raise InputError(f"the game {variant.name} cannot work: {problem}.")
    variant = replace(variant, lowest_rank=_lowest_rank(source, least))
    return Definition(variant, range(least, most + 1), blinds, source)
