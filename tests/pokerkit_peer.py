"""PokerKit as a second opinion, and the named cases in which it departs from our rules.

Seats are PokerKit's here: seat 0 is left of the button.
"""

from functools import cache, lru_cache
from itertools import pairwise, takewhile

import pokerkit as pk
import pytest

# PokerKit warns when a draw game's stock is reshuffled, which we do at other moments.
RESHUFFLES = pytest.mark.filterwarnings(
    "ignore:Returning reserved", "ignore:A card being dealt:UserWarning"
)
RAISE = pk.CompletionBettingOrRaisingTo
BETS = (RAISE, pk.CheckingOrCalling, pk.BringInPosting, pk.Folding)


@cache
class Remembered:
    """One of PokerKit's hand types, made to rank a hand once rather than dozens of times."""

    def __init__(self, hand_type):
        self.hand_type = hand_type
        self.low = hand_type.low
        self.value = lru_cache(maxsize=64)(self.value)

    def value(self, hole, board):
        hand = self.hand_type.from_game_or_none(hole, board)
        return hand and (-hand.entry.index if self.low else hand.entry.index,)

    def from_game(self, hole, board):
        return self.value(tuple(hole), tuple(board))


def is_idle_check(state):
    """PokerKit asks the only player with chips to check, with nobody left to bet against."""
    with_chips = [seat for seat in live(state) if state.stacks[seat]]
    return with_chips == [state.actor_index] and state.checking_or_calling_amount == 0


def live(state):
    return [seat for seat in state.player_indices if state.statuses[seat]]


def shortfall(state):
    """How much less than the full blind or bring-in PokerKit has the others call."""
    if state.street_index or state.bring_in_status:
        return 0
    return max(0, max(*state.blinds_or_straddles, state.bring_in) - max(state.bets))


def has_open_pair(state):
    """On fourth street of fixed-limit stud high, where PokerKit has no big bet."""
    is_stud_high = state.street_count == 5 and [kind.low for kind in state.hand_types] == [False]
    if not (is_stud_high and state.street_index == 1 and is_fixed(state)):
        return False
    # A pair that has folded since the round began still counts.
    hands = [held(state, seat) for seat in state.player_indices]
    return any(len(cards) == 4 and cards[2].rank == cards[3].rank for cards in hands)


def held(state, seat):
    """A seat's cards, though PokerKit may have mucked them."""
    cards = []
    for move in state.operations:
        if isinstance(move, pk.HoleDealing) and move.player_index == seat:
            cards += move.cards
        elif isinstance(move, pk.StandingPatOrDiscarding) and move.player_index == seat:
            cards = [card for card in cards if card not in move.cards]
    return cards


def is_fixed(state):
    return state.betting_structure == pk.BettingStructure.FIXED_LIMIT


def first_true(**conditions):
    return next((name for name, holds in conditions.items() if holds), None)


class Round:
    """The betting round so far, as our rules count it, when every forced bet is met in full."""

    def __init__(self, state, fixed):
        self.state, self.fixed, self.seat = state, fixed, state.actor_index
        moves = list(takewhile(lambda move: isinstance(move, BETS), reversed(state.operations)))
        self.has_acted = any(move.player_index == self.seat for move in moves)
        self.totals = [move.amount for move in reversed(moves) if isinstance(move, RAISE)]
        self.size = state.street.min_completion_betting_or_raising_amount
        self.high = max(state.bets)
        self.owed = self.high - state.bets[self.seat]
        self.blind = 0 if state.street_index else max(state.blinds_or_straddles)
        self.over_bring_in = bool(state.bring_in) and not state.street_index
        # The last total that counts as a full bet or raise, how many did, and the least raise.
        self.full, self.full_raises, self.step = self.blind, 0, self.size
        if fixed:
            for total in self.totals:
                if 2 * (total - self.full) >= self.size:
                    self.full, self.full_raises = total, self.full_raises + 1
        else:
            rises = [after - before for before, after in pairwise([self.blind, *self.totals])]
            self.step = max(self.size, self.blind, *rises)
            self.full = max([self.blind, *self.totals])
        self.reopening = (self.size + 1) // 2 if fixed else self.step
        self.their_step = state.completion_betting_or_raising_amount

    def why_only_pokerkit_raises(self):
        state = self.state
        return first_true(
            # Its measure of a full raise is the largest so far, however short that was.
            short_all_in_reopens=(
                self.has_acted and 0 < self.their_step <= self.owed < self.reopening
            ),
            # It lets a stack that only covers the bring-in go in as a bet.
            bring_in_as_a_bet=state.bring_in_status and state.stacks[self.seat] <= state.bring_in,
        )

    def why_only_we_raise(self):
        state = self.state
        others = [seat for seat in live(state) if seat != self.seat and state.stacks[seat]]
        reach = [state.stacks[seat] + state.bets[seat] for seat in others]
        cap = state.street.max_completion_betting_or_raising_count
        reopened = self.has_acted and self.owed >= self.reopening
        in_a_row = state.consecutive_short_all_in_amounts
        full_bet = self.reopening if self.fixed else self.size
        completed = self.over_bring_in and state.bets[self.seat] < full_bet <= self.high
        return first_true(
            # We forbid a raise only when every opponent is all in already.
            nobody_could_call_a_raise=reach and max(reach) <= self.high,
            short_all_in_counts_to_cap=self.fixed and self.full_raises < len(self.totals) == cap,
            half_raise_reopens=self.fixed and reopened and self.owed < self.their_step,
            # Completing is the round's bet, however little it adds to a short all-in.
            completion_reopens=completed and (self.owed < self.their_step or in_a_row),
            # It starts its sum afresh when short all-ins reach a full raise, so one more closes it.
            short_all_ins_add_up=reopened and in_a_row,
        )

    def why_sizes_differ(self):
        """If there is a reason, our least raise is to `full + step`."""
        larger_step = not self.fixed and self.step > max(self.size, self.their_step)
        incomplete = self.totals and self.full < self.high
        return first_true(
            short_all_in_is_completed=incomplete and self.fixed,
            straddle_sets_least_raise=larger_step and self.step == self.blind,
            # The first full bet counts whole, where PokerKit takes the bring-in off it.
            bet_over_bring_in=larger_step and self.over_bring_in,
            # Under every limit, our bring-in may be made a small bet and no more.
            bring_in_or_small_bet=self.state.bring_in_status and not self.fixed,
        )


