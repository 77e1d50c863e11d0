"""Unless a test says otherwise the last seat has the button, so seats 0 and 1 post the blinds."""

import pytest
from support import act, check_down, raise_range, seats_that

from tournament import Action, IllegalAction, start_hand


def on_the_flop(stacks, **options):
    """Everyone has called a big blind of 10."""
    return act(start_hand(stacks=stacks, blinds=[5, 10], **options), "c " * len(stacks))


@pytest.mark.parametrize(("small_bet", "small_blind"), [(15, 7), (5, 2), (2, 1), (1, 0)])
def test_the_small_blind_is_half_rounded_down(small_bet, small_blind):
    hand = start_hand(limit="fixed", small_bet=small_bet, seats=3)
    assert hand.view().bets == (small_blind, small_bet, 0)


def test_left_of_the_big_blind_opens_and_the_big_blind_has_an_option():
    hand = start_hand(seats=4)
    assert (hand.actor, hand.legal_actions().to_call) == (2, 2)
    act(hand, "c c c")
    assert (hand.actor, hand.legal_actions().to_call, raise_range(hand)) == (1, 0, (4, 200))
    assert act(hand, "c").actor == 0


def test_heads_up_the_button_posts_the_small_blind_and_acts_first_then_last():
    hand = start_hand(button=0)
    assert (hand.view().bets, hand.actor) == ((1, 2), 0)
    assert act(hand, "c c").actor == 1


def test_a_straddle_moves_the_opener_and_sets_the_least_raise():
    hand = start_hand(seats=5, blinds=[1, 2, 4])
    assert (hand.actor, raise_range(hand)) == (3, (8, 200))
    assert (act(hand, "c c c c").actor, raise_range(hand)) == (2, (8, 200))
    assert raise_range(act(hand, "c")) == (2, 196)


def test_a_fold_when_checking_is_free_is_a_check():
    hand = act(start_hand(), "c f")
    assert (seats_that(hand, "check"), len(hand.board)) == ([0], 3)


def test_fixed_limit_bets_small_early_and_big_late():
    hand, sizes = act(start_hand(limit="fixed"), "c"), []
    while not hand.is_over:
        sizes.append(raise_range(hand))
        act(hand, "c c" if hand.board else "c")
    assert sizes == [(4, 4), (2, 2), (4, 4), (4, 4)]


@pytest.mark.parametrize("limit", ["fixed", "spread"])
def test_a_round_holds_a_bet_and_three_raises(limit):
    hand = act(start_hand(limit=limit, seats=3), "4 6 8")
    assert raise_range(hand) is None
    assert raise_range(act(hand, "c c 2 4 6")) is not None
    assert raise_range(act(hand, "8")) is None


def test_the_cap_lifts_only_if_two_are_left_when_the_round_starts():
    hand = act(start_hand(limit="fixed", seats=3), "f 4 6 8")
    assert raise_range(hand) is None
    assert raise_range(act(hand, "c 2 4 6 8")) == (10, 10)
    assert raise_range(act(start_hand(limit="fixed", heads_up_cap=True), "4 6 8")) is None


def test_max_raises_sets_the_cap_and_pot_and_no_limit_have_none():
    assert raise_range(act(start_hand(limit="fixed", seats=3, max_raises=1), "4")) is None
    for limit in ("pot", "no_limit"):
        assert raise_range(act(start_hand(limit=limit, seats=3, max_raises=1), "4 6 8 10"))


def test_a_spread_raise_is_at_least_the_last_bet_and_at_most_the_top():
    hand = act(start_hand(limit="spread", spread=[1, 5], seats=3), "c c c")
    assert raise_range(hand) == (1, 5)
    assert raise_range(act(hand, "2")) == (4, 7)
    for total in (3, 8):
        with pytest.raises(IllegalAction, match="Legal: fold, call 2, raise to 4-7"):
            hand.apply(Action.raise_to(total))


