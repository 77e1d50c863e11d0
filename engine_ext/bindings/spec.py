"""The plain data that a `Game` is compiled from. Whoever builds it has checked it."""

from dataclasses import dataclass

MAX_SEATS = 10
MAX_PHASES = 32
MAX_CHIPS = 10**13  # In one stack or bet. It keeps all of the engine's arithmetic within 64 bits.

# In the order of the engine's enums.
RANKINGS = ("high", "eight_or_better", "ace_to_five", "deuce_to_seven", "badugi")
LIMITS = ("fixed", "spread", "pot", "no_limit")
PHASES = (
    *("deal_down", "board", "bet", "showdown"),
    *("deal_up", "draw", "discard_to", "deal_to", "dice_pass", "roll_over", "arrange"),
)

DEALING_PHASES = ("deal_down", "deal_up", "roll_over")
BETTING_PHASES = ("bet", "dice_pass", "roll_over")


@dataclass(frozen=True)
class Phase:
    kind: str
    cards: int = 0
    # Of a betting round:
    big: bool = False
    open_pair: bool = False
    bring_in: bool = False


@dataclass(frozen=True)
class Variant:
    """The cards' side of a game. Ranks run from 0, the deuce; sets of them are masks."""

    name: str
    rankings: tuple[str, ...]
    phases: tuple[Phase, ...]
    two_and_three: bool = False
    lowest_rank: int = 0
    wild: int = 0
    fatal: int = 0
    bonus: int = 0
    swap: int = 0
    odd_chips_by_suit: bool = False
    flush_beats_full_house: bool = False
    bonus_down: bool = False
    bring_in_high: bool = False
    opener_by_suit: bool = False
    kickers: bool = False
    specials_always: bool = False

    def has(self, *kinds: str) -> bool:
        return any(phase.kind in kinds for phase in self.phases)

    @property
    def has_bring_in(self) -> bool:
        return any(phase.bring_in for phase in self.phases)

    @property
    def deck_size(self) -> int:
        return 4 * (13 - self.lowest_rank)

    @property
    def hole_size(self) -> int:
        """The cards dealt to a seat, before any extra card, draw or discard."""
        return sum(phase.cards for phase in self.phases if phase.kind in DEALING_PHASES)

    @property
    def board_size(self) -> int:
        return sum(phase.cards for phase in self.phases if phase.kind == "board")


@dataclass(frozen=True)
class Stakes:
    """The chips' side of a game. One with no betting has a small bet of 0."""

    limit: str = "fixed"
    small_bet: int = 0
    big_bet: int = 0
    max_bet: int = MAX_CHIPS
    blinds: tuple[int, ...] = ()  # One blind alone is the button's.
    ante: int = 0
    big_blind_ante: bool = False
    bring_in: int = 0
    swap_fee: int = 0
    pass_penalty: int = 0
    max_raises: int | None = None
    heads_up_cap: bool = False
    check_raise: bool = True
    show_all: bool = False
