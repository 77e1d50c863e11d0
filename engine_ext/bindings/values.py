"""Small records and errors that the bindings hand to Python."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from engine_ext.cards.notation import Card

if TYPE_CHECKING:
    from engine_ext.bindings.hand import Hand

# In the order of the engine's enums.
EVENT_KINDS = (
    *("ante", "blind", "deal_down", "board"),
    *("fold", "check", "call", "bet", "raise"),
    *("return", "show", "muck", "win"),
    *("bring_in", "deal_up", "turn_up", "out", "discard", "roll", "pass", "decline"),
    *("move_wild", "move_fatal", "penalty", "score", "protected", "rake"),
)
PRIVATE_KINDS = ("deal_down", "discard", "pass")  # Only their owner sees the cards.
CLOSING_KINDS = ("show", "muck", "win", "rake")  # They carry the round in which the hand ended.
DECISIONS = (None, "bet", "bring_in", "open", "draw", "discard", "pass", "arrange", "swap", "show")
BETTING_DECISIONS = ("bet", "bring_in", "open")
ROLES = (None, "wild", "fatal")
LONGEST_NOTE = 4000  # Of an action, in characters.
POLICY_TOLERANCE = 1e-4  # How far from 1 the probabilities of a policy may add up to.
OPTIONAL_METHODS = ("hand_ended", "choose_seat", "choose_buy_in")  # Of a bot.


class Event(NamedTuple):
    """One thing that happened in a hand."""

    kind: str
    seat: int | None
    amount: int  # Chips, cards, pips or points. For `bet` and `raise`, the total for the round.
    cards: tuple[Card, ...]
    round: int


class LegalActions(NamedTuple):
    """The bets open to the seat to act. A call is a check when `to_call` is 0."""

    to_call: int
    can_raise: bool
    min_raise_to: int
    max_raise_to: int
    big_raise_to: int = 0  # One more legal total, on an open pair in stud.


class Outcome(NamedTuple):
    """One way that the cards can come before the next decision."""

    hand: "Hand"  # As it then stands.
    chance: float
    cards: tuple[Card | int, ...]  # In the order dealt. A number is the roll of a die.


class EventState(NamedTuple):
    """A sit-and-go or a multi-table event, as it stood before this hand."""

    level: int  # From 1.
    hands_left: int  # At this level, this hand included.
    entrants: int
    players_left: int
    stacks: tuple[int, ...]  # By player, at all tables. One who is out has 0.
    payouts: tuple[float, ...]  # For each place that is paid, in buy-ins.


class StatedRows(NamedTuple):
    """A BatchBot's checked policy, given to the engine in place of its actions."""

    probabilities: bytes  # A double for each row and action.
    totals: bytes  # A 64-bit integer for each row's RAISE.


class PackedHands(NamedTuple):
    """Recorded hands, as flat buffers. Each group of cards is text that ends in `|`."""

    hands: bytearray  # Of HAND_LAYOUT.
    seats: bytearray  # Of SEAT_LAYOUT.
    scores: bytearray  # In Chinese poker, a table of 64-bit integers for each hand.
    held_cards: bytearray  # Each seat's, then the board.
    events: bytearray  # Of EVENT_LAYOUT.
    event_cards: bytearray
    notes: bytearray  # Of NOTE_LAYOUT.
    note_texts: bytearray  # In UTF-8, with nothing between them.


HAND_LAYOUT = [
    *((name, "i8") for name in ("number", "deal", "button", "pot", "events", "seats")),
    *((name, "i8") for name in ("game", "level", "table", "big_blind", "notes")),
]
SEAT_LAYOUT = [(name, "i8") for name in ("bot", "stack", "payout", "player", "chair")]
NOTE_LAYOUT = [(name, "i8") for name in ("event", "seat", "bytes")]
FINISH_LAYOUT = [*((name, "<u2") for name in ("bot", "chair", "place", "tied")), ("hands", "<u4")]
EVENT_LAYOUT = [
    ("amount", "i8"),
    ("kind", "u1"),
    ("seat", "i1"),
    ("card", "u1"),
    ("round", "u1"),
    ("padding", "u4"),
]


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


class WrongType(IllegalAction):
    """An answer is not even of the kind that was asked for."""


class WrongMoves(ValueError):
    """A move log is not of the hands that it was given for."""


class OutOfTime(BaseException):
    """Raised inside a bot whose clock has run out. `except Exception` does not catch it."""


class BankSpent(OutOfTime):
    """A bot has had all its time for the match."""


class Unfit(Exception):
    """A fault that leaves a bot unable to go on, so that it must be made afresh."""
