"""The plain data that a `Game` is compiled from. Whoever builds it has checked it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine_ext.bindings.game import Game

MAX_SEATS = 10
MAX_PHASES = 32
MAX_HELD = 20
ALL_RANKS = 0x1FFF
ALL_SUITS = 0xF
MAX_CHIPS = 10**13  # In one stack or bet. It keeps all of the engine's arithmetic within 64 bits.
BUY_IN = 10**9  # Prizes are counted in this many parts of an event's buy-in.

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
    """One step of a hand, such as a deal of cards or a betting round."""

    kind: str
    cards: int = 0
    # Of a betting round:
    big: bool = False
    open_pair: bool = False
    bring_in: bool = False
    small_bets: Fraction | None = None  # The size at fixed limit, if the game gives its own.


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
    ranks: int = ALL_RANKS  # The deck has each of them in each suit, from `lowest_rank` up.
    suits: int = ALL_SUITS

    def has(self, *kinds: str) -> bool:
        return any(phase.kind in kinds for phase in self.phases)

    @property
    def has_bring_in(self) -> bool:
        return any(phase.bring_in for phase in self.phases)

    @property
    def has_own_deck(self) -> bool:
        return (self.ranks, self.suits) != (ALL_RANKS, ALL_SUITS)

    @property
    def deck(self) -> tuple[int, ...]:
        """The numbers of the cards in use, in rising order."""
        ranks = [rank for rank in range(self.lowest_rank, 13) if self.ranks >> rank & 1]
        suits = [suit for suit in range(4) if self.suits >> suit & 1]
        return tuple(4 * rank + suit for rank in ranks for suit in suits)

    @property
    def deck_size(self) -> int:
        return (self.ranks >> self.lowest_rank).bit_count() * self.suits.bit_count()

    @property
    def hole_size(self) -> int:
        """The cards dealt to a seat, before any extra card, draw or discard."""
        return sum(phase.cards for phase in self.phases if phase.kind in DEALING_PHASES)

    @property
    def held_by_phase(self) -> list[int]:
        """A seat's cards after each. Passing them round leaves the average as it was."""
        held, counts = 0, []
        for phase in self.phases:
            if phase.kind in DEALING_PHASES:
                held += phase.cards
            elif phase.kind == "discard_to":
                held = min(held, phase.cards)
            elif phase.kind == "deal_to":
                held = phase.cards
            counts.append(held)
        return counts

    @property
    def most_held(self) -> int:
        """The most cards that a seat can hold at once."""
        if self.has("dice_pass"):
            return MAX_HELD
        return max(self.held_by_phase, default=0) + 4 * bool(self.bonus)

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
    is_acpc: bool = False
    rake: int = 0  # In millionths of the pot.
    rake_cap: int = MAX_CHIPS
    no_flop_no_drop: bool = False

    def least_bet(self, phase: Phase) -> int:
        """The least bet in a round, which at fixed limit is the size of every bet and raise."""
        if phase.small_bets and self.limit == "fixed":
            return min(int(phase.small_bets * self.small_bet), MAX_CHIPS)
        return self.big_bet if phase.big else self.small_bet


@dataclass(frozen=True)
class Structure:
    """What is played: one game or a mix, at one level of stakes or at rising ones."""

    name: str
    names: tuple[str, ...]  # Of the games, in their order.
    # By level, by game, and by the number dealt in, which may change the deck.
    games: tuple[tuple[dict[int, "Game"], ...], ...]
    stacks: tuple[int, ...]  # By seat.
    game_hands: int = 1  # Before a mix changes game.
    level_hands: tuple[int, ...] = ()  # In an event. When the last ends, so does the event.

    @property
    def firsts(self) -> list["Game"]:
        """Each game at the first level, with a full table."""
        return [by_size[len(self.stacks)] for by_size in self.games[0]]

    @property
    def first(self) -> "Game":
        return self.firsts[0]

    @property
    def is_mixed(self) -> bool:
        return len(self.names) > 1


@dataclass(frozen=True)
class Dealing:
    """Which deals are played, and what is measured."""

    keys: tuple[int, int, int, int]  # For the deck, the bots, the order round the table, and luck.
    match_length: int
    duplicate: bool
    estimator: str | None  # The name of the one that measures luck, if any does.
    protects: bool  # A late bet gets all-in protection.
    bank: float | None  # The seconds that a bot has for a whole sitting.
    shares_deals: bool = True  # Deal n has the same cards in every matchup.
    idle_bank: float | None = None  # What bots are shown in place of a `bank`. It is never spent.
    keeps_chances: bool = False  # A move log has the chances of stated policies, for `luck=fitted`.

    def for_replay(self) -> "Dealing":
        """No bot may run out of time in a replay, and one that looks must still find a bank."""
        return replace(self, bank=None, idle_bank=self.bank or self.idle_bank)


@dataclass(frozen=True)
class RingRules:
    """How players buy in to a ring game, and how often they come and go."""

    min_buy_in: int
    max_buy_in: int
    rebuys: int | None
    free_first_hands: bool  # Whether one who leaves before their first blinds owes nothing.
    # Chances in each hand, but for the last.
    sit_out: float
    leave: float
    come_back: float
    post: float


@dataclass(frozen=True)
class EventRules:
    """The size and the prizes of a sit-and-go or a multi-table event."""

    entrants: int
    bots: int  # In a line-up.
    prizes: tuple[int, ...]  # By place. They add up to BUY_IN for each entrant.
    hand_numbers: int  # Set aside for each event.
