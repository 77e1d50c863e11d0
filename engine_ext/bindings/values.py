"""Small records and errors that the bindings hand to Python."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine_ext.cards.notation import Card

# In the order of the engine's enum.
EVENT_KINDS = (
    *("ante", "blind", "deal_down", "board"),
    *("fold", "check", "call", "bet", "raise"),
    *("return", "show", "muck", "win"),
)


class Event(NamedTuple):
    """One thing that happened in a hand."""

    kind: str
    seat: int | None
    amount: int  # The chips moved; for `bet` and `raise`, the seat's total for the round.
    cards: tuple[Card, ...]
    round: int


class LegalActions(NamedTuple):
    """What the seat to act may do. It may always call, which is a check when `to_call` is 0."""

    to_call: int
    can_raise: bool
    min_raise_to: int
    max_raise_to: int


@dataclass(frozen=True, order=True)
class HandRank:
    """What a hand is worth. Under one ranking, the better hand compares greater."""

    value: int = field(repr=False)
    category: str = field(compare=False)
    name: str = field(compare=False)

    def __str__(self) -> str:
        return self.name


class Equity(NamedTuple):
    """How one hand fares over `deals` ways to deal the remaining cards."""

    share: float  # Its mean part of the pot.
    wins: int  # Deals in which it takes the whole pot,
    ties: int  # a part of it,
    losses: int  # or nothing.
    deals: int


class IllegalAction(ValueError):
    """The rules forbid an action. The hand is as it was."""


class BotFault(Exception):
    """A bot failed. `__cause__` is what it raised, or the IllegalAction that it earned."""

    def __init__(self, entrant: int, deal: int) -> None:
        super().__init__(entrant, deal)
        self.entrant = entrant
        self.deal = deal