def test_a_pot_limit_raise_counts_the_call():
    hand = start_hand(limit="pot", seats=3)
    assert raise_range(hand) == (4, 7)
    # The small blind calls 6, making 16.
    assert raise_range(act(hand, "7")) == (12, 23)


def test_a_no_limit_raise_is_at_least_the_last_full_one():
    assert raise_range(act(start_hand(seats=3), "10")) == (18, 200)


def test_a_short_stack_may_raise_all_in_for_less():
    assert raise_range(act(start_hand(stacks=[13, 200, 200]), "10")) == (13, 13)


def test_nobody_raises_when_all_opponents_are_all_in():
    hand = act(start_hand(stacks=[200, 50]), "50")
    assert hand.legal_actions() == (48, False, 0, 0, 0)
    assert len(act(hand, "c").board) == 5


def test_a_short_all_in_does_not_reopen_the_raising():
    hand = act(on_the_flop([200, 24, 200]), "10 14")
    assert raise_range(hand) == (24, 190)  # Seat 2 has not acted yet.
    assert act(hand, "c").legal_actions() == (4, False, 0, 0, 0)


def test_a_check_is_an_act_too():
    hand = act(on_the_flop([200, 14, 200]), "c 4")
    assert raise_range(hand) == (14, 190)
    assert raise_range(act(hand, "c")) is None


def test_short_all_ins_that_add_up_reopen_it_only_for_those_who_face_them_all():
    hand = act(on_the_flop([200, 24, 200, 31, 200]), "10 14 c 21 c")
    assert (hand.actor, raise_range(hand)) == (0, (31, 190))
    assert (act(hand, "c").actor, raise_range(hand)) == (2, None)


def test_in_fixed_limit_half_a_raise_counts_as_full():
    hand = act(on_the_flop([200, 25, 200], limit="fixed"), "10 15 c")
    assert raise_range(hand) == (25, 25)


def test_in_fixed_limit_less_than_half_may_be_completed_by_one_who_may_raise():
    hand = act(on_the_flop([200, 24, 200], limit="fixed"), "10 14")
    assert raise_range(hand) == (20, 20)
    assert raise_range(act(hand, "c")) is None
    completed = act(on_the_flop([200, 24, 200], limit="fixed"), "10 14 20")
    assert raise_range(completed) == (30, 30)


def test_without_check_raise_one_who_checked_may_only_call():
    hand = act(on_the_flop([200] * 3, check_raise=False), "c 10 20")
    assert raise_range(hand) is None
    assert raise_range(act(hand, "c")) == (30, 190)
    assert raise_range(act(hand, "c")) == (10, 170)  # A new round.


def test_the_others_call_the_full_amount_of_a_short_big_blind():
    hand = start_hand(stacks=[100, 4, 100], blinds=[5, 10])
    assert (hand.legal_actions().to_call, raise_range(hand)) == (10, (20, 100))


def test_a_small_blind_that_covers_a_short_big_blind_is_not_asked():
    hand = start_hand(stacks=[4, 100], blinds=[5, 10], hole=["AsAh", "7c2d"], board="KsQh9d4c3s")
    assert hand.payouts == (4, -4)


def test_antes_are_dead_and_come_before_the_blinds():
    view = start_hand(stacks=[100, 4, 100], ante=3).view()
    assert (view.pot, view.bets, view.stacks, view.to_call) == (11, (1, 1, 0), (96, 0, 97), 2)


def test_two_deep_raisers_keep_their_whole_history():
    hand = start_hand(stack=10_000)
    while not hand.is_over:
        legal = hand.legal_actions()
        hand.apply(Action.raise_to(legal.min_raise_to) if legal.can_raise else Action.call())
    assert len(seats_that(hand, "raise")) == 4999


def test_nothing_is_legal_once_the_hand_is_over():
    with pytest.raises(IllegalAction, match="the hand is over"):
        check_down(start_hand()).apply(Action.call())
