"""A hand's fields, checked, and turned into whole chips for the engine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import MAX_CHIPS, MAX_SEATS, Stakes
from tournament.config import checks
from tournament.errors import InputError, quoted, unknown
from tournament.games.stakes import shipped_game
from tournament.phh.actions import Illegal, Step, read_step
from tournament.phh.amounts import decimals_needed, without_float_error

# Each variant code's game and limit structure.
CODES = {
    "NT": ("holdem", "no_limit"),
    "FT": ("holdem", "fixed"),
    "NS": ("short_deck", "no_limit"),
    "PO": ("omaha", "pot"),
    "FO/8": ("omaha_hilo", "fixed"),
    "F7S": ("stud7", "fixed"),
    "F7S/8": ("stud7_hilo", "fixed"),
    "FR": ("razz", "fixed"),
    "N2L1D": ("deuce_single", "no_limit"),
    "F2L3D": ("deuce_triple", "fixed"),
    "FB": ("badugi", "fixed"),
}

# The format has no fields for these two rules. A hand may name its own as `_max_raises` and
# `_opener_ties`, as our exports do.
MAX_RAISES = 4
OPENER_TIES = "suit"
MAX_ACTIONS = 1_100_000  # A stack may be a million bets, and each may be a raise.
UNKNOWN_STACK = MAX_CHIPS * 100  # More than every other stack together.
_INFINITY = Decimal("inf")


@dataclass(frozen=True)
class Record:
    """One hand of a history, checked, with its amounts in whole chips."""

    game: Game
    decimals: int  # A chip is one in this decimal place.
    stacks: list[int]
    ante: int
    dead: list[int]
    live: list[int]
    last_blind: int
    lines: list[str]
    steps: list[Step]
    unreadable: Illegal | None  # The first line that is no action. `steps` end before it.
    finishing_stacks: list[Decimal | None] | None  # Those that the record itself gives.

    def chips(self, amount: Decimal) -> int:
        return int(amount.scaleb(self.decimals))

    def amount(self, chips: int) -> Decimal:
        return Decimal(chips).scaleb(-self.decimals)


def _number(value: Any) -> Decimal | None:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        return None
    number = without_float_error(Decimal(value))
    return None if number.is_nan() else number


def _amount(key: str, value: Any, least: int = 0) -> Decimal:
    number = _number(value)
    if number is None or not least <= number <= MAX_CHIPS:
        shown = quoted(value) if number is None else f"{number!s:.40}"
        raise InputError(f"{key} must hold amounts from {least:,} to {MAX_CHIPS:,}, not {shown}")
    return number


def _stack(value: Any) -> Decimal:
    return _INFINITY if _number(value) == _INFINITY else _amount("starting_stacks", value)


def _field(fields: dict[str, Any], key: str, kind: type = object) -> Any:
    if key not in fields:
        raise InputError(f"the field {key} is missing")
    if not isinstance(fields[key], kind):
        raise InputError(f"{key} must be a {kind.__name__.replace('str', 'string')}")
    return fields[key]


def _per_seat(fields: dict[str, Any], key: str, seats: int, least: int = 0) -> list[Decimal]:
    values = _field(fields, key, list)
    if len(values) != seats:
        raise InputError(f"{key} has {len(values)} amounts for {seats} players")
    # Heads-up, the format lists the button's posts first.
    return [_amount(key, value, least) for value in (values[::-1] if seats == 2 else values)]


def _read_steps(lines: list[Any], seats: int) -> tuple[list[Step], Illegal | None]:
    if len(lines) > MAX_ACTIONS or not all(isinstance(line, str) for line in lines):
        raise InputError(f"actions must be a list of up to {MAX_ACTIONS:,} strings")
    steps: list[Step] = []
    try:
        for index, line in enumerate(lines):
            steps += filter(None, [read_step(index, line, seats)])
    except Illegal as illegal:
        return steps, illegal
    return steps, None


@lru_cache(maxsize=256)
def _game(name: str, opener_ties: str, stakes: Stakes) -> Game:
    usual = shipped_game(name)
    variant = replace(usual.variant, opener_by_suit=opener_ties == "suit")
    return Game(variant, replace(stakes, heads_up_cap=usual.stakes.heads_up_cap))


def _compile(fields: dict[str, Any], sizes: dict[str, Decimal], chips: Callable[..., int]) -> Game:
    name, limit = CODES[fields["variant"]]
    small_bet = chips(sizes.get("small_bet") or sizes.get("min_bet", Decimal(0)))
    big_bet = chips(sizes["big_bet"]) if "big_bet" in sizes else small_bet
    bring_in = chips(sizes.get("bring_in", Decimal(0)))
    if not 0 < small_bet <= big_bet or bring_in > small_bet:
        raise InputError("the bets must be above 0, and rise from bring_in to small_bet to big_bet")
    cap = checks.whole(0, 1000)("_max_raises", fields.get("_max_raises", MAX_RAISES))
    ties = checks.one_of(["seat", "suit"])("_opener_ties", fields.get("_opener_ties", OPENER_TIES))
    stakes = Stakes(
        limit, small_bet, big_bet, bring_in=bring_in, max_raises=cap if limit == "fixed" else None
    )
    return _game(name, ties, stakes)


def _finishing_stacks(fields: dict[str, Any]) -> list[Decimal | None] | None:
    written = fields.get("finishing_stacks")
    if not written:
        return None
    return [_number(value) for value in written] if isinstance(written, list) else []


def read_record(fields: dict[str, Any]) -> Record:
    """Raises InputError for fields that are missing or make no sense."""
    if _field(fields, "variant", str) not in CODES:
        raise unknown("variant code", fields["variant"], CODES)
    name, limit = CODES[fields["variant"]]
    stacks = [_stack(value) for value in _field(fields, "starting_stacks", list)]
    seats, is_stud = len(stacks), shipped_game(name).variant.has("deal_up")
    if not 2 <= seats <= MAX_SEATS or not all(stacks):
        raise InputError(f"starting_stacks must have 2 to {MAX_SEATS} stacks, each above 0")
    keys = ["small_bet", "big_bet"] if limit == "fixed" else ["min_bet"]
    if is_stud:
        keys.append("bring_in")
    sizes = {key: _amount(key, _field(fields, key)) for key in keys}
    antes = _per_seat(fields, "antes", seats)
    blinds = [Decimal(0)] * seats
    if not is_stud:
        blinds = _per_seat(fields, "blinds_or_straddles", seats, -MAX_CHIPS)
    # A negative blind was posted out of turn: it is live, but does not move the opener.
    live, in_turn = [abs(blind) for blind in blinds], [max(blind, 0) for blind in blinds]
    lines = _field(fields, "actions", list)
    steps, unreadable = _read_steps(lines, seats)
    bets = [step.amount for step in steps if step.amount is not None]
    decimals = decimals_needed([*stacks, *antes, *live, *sizes.values(), *bets])

    def chips(amount: Decimal) -> int:
        if amount.is_finite() and amount.scaleb(decimals) > MAX_CHIPS:
            raise InputError(f"{amount} is over {MAX_CHIPS:,} of the hand's smallest unit")
        return int(amount.scaleb(decimals)) if amount.is_finite() else UNKNOWN_STACK

    ante, dead = 0, [chips(amount) for amount in antes]
    if checks.flag("ante_trimming_status", fields.get("ante_trimming_status", False)):
        # What all pay counts toward side pots, and an ante that nobody matches goes back.
        ante, matched = min(dead), sorted(dead)[-2]
        if matched != ante:
            raise InputError(
                "antes that differ among several players need ante_trimming_status = false"
            )
        dead = [0] * seats
    posting_order = range(seats) if seats == 2 else range(seats)[::-1]
    return Record(
        game=_compile(fields, sizes, chips),
        decimals=decimals,
        stacks=[chips(stack) for stack in stacks],
        ante=ante,
        dead=dead,
        live=[chips(blind) for blind in live],
        last_blind=max(posting_order, key=lambda seat: in_turn[seat]),
        lines=lines,
        steps=steps,
        unreadable=unreadable,
        finishing_stacks=_finishing_stacks(fields),
    )