class Showdown:
    """PokerKit's pots, noted before it throws the losers away."""

    def __init__(self):
        self.pots, self.holes = [], {}

    def note(self, state):
        self.pots = self.pots or [(pot.amount, pot.player_indices) for pot in state.pots]

    def difference(self, state, payouts):
        """Our payouts must be PokerKit's, or exactly what the named difference makes of them."""
        if payouts == state.payoffs:
            return None
        assert self.pots, f"we pay {payouts}, and PokerKit {state.payoffs}"
        board = tuple(state.get_board_cards(0))
        self.holes = {seat: held(state, seat) for seat in self.pots[0][1]}
        values = [
            {seat: kind.from_game(hole, board) for seat, hole in self.holes.items()}
            for kind in state.hand_types
        ]
        ours, winners = self.share_by_our_rules(state, values)
        theirs, has_stray_low = self.share_by_pokerkit(state, values, winners)
        paid = [won - net for won, net in zip(theirs, state.payoffs, strict=True)]
        assert theirs == pushed(state), "PokerKit shares its pots in some other way"
        assert payouts == [won - chips for won, chips in zip(ours, paid, strict=True)]
        return "side_pot_without_a_low" if has_stray_low else "odd_chips"

    def share_by_our_rules(self, state, values):
        won, everyone = [0] * state.player_count, set()
        for chips, seats in self.pots:
            halves = [group for half in values if (group := best(half, seats))]
            for kind, group, part in zip(
                state.hand_types, halves, divide(chips, len(halves)), strict=False
            ):
                everyone.update(group)
                start = group.index(self.best_card_holder(group, kind.low)) if state.bring_in else 0
                for place, seat in enumerate(group[start:] + group[:start]):
                    won[seat] += part // len(group) + (place < part % len(group))
        return won, everyone

    def best_card_holder(self, seats, low):
        ranks = "A23456789TJQK" if low else "23456789TJQKA"
        cards = [(ranks.index(c.rank), c.suit, seat) for seat in seats for c in self.holes[seat]]
        return (min if low else max)(cards)[2]

    def share_by_pokerkit(self, state, values, winners):
        """It joins pots once the losers are out, and gives all odd chips to the first winner.

        If any pot has a low it halves them all, and a half with no low goes to all who are left.
        """
        pots = {}
        for chips, seats in self.pots:
            left = tuple(seat for seat in seats if seat in live(state))
            pots[left] = pots.get(left, 0) + chips
        assert winners <= set(live(state))
        values = [half for half in values if best(half, live(state))]
        won, has_stray_low = [0] * state.player_count, False
        for seats, chips in pots.items():
            for half, part in zip(values, divide(chips, len(values)), strict=True):
                group = best(half, seats) or seats
                has_stray_low |= not best(half, seats) and list(seats) != best(values[0], seats)
                for seat, share in zip(group, divide(part, len(group)), strict=True):
                    won[seat] += share
        return won, has_stray_low


def best(values, seats):
    top = max((values[seat] for seat in seats if values[seat]), default=None)
    return [seat for seat in seats if top and values[seat] == top]


def divide(chips, ways):
    """The first share has the odd chips."""
    return [chips // ways + chips % ways, *[chips // ways] * (ways - 1)]


def pushed(state):
    pushes = [move.amounts for move in state.operations if isinstance(move, pk.ChipsPushing)]
    return [sum(amounts) for amounts in zip(*pushes, strict=True)]
