import pytest
from support import act, check_down, raise_range, seats_that

from tournament import Action, IllegalAction, start_hand

BLANKS = "2c3d4h6s7c9dJh"


def turned(hand):
    return ["".join(cards) for cards in hand.hole]


def test_a_player_turns_until_they_lead_and_the_next_one_opens():
    hand = start_hand("rollover", hole=["Kc", "8d5h8s", None])
    assert (turned(hand), hand.actor, hand.view(1).card_counts) == (["Kc", "", ""], 1, (7, 7, 7))
    assert (turned(act(hand, "c c c")), hand.actor) == (["Kc", "8d5h8s", ""], 2)


@pytest.mark.parametrize(("kickers", "third"), [(False, "AsKdAd"), (True, "AsKd")])
def test_only_the_combination_counts_unless_kickers_do(kickers, third):
    hand = start_hand("rollover", hole=["Kc", "Ah", "AsKdAd"], kickers=kickers)
    assert turned(act(hand, "c " * 6)) == ["Kc", "Ah", third]


def test_if_nobody_bets_everyone_pays_the_penalty():
    assert act(start_hand("rollover", hole=["Kc", "Ah"], pass_penalty=3), "c c").pot == 8
    assert act(start_hand("rollover", hole=["Kc", "Ah"], pass_penalty=3), "2 c").pot == 6


def test_one_who_runs_out_is_out_and_the_next_turns_at_once():
    hand = act(start_hand("rollover", hole=["Kc", BLANKS, "As"]), "c c c")
    assert (seats_that(hand, "out"), turned(hand)[2], hand.view().round) == ([1], "As", 1)


def test_a_leader_with_no_cards_left_is_out_on_losing_the_lead():
    hand = act(start_hand("rollover", hole=["KcKd", "2c3d4h6s7c9dAh"]), "c c c c")
    assert (seats_that(hand, "out"), hand.payouts) == ([1], (3, -3))


def test_if_the_leader_folds_the_best_hand_showing_leads_and_does_not_turn():
    hand = act(start_hand("rollover", hole=["Tc", "Ah", "5s9dJh"]), "c c c 2 c f")
    assert (turned(hand), hand.actor) == (["Tc", "Ah", "5s9dJh"], 0)


def test_with_no_live_card_showing_the_next_player_turns_one():
    hand = act(start_hand("rollover", hole=["Ac", "2h", None]), "2 c f")
    assert (turned(hand), hand.actor) == (["Ac", "2h", ""], 2)


def test_with_one_player_holding_chips_there_is_no_round_and_no_penalty():
    hand = start_hand("rollover", hole=["Kc", BLANKS], stacks=[1, 50])
    assert (hand.payouts, seats_that(hand, "penalty")) == ((1, -1), [])


def test_a_side_pot_goes_to_the_last_of_its_players_whatever_their_cards():
    holes = ["Ac 2d3h4s6c7d9h", BLANKS, "KsKd"]
    hand = act(start_hand("rollover", hole=holes, stacks=[50, 50, 1]), "2 c")
    assert (seats_that(hand, "out"), hand.payouts) == ([1, 0], (-3 + 4, -3, 2))


def pass_first(hand):
    hand.apply(Action.give_up(hand.view().hole[: hand.view().to_choose]))
    return hand


def test_a_player_who_does_not_open_rolls_and_passes_face_down():
    hand = start_hand("craps", hole=[BLANKS, None, None], dice=[2])
    assert (hand.decision, raise_range(hand)) == ("open", (2, 2))
    assert (act(hand, "c").decision, hand.view().to_choose) == ("pass", 2)
    with pytest.raises(IllegalAction, match="Legal: pass 2 of"):
        hand.apply(Action.give_up("2c"))
    pass_first(hand)
    assert (hand.hole[1][7:], hand.view(2).card_counts) == (("2c", "3d"), (5, 9, 7))
    assert [event[:4] for event in hand.view(2).history[-2:]] == [
        ("roll", 0, 2, ()),
        ("pass", 0, 2, ()),
    ]


def test_an_opener_who_then_folds_does_not_roll():
    hand = act(start_hand("craps", seats=3), "2 4 c f")
    assert (hand.actor, hand.decision, seats_that(hand, "roll")) == (1, "open", [])


def test_a_player_can_hold_eighteen_cards():
    hand = pass_first(act(start_hand("craps", seats=3, dice=[6, 1, 6]), "c"))
    pass_first(act(hand, "c"))
    pass_first(act(hand, "2 f c"))  # Seat 0 folds, so the last roller passes to seat 1.
    assert (hand.decision, len(hand.hole[1]), hand.view().to_choose) == ("discard", 18, 13)


def test_hands_are_evened_out_to_five_for_one_big_round():
    hand = start_hand("craps", dice=[6, 1], seed=1)
    while hand.decision != "bet":
        hand.apply(hand.view().default_action())
    assert (hand.view().card_counts, hand.actor, raise_range(hand)) == ((5, 5), 0, (4, 4))


def test_all_in_players_still_roll_and_pass():
    assert seats_that(check_down(start_hand("craps", stacks=[1, 1, 50])), "pass") == [0, 1, 2]
