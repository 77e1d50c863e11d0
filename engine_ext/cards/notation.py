"""Cards as text."""

import re
from collections.abc import Iterable

RANKS = "23456789TJQKA"
SUITS = "cdhs"


class Card(str):
    """A card, which is also its own text: `card == "As"`."""

    __slots__ = ()

    @property
    def rank(self) -> int:
        """From 2 to 14, the ace."""
        return RANKS.index(self[0]) + 2

    @property
    def suit(self) -> str:
        """One of `c`, `d`, `h` and `s`."""
        return self[1]

    def __repr__(self) -> str:
        return str(self)


# By the engine's numbers; the last is the card that nobody saw.
CARDS = (*(Card(rank + suit) for rank in RANKS for suit in SUITS), Card("??"))
UNKNOWN = len(CARDS) - 1
_NUMBERS = {card.lower(): number for number, card in enumerate(CARDS)}


def card_numbers(cards: str | Iterable[str]) -> list[int]:
    """Read `"AsKd"`, `"As Kd"` or `["As", "Kd"]`. Raises ValueError for what is not a card."""
    text = cards if isinstance(cards, str) else " ".join(map(str, cards))
    numbers = []
    for word in re.findall(r"[^\s,]{1,2}", text.replace("10", "T")):
        if word.lower() not in _NUMBERS:
            raise ValueError(f"{word!r} is not a card. Write cards like As, Td or 2c.")
        numbers.append(_NUMBERS[word.lower()])
    return numbers
