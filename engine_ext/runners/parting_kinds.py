"""The kinds of first difference between two bots' moves. partings.pyx has the same numbers."""

from enum import IntEnum
from typing import NamedTuple


class Facing(IntEnum):
    """What a bot had to answer."""

    NO_BET = 0
    UNRAISED = 1  # Blinds or a bring-in, and no more.
    BRING_IN = 2
    FIXED_BET = 3
    SMALL_BET = 4  # Up to half the pot.
    LARGE_BET = 5
    OVERBET = 6
    RAISE = 7
    RERAISE = 8
    ALL_IN = 9
    DRAW = 10
    DISCARD = 11
    PASS = 12
    ARRANGEMENT = 13
    CHOICE = 14
    OPPONENT = 15  # Another bot's move was the first to differ.


class Deed(IntEnum):
    """What a bot did."""

    FOLDS = 0
    CHECKS = 1
    CALLS = 2
    RAISES = 3
    CHOOSES = 4
    TIMES_OUT = 5
    MORE = 6  # As the baseline did, but with more chips or more cards.
    LESS = 7


class Kind(NamedTuple):
    """A spot, and what the candidate and the baseline did in it."""

    game: int
    round: int
    facing: Facing
    deed: Deed
    baseline_deed: Deed
