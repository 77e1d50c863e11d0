"""The plain data that a `Game` is compiled from. Whoever builds it has checked it."""

from dataclasses import dataclass

MAX_SEATS = 10
MAX_PHASES = 32
MAX_CHIPS = 10**13  # In one stack or bet. It keeps all of the engine's arithmetic within 64 bits.

# In the order of the engine's enums.
RANKINGS = ("high", "eight_or_better")
LIMITS = ("fixed", "spread", "pot", "no_limit")
PHASES = ("deal_down", "board", "bet", "showdown")


@dataclass(frozen=True)
class Phase:
    kind: str
    cards: int = 0
    big: bool = False  # A betting round at the big size.


@dataclass(frozen=True)
class Variant:
    """The cards' side of a game."""

    name: str
    rankings: tuple[str, ...]
    two_and_three: bool
    phases: tuple[Phase, ...]

    def cards_dealt(self, *kinds: str) -> int:
        return sum(phase.cards for phase in self.phases if phase.kind in kinds)


@dataclass(frozen=True)
class Stakes:
    """The chips' side of a game."""

    limit: str
    small_bet: int
    big_bet: int
    max_bet: int = MAX_CHIPS
    blinds: tuple[int, ...] = ()
    ante: int = 0
    big_blind_ante: bool = False
    max_raises: int | None = None
    heads_up_cap: bool = False
    check_raise: bool = True
    show_all: bool = False
