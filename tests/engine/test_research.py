"""Copies, pickles, keys, lists of actions and the outcomes of a deal."""

import copy
import math
import os
import pickle
import random
import runpy
import subprocess
import sys
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_play import play_out, random_action, random_table
from scipy.stats import chisquare
from support import GAMES, ROOT, act, check_down

from tournament import Action, IllegalAction, equity, first_deals, start_hand

CALL = Action.call()


def small_game(ranks, suits, *phases):
    return {"name": "small", "ranks": ranks, "suits": suits, "phases": [*phases, "showdown"]}


BET = {"bet": 1}
SMALL_GAMES = {
    "board": small_game("QKA", 2, {"deal_down": 2}, BET, {"board": 2}, BET),
    "stud": small_game("QKA", 2, {"deal_down": 1}, {"deal_up": 1}, BET, {"deal_down": 1}, BET),
    "reshuffle": small_game("KA", 3, {"deal_down": 2}, BET, "draw", "draw", BET),
}


def points_of(rng, game):
    """A random hand, at each of its decisions, with the action that is then taken."""
    hand = start_hand(game, **random_table(rng, game) if game in GAMES else {"seed": 1})
    while not hand.is_over:
        action = random_action(rng, hand.view(), 0.05)
        yield hand, action
        hand.apply(action)


def state_of(hand):
    return hand.history, hand.hole, hand.board, hand.stacks, hand.actor, hand.payouts


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", GAMES)
def test_a_copy_or_a_pickle_plays_on_alike_and_apart(game):
    for hand, _ in islice(points_of(random.Random(game), game), 0, 30, 6):
        for original in (hand, hand.view().sample_hand()):
            before = state_of(original)
            copies = [
                original.copy(),
                copy.deepcopy(original),
                pickle.loads(pickle.dumps(original)),
            ]
            for each in copies:
                assert state_of(each) == before
                play_out(random.Random(1), each)
            assert len({state_of(each) for each in copies}) == 1
            assert state_of(original) == before


def test_a_copy_keeps_the_fixed_cards_after_its_original_has_gone():
    again = start_hand(board="2c3c4c5c6c").copy()
    start_hand(board="2d3d4d5d6d")
    assert "".join(check_down(again).board) == "2c3c4c5c6c"


def test_a_pickled_view_is_the_same_and_has_no_hidden_card():
    views = [act(start_hand(hole=[o, "AsKs"], seed=1), "c c c").view() for o in ("7h7d", "QcJc")]
    again = pickle.loads(pickle.dumps(views[0]))
    assert (again.key, again.describe()) == (views[0].key, views[0].describe())
    views = [start_hand(hole=[other, "AsKs"], seed=1).view() for other in ("7h7d", "QcJc")]
    assert pickle.dumps(views[0]) == pickle.dumps(views[1])


def test_actions_are_keys():
    made = [Action.fold(), CALL, Action.raise_to(0), Action.raise_to(1), Action.raise_to(-1)]
    made += [Action.give_up("AsKd"), Action.give_up(""), Action.swap(None)]
    numbers = {action: number for number, action in enumerate(made)}
    assert [numbers[action.with_note("why")] for action in made] == list(range(8))
    assert numbers[Action.give_up("Kd As")] == 5


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", sorted(set(GAMES) - {"chinese"}))
def test_the_listed_actions_are_just_the_legal_ones(game):
    for hand, _ in islice(points_of(random.Random(game), game), 12):
        obs = hand.view()
        tried = [CALL, *map(Action.swap, [None, "wild", "fatal"])]
        tried += [Action.fold()] if obs.decision == "bet" and obs.to_call else []
        tried += map(Action.raise_to, range(max(obs.max_raise_to, obs.big_raise_to) + 3))
        if obs.decision in ("draw", "discard", "pass"):
            sizes = [obs.to_choose] if obs.to_choose else range(len(obs.hole) + 1)
            tried += [Action.give_up(c) for size in sizes for c in combinations(obs.hole, size)]
        legal = []
        for action in tried:
            try:
                hand.after(action)
            except IllegalAction:
                continue
            legal.append(action)
        assert Counter(hand.actions()) == Counter(obs.actions()) == Counter(legal)
        assert hand.view((obs.seat + 1) % obs.seats).actions() == []


def test_a_long_list_of_actions_is_refused():
    for hand in (start_hand(stack=10**12), start_hand("chinese")):
        with pytest.raises(ValueError, match="list"):
            hand.actions()


def knowledge(hand, seat, past):
    """All that a seat has seen, by the public fields of its views, with seats from the button."""
    obs = hand.view(seat)
    order = [(obs.button + step) % obs.seats for step in range(obs.seats)]
    events = tuple(
        (e.kind, e.seat is None or order.index(e.seat), e.amount, frozenset(e.cards), e.round)
        for e in obs.history
    )
    stacks = tuple(obs.stacks[each] for each in order)
    # Of cards that come after the stock has run out, the last may be somebody's discard.
    draws = [e for e in obs.history if e.kind == "discard"]
    is_reshuffled = draws and draws[-1].seat == seat and sum(e.amount for e in draws) > 2
    in_order = obs.hole[len(obs.hole) - draws[-1].amount :] if is_reshuffled else ()
    return *past, (order.index(seat), frozenset(obs.hole), in_order, stacks, events)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", ["kuhn", "leduc", *SMALL_GAMES])
