"""The engine and PokerKit play the same random hand, and must offer the same actions to the same
player and pay the same chips. Where our rules say otherwise, the case is counted by name, our
answer is still checked, and the hand goes on with an action that both allow."""

import random
from collections import Counter, defaultdict

import pokerkit as pk
import pytest
from pokerkit_peer import (
    RESHUFFLES,
    Remembered,
    Round,
    Showdown,
    has_open_pair,
    is_fixed,
    is_idle_check,
    shortfall,
)
from random_play import random_action, random_table

from tournament import Action, start_hand

pytestmark = RESHUFFLES

# Each street's cards (down, up, board, or x for a draw), in capitals if its bets are big.
GAMES = {
    "holdem": ("dd bbb B B", pk.StandardHighHand),
    "omaha": ("dddd bbb B B", pk.OmahaHoldemHand),
    "omaha_hilo": ("dddd bbb B B", pk.OmahaHoldemHand, pk.OmahaEightOrBetterLowHand),
    "short_deck": ("dd bbb B B", pk.ShortDeckHoldemHand),
    "stud5": ("du u U U", pk.StandardHighHand),
    "stud7": ("ddu u U U D", pk.StandardHighHand),
    "stud7_hilo": ("ddu u U U D", pk.StandardHighHand, pk.EightOrBetterLowHand),
    "razz": ("ddu u U U D", pk.RegularLowHand),
    "draw5": ("ddddd X", pk.StandardHighHand),
    "deuce_single": ("ddddd X", pk.StandardLowHand),
    "deuce_triple": ("ddddd x X X", pk.StandardLowHand),
    "badugi": ("dddd x X X", pk.BadugiHand),
}
LIMITS = {
    "fixed": pk.BettingStructure.FIXED_LIMIT,
    "pot": pk.BettingStructure.POT_LIMIT,
    "no_limit": pk.BettingStructure.NO_LIMIT,
}
AUTOMATIONS = (
    pk.Automation.ANTE_POSTING,
    pk.Automation.BET_COLLECTION,
    pk.Automation.BLIND_OR_STRADDLE_POSTING,
    pk.Automation.HAND_KILLING,
    pk.Automation.CHIPS_PUSHING,
    pk.Automation.CHIPS_PULLING,
)


def shared_table(rng, game, limit):
    """A random table, without the options that PokerKit lacks."""
    table = random_table(rng, game, limit)
    table |= {"check_raise": True, "opener_ties": "seat"}
    table.pop("bring_in_by", None)
    table["heads_up_cap"] |= len(table["stacks"]) > 2  # Its cap cannot lift in mid-hand.
    return table


def streets(game, table):
    layout, fixed = GAMES[game][0], table["limit"] == "fixed"
    is_stud, is_razz = "u" in layout, game == "razz"
    capped = fixed and (table["heads_up_cap"] or "X" in layout)
    for index, word in enumerate(layout.split()):
        cards, opening = word.lower(), pk.Opening.POSITION
        if is_stud and index:
            opening = pk.Opening.LOW_HAND if is_razz else pk.Opening.HIGH_HAND
        elif is_stud:
            opening = pk.Opening.HIGH_CARD if is_razz else pk.Opening.LOW_CARD
        yield pk.Street(
            False,
            tuple(card == "u" for card in cards if card in "du"),
            cards.count("b"),
            cards == "x",
            opening,
            table["big_bet" if fixed and word.isupper() else "small_bet"],
            # PokerKit counts a round's first bet, unless that is a blind.
            table["max_raises"] + (is_stud or index > 0) if capped else None,
        )


