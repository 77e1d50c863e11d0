"""The lines of a hand's `actions`."""

import re
import sys
from dataclasses import dataclass
from decimal import Decimal

from engine_ext.cards.notation import card_numbers
from tournament.phh.amounts import without_float_error

_PLAYER = r"p(?P<player>[0-9]{1,2})"
_CARDS = r"(?P<cards>\S+)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"d (?P<verb>dh) {_PLAYER} {_CARDS}",
        rf"d (?P<verb>db) {_CARDS}",
        rf"{_PLAYER} (?P<verb>f|cc|pb)",
        rf"{_PLAYER} (?P<verb>cbr) (?P<amount>[0-9]{{1,30}}(\.[0-9]{{1,30}})?)",
        rf"{_PLAYER} (?P<verb>sm) (?P<as_dealt>-)",
        rf"{_PLAYER} (?P<verb>sd|sm)( {_CARDS})?",
    )
]


class Illegal(Exception):
    """A recorded action that cannot have happened."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a hand's `actions`, parsed."""

    index: int  # In `actions`.
    verb: str
    seat: int | None  # None for the board.
    cards: tuple[int, ...]
    amount: Decimal | None
    as_dealt: bool  # `sm -`


def read_step(index: int, line: str, seats: int) -> Step | None:
    """The line's action, or None if it is empty or only a comment. Raises Illegal."""
    words = " ".join(line.partition("#")[0].split())
    if not words:
        return None
    found = next(filter(None, (form.fullmatch(words) for form in _FORMS)), None)
    if found is None:
        raise Illegal(index, "this is not a PHH action")
    parts = found.groupdict()
    seat = int(parts["player"]) - 1 if "player" in parts else None
    if seat is not None and seat not in range(seats):
        raise Illegal(index, f"there is no p{seat + 1} among {seats} players")
    try:
        cards = tuple(card_numbers(parts.get("cards") or ""))
    except ValueError as error:
        raise Illegal(index, str(error).rstrip(".")) from None
    amount = without_float_error(Decimal(parts["amount"])) if "amount" in parts else None
    return Step(index, sys.intern(parts["verb"]), seat, cards, amount, "as_dealt" in parts)