@settings(max_examples=2, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32))
def test_keys_are_equal_just_when_seats_know_the_same(game, seed):
    rng, pairs, views = random.Random(seed), set(), 0
    starts = [
        start_hand(SMALL_GAMES.get(game, game), seed=seed + n, button=n % 2, stacks=[6, 6 + n % 3])
        for n in range(20)
    ]
    for start in starts * 4:
        hand, pasts = start.copy(), [(), ()]
        while not hand.is_over:
            for seat in (0, 1):
                pasts[seat] = knowledge(hand, seat, pasts[seat])
                pairs.add((hand.view(seat).key, pasts[seat]))
                views += 1
            hand.apply(rng.choice(hand.actions()[-3:]))
    keys, known = map(set, zip(*pairs, strict=True))
    assert len(keys) == len(known) == len(pairs) < views


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", GAMES)
def test_a_key_tells_own_cards_apart_and_not_hidden_ones(game):
    seen = {}
    for hand, _ in points_of(random.Random(game), game):
        obs = hand.view()
        sample = obs.sample_hand()
        assert sample.view().key == obs.key
        for seat in obs.live:
            for view in (hand.view(seat), sample.view(seat)):
                shown = seat, frozenset(view.hole), view.history
                assert seen.setdefault(view.key, shown) == shown


def test_a_key_ignores_order_but_not_suits_or_stakes():
    def key(hole="AsKd", board="2c3c4c", **keys):
        return act(start_hand(hole=[hole, None], board=board, **keys), "c c").view().key

    assert key() == key("KdAs", "4c2c3c")
    others = [key("AhKd"), key(board="2c3c5c"), key(limit="pot"), key(stack=199), key(ante=1)]
    assert len({key(), *others}) == 6


@pytest.mark.slow
def test_a_key_is_the_same_in_another_process():
    code = "from tournament import start_hand; print(start_hand('stud7', seed=1).view().key)"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    assert printed.strip() == start_hand("stud7", seed=1).view().key


@pytest.mark.parametrize(("game", "views", "endings"), [("kuhn", 12, 30), ("leduc", 936, 5520)])
def test_the_tree_has_its_published_size(game, views, endings):
    keys, stack, count = set(), [deal.hand for deal in first_deals(game)], 0
    while stack:
        hand = stack.pop()
        if hand.is_over:
            count += 1
            continue
        keys.add(hand.view().key)
        stack += [each.hand for action in hand.actions() for each in hand.outcomes(action)]
    assert (len(keys), count) == (views, endings)


def test_the_outcomes_of_an_all_in_give_its_equity():
    hand = act(start_hand(hole=["AsAh", "KdQd"], board="2d7dJs"), "c c 198")
    outcomes = list(hand.outcomes(CALL))
    assert len(outcomes) == 45 * 44
    won = sum(chance * after.payouts[0] for after, chance, _ in outcomes)
    assert won == pytest.approx(400 * equity(["AsAh", "KdQd"], "2d7dJs")[0].share - 200)