def start_pokerkit(game, table, order):
    seats, is_stud = len(order), "u" in GAMES[game][0]
    blinds, big = [*table.get("blinds", []), *[0] * seats][:seats], 1
    if game == "short_deck":
        big = 0 if seats == 2 else seats - 1  # Heads-up, the button's posts come first.
        blinds[big] = table["small_bet"]
    all_ante = "ante_by" not in table
    return pk.State(
        AUTOMATIONS,
        pk.Deck.SHORT_DECK_HOLDEM if game == "short_deck" else pk.Deck.STANDARD,
        tuple(map(Remembered, GAMES[game][1:])),
        tuple(streets(game, table)),
        LIMITS[table["limit"]],
        all_ante,
        [table["ante"] * (all_ante or seat == big) for seat in range(seats)],
        blinds,
        table["bring_in"] * is_stud,
        [table["stacks"][seat] for seat in order],
        seats,
    )


class Pair:
    """One hand in both engines. Ours deals, and PokerKit is given the same cards."""

    def __init__(self, game, table, counts):
        seats = len(table["stacks"])
        self.order = [(table["button"] + 1 + place) % seats for place in range(seats)]
        self.hand = start_hand(game, **table)
        self.state = start_pokerkit(game, table, self.order)
        self.counts, self.showdown = counts, Showdown()
        self.cards, self.events_read = defaultdict(list), 0

    def differ(self, name, detail=None):
        assert name, f"no known difference explains {detail}"
        self.counts[name] += 1

    def take_cards(self, place, count):
        if not self.cards[place]:
            history = self.hand.history
            for event in history[self.events_read :]:
                if event.kind in ("deal_down", "deal_up", "board"):
                    self.cards[event.seat] += event.cards
            self.events_read = len(history)
        cards, self.cards[place] = self.cards[place][:count], self.cards[place][count:]
        assert len(cards) == count, f"PokerKit deals more cards to {place}"
        return "".join(cards)

    def catch_up(self):
        """Take PokerKit to its next decision."""
        state = self.state
        while state.status and not any(state.standing_pat_or_discarding_statuses):
            if any(state.hole_dealing_statuses):
                seat = state.hole_dealee_index
                count = len(state.hole_dealing_statuses[seat])
                state.deal_hole(self.take_cards(self.order[seat], count), seat)
            elif any(state.board_dealing_counts):
                state.deal_board(self.take_cards(None, state.board_dealing_count))
                if state.bring_in:
                    self.open_on_common_card()
            elif state.showdown_indices:
                self.showdown.note(state)
                state.show_or_muck_hole_cards(True)
            elif is_idle_check(state):
                self.differ("idle_check")
                state.check_or_call()
            else:
                return

    def open_on_common_card(self):
        """With us a common card is part of each hand showing, as in Robert's Rules."""
        state = self.state
        if any(isinstance(move, pk.Folding) for move in state.operations):
            self.differ("folded_cards_dealt_again")
        if state.actor_indices and self.order[state.actor_index] != self.hand.actor:
            self.differ("common_card_picks_opener")
            seat = self.order.index(self.hand.actor)
            state.actor_indices.rotate(-state.actor_indices.index(seat))

    def draw(self, rng, obs):
        assert self.state.stand_patter_or_discarder_index == self.order.index(obs.seat)
        action = random_action(rng, obs)
        self.state.stand_pat_or_discard("".join(action.cards))
        return action

    def bet(self, rng, obs, folding):
        state, seat = self.state, self.order.index(obs.seat)
        assert state.actor_index == seat
        assert state.bring_in_status == (obs.decision == "bring_in")
        assert (state.total_pot_amount, state.stacks[seat]) == (obs.pot, obs.stacks[obs.seat])
        bringing_in, short = state.bring_in_status, shortfall(state)
        call = state.effective_bring_in_amount if bringing_in else state.checking_or_calling_amount
        assert obs.to_call == min(call + short, state.stacks[seat])
        if short:
            self.differ("short_blind_or_bring_in")
        totals = None if short else self.shared_raises(obs)

        if totals and rng.random() < 0.3:
            total = rng.choice([totals[0], totals[0], totals[-1], rng.choice(totals)])
            state.complete_bet_or_raise_to(total)
            return Action.raise_to(total)
        if bringing_in:
            state.post_bring_in()
        elif call and rng.random() < folding:
            if state.bring_in:  # Or PokerKit would deal them again rather than a common card.
                state.hole_cards[seat].clear()
            state.fold()
            return Action.fold()
        else:
            # Make up a short blind for PokerKit, unless nobody is left to match it.
            rest = obs.to_call - call if len(state.actor_indices) > 1 else 0
            state.check_or_call()
            state.bets[seat] += rest
            state.stacks[seat] -= rest
            state.payoffs[seat] -= rest
        return Action.call()

    def shared_raises(self, obs):
        """Compare the raises on offer, and return the totals that both allow."""
        state, seat = self.state, self.state.actor_index
        ours = obs.min_raise_to, obs.max_raise_to
        theirs = (
            state.min_completion_betting_or_raising_to_amount or 0,
            state.max_completion_betting_or_raising_to_amount or 0,
        )
        assert obs.can_raise == bool(ours[0])
        if obs.big_raise_to:
            self.differ(has_open_pair(state) and "open_pair", obs.big_raise_to)
        if ours == theirs:
            self.counts["same offers"] += 1
            return obs.can_raise and range(ours[0], ours[1] + 1)
        now, detail = Round(state, is_fixed(state)), f"our raises {ours} against {theirs}"
        if not obs.can_raise:
            return self.differ(now.why_only_pokerkit_raises(), detail)
        if not theirs[0]:
            return self.differ(now.why_only_we_raise(), detail)
        all_in = state.bets[seat] + state.stacks[seat]
        least = min(now.full + now.step, all_in)
        by_pot = min(2 * now.high - state.bets[seat] + obs.pot, all_in)
        most = {"fixed": least, "pot": max(least, by_pot), "no_limit": all_in}[obs.limit]
        most = least if state.bring_in_status else most
        self.differ(now.why_sizes_differ(), detail)
        assert ours == (least, most), detail
        return range(max(ours[0], theirs[0]), min(ours[1], theirs[1]) + 1)

    def play(self, rng):
        hand, state, counts = self.hand, self.state, self.counts
        folding = rng.choice([0, 0.1, 0.3, 0.5])
        self.catch_up()
        while not hand.is_over:
            obs = hand.view()
            is_draw = obs.decision == "draw"
            hand.apply(self.draw(rng, obs) if is_draw else self.bet(rng, obs, folding))
            counts["draws" if is_draw else "decisions"] += 1
            self.catch_up()
        assert not state.status, "PokerKit plays on"
        assert bool(self.showdown.pots) == any(event.kind == "show" for event in hand.history)
        name = self.showdown.difference(state, [hand.payouts[seat] for seat in self.order])
        counts[name or "same payouts"] += 1
        counts["showdowns"] += bool(self.showdown.pots)
        counts["side pots"] += len(self.showdown.pots) > 1


def compare(game, limit, seeds):
    """No hand is abandoned: each is compared to its payouts."""
    counts = Counter()
    for seed in seeds:
        rng = random.Random(f"{game} {limit} {seed}")
        table = shared_table(rng, game, limit)
        try:
            Pair(game, table, counts).play(rng)
        except Exception as error:
            error.add_note(f"seed {seed}: start_hand({game!r}, **{table})")
            raise
    return counts


def check(game, limit, seeds):
    counts, hands = compare(game, limit, seeds), len(seeds)
    assert counts["decisions"] > 3 * hands
    assert counts["same offers"] > 0.75 * counts["decisions"]
    assert counts["same payouts"] > 0.85 * hands
    assert counts["showdowns"] > 0.5 * hands
    assert counts["side pots"] > 0.15 * hands
    assert bool(counts["draws"]) == ("X" in GAMES[game][0])


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.mostly_slow(5)
def test_random_hands(game, limit):
    check(game, limit, range(100))


@pytest.mark.slow
@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("game", GAMES)
def test_many_random_hands(game, limit):
    check(game, limit, range(100, 5_700))  # 201,600 hands in all.