def test_cards_that_come_together_are_listed_once_and_fixed_ones_stay():
    flops = list(act(start_hand(hole=["AsAh", "KdQd"], board="2c"), "c").outcomes(CALL))
    assert len({frozenset(each.hand.board) for each in flops}) == len(flops) == math.comb(47, 2)
    assert {(each.hand.board[0], each.hand.board[1:] == each.cards) for each in flops} == {
        ("2c", True)
    }
    assert sum(each.chance for each in flops) == pytest.approx(1)
    deals = [each.hand.hole for each in first_deals("kuhn", hole=[None, "Qs"])]
    assert deals == [(("Js",), ("Qs",)), (("Ks",), ("Qs",))]


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", GAMES)
def test_an_outcome_can_be_chosen_by_its_cards(game):
    for hand, action in islice(points_of(random.Random(game), game), 25):
        before = state_of(hand)
        outcomes = list(islice(hand.outcomes(action), 60))
        if len(outcomes) < 60:
            assert sum(each.chance for each in outcomes) == pytest.approx(1)
        for each in outcomes[:: len(outcomes) // 2 + 1]:
            assert state_of(hand.after(action, each.cards)) == state_of(each.hand)
        assert state_of(hand) == before
    first = next(first_deals(game)).hand
    play_out(random.Random(1), first)
    assert sum(first.payouts) == 0


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", ["reshuffle", "stud", "board"])
def test_the_chances_are_those_of_the_dealer(game):
    """Each seat throws its lowest card, or both if they pair, so that the stock runs out."""

    def action(hand):
        if hand.decision != "draw":
            return CALL
        cards = sorted(hand.hole[hand.actor])
        return Action.give_up(cards if cards[0].rank == cards[1].rank else cards[:1])

    def ending(hand):
        return (*map(frozenset, hand.hole), frozenset(hand.board))

    keys = {"variant": SMALL_GAMES[game], "hole": ["KsAs" if game != "stud" else "Ks", "Kh"]}
    expected, stack = Counter(), [each[:2] for each in first_deals(**keys)]
    while stack:
        hand, chance = stack.pop()
        if hand.is_over:
            expected[ending(hand)] += chance
        else:
            stack += [(each.hand, chance * each.chance) for each in hand.outcomes(action(hand))]
    dealt = Counter()
    for seed in range(500):
        hand = start_hand(**keys, seed=seed)
        while not hand.is_over:
            hand.apply(action(hand))
        dealt[ending(hand)] += 1
    assert set(dealt) <= set(expected)
    assert chisquare([dealt[k] for k in expected], [500 * p for p in expected.values()])[1] > 0.001


def test_a_roll_of_the_die_is_an_outcome():
    hand = start_hand("craps", seats=2, seed=1)
    while hand.decision != "open":
        hand.apply(CALL)
    rolls = [(each.cards, each.hand.view().to_choose, each.chance) for each in hand.outcomes(CALL)]
    assert rolls == [((pips,), pips, 1 / 6) for pips in range(1, 7)]
    assert [hand.after(CALL, roll).view().to_choose for roll in (2, np.array([3]))] == [2, 3]
    with pytest.raises(ValueError, match="a roll from 1 to 6"):
        hand.after(CALL, [2**40])


def test_cards_may_come_in_arrays():
    hand = act(start_hand(hole=["7h7d", "AsKs"], seed=1), "c")
    assert hand.after(CALL, np.array(["2c", "3c", "4c"])).board == ("2c", "3c", "4c")
    hole = np.array([["7h", "7d"], ["Qc", "Qd"]])
    assert hand.view(0).sample_hand(hole=hole).hole[1] == ("Qc", "Qd")


def test_a_card_that_earns_another_or_ends_the_hand_changes_what_else_comes():
    """Seat 0's next card is left to chance. A jack brings another, and a three puts it out."""
    hand = start_hand("baseball", hole=["AsKs5d8s", "AhKh6d7d7c"], seed=1)
    while len(hand.after(CALL).hole[0]) == 4:
        hand.apply(CALL)
    chances = Counter()
    for after, chance, cards in hand.outcomes(CALL):
        chances[len(cards) > 1, after.is_over and len(cards) == 1] += chance
    expected = {(True, False): 4 / 43, (False, True): 4 / 43, (False, False): 35 / 43}
    assert chances == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cards", "message"),
    [("Ks", "Ks cannot come"), ("2c", "2c cannot come"), ([3], "3 cannot"), ("QsQh", "too many")],
)
def test_a_card_that_cannot_come_is_refused(cards, message):
    with pytest.raises(ValueError, match=message):
        act(start_hand("leduc", hole=["Ks", "Jh"]), "c").after(CALL, cards)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", GAMES)
def test_a_sample_with_the_true_cards_fixed_has_them(game):
    for hand, _ in points_of(random.Random(game), game):
        obs = hand.view()
        sample = obs.sample_hand(hole={seat: hand.hole[seat] for seat in obs.live})
        assert all(set(sample.hole[seat]) == set(hand.hole[seat]) for seat in obs.live)
        if game in ("holdem", "omaha", "stud5"):
            assert all(sample.view(seat).key == hand.view(seat).key for seat in obs.live)


def test_the_rest_of_a_sample_is_random_and_leaves_out_the_fixed_cards():
    obs = start_hand(hole=["7h7d", "AsKs"], seed=1).view()
    samples = [check_down(obs.sample_hand(hole=["Qc"])) for _ in range(500)]
    assert {each.hole[0][0] for each in samples} == {"Qc"}
    rest = {card for each in samples for card in (each.hole[0][1], *each.board)}
    assert (len(rest), rest & {"Qc", "As", "Ks"}) == (49, set())


@pytest.mark.parametrize(
    ("hole", "message"),
    [
        ({0: "As"}, "seat 0 cannot hold As"),
        ({0: "2c2c"}, "seat 0 cannot hold 2c"),
        ({1: "2c"}, "seat 1 cannot hold 2c"),
        (["2c3c4c"], "too many cards for seat 0"),
        ({2: "2c"}, "seats from 0 to 1"),
        ("2c3c", "whose the cards are"),
    ],
)
def test_impossible_cards_cannot_be_fixed(hole, message):
    with pytest.raises(ValueError, match=message):
        start_hand(hole=[None, "AsKs"]).view().sample_hand(hole=hole)


def test_the_example_finds_the_value_of_kuhn_poker():
    example = runpy.run_path(str(ROOT / "examples/cfr.py"))
    strategy = example["STRATEGY"]
    value = sum(c * example["value_of"](hand, strategy) for hand, c, _ in first_deals("kuhn"))
    assert value == pytest.approx(-1 / 18, abs=1e-4)
    # The second player's equilibrium is unique: it calls a bet with the queen one time in three.
    facing = act(start_hand("kuhn", hole=["Js", "Qs"]), "1").view()
    assert strategy[facing.key][CALL] == pytest.approx(1 / 3, abs=0.02)
