import pytest
from support import act, check_down, seats_that

from tournament import start_hand

DRY = "2h7sJs4h9d"
ROYAL = "AsKsQsJsTs"


def test_each_all_in_level_makes_a_side_pot():
    hand = start_hand(stacks=[10, 30, 60, 100], hole=["AcAd", "KcKd", "QcQd", "3c3d"], board=DRY)
    act(hand, "60 c c c")
    assert [(e.seat, e.amount) for e in hand.history if e.kind == "win"] == [
        (0, 4 * 10),
        (1, 3 * 20),
        (2, 2 * 30),
    ]
    assert hand.stacks == (40, 60, 60, 40)


def test_an_uncalled_amount_goes_back():
    hand = act(start_hand(seats=3), "50 f f")
    assert [(e.kind, e.amount) for e in hand.history[-2:]] == [("return", 48), ("win", 5)]
    assert hand.payouts == (-1, -2, 3)


def test_a_side_pot_goes_to_its_last_player_without_a_contest():
    hand = start_hand(stacks=[100, 100, 10], hole=["3c2d", "KcKd", "AcAd"], board=DRY)
    assert act(hand, "10 30 c 20 f").payouts == (10, -30, 20)


def test_one_short_of_the_ante_wins_only_that_much_from_each():
    hand = start_hand(stacks=[50, 50, 2], ante=5, hole=["KcKd", "QcQd", "AcAd"], board=DRY)
    assert check_down(hand).payouts == (-7 + 2 * 5, -7, 4)


def test_a_big_blind_ante_goes_whole_to_the_main_pot():
    hand = start_hand(
        stacks=[50, 50, 1], ante=6, ante_by="big_blind", hole=["KcKd", "QcQd", "AcAd"], board=DRY
    )
    assert check_down(hand).payouts == (-2 + 2, -8, -1 + 3 + 6)


def test_a_big_blind_all_in_from_its_ante_plays_for_that_alone():
    hand = start_hand(
        stacks=[50, 4, 50], ante=6, ante_by="big_blind", hole=["KcKd", "AcAd", "QcQd"], board=DRY
    )
    assert check_down(hand).payouts == (2, 0, -2)


@pytest.mark.parametrize(
    ("button", "payouts"), [(3, (-2, 1, 1, 0)), (0, (0, -2, 1, 1)), (1, (1, 0, -2, 1))]
)
def test_odd_chips_go_one_each_from_the_left_of_the_button(button, payouts):
    hand = start_hand(seats=4, blinds=[2, 4], button=button, board=ROYAL)
    assert check_down(act(hand, "c c f")).payouts == payouts


def test_folded_chips_make_no_pot_of_their_own():
    hand = start_hand(stacks=[100, 100, 40, 40, 40], board=ROYAL)
    assert act(hand, "40 c c f f").payouts == (-1, -2, 1, 1, 1)


def test_the_odd_chip_between_halves_goes_to_high():
    hole = [None, "As2s9c9h", "KcKdQcQd"]
    hand = start_hand("omaha_hilo", hole=hole, board="3c4d8hKsJd")
    assert check_down(act(hand, "c f")).payouts == (-1, 0, 1)


def test_a_shared_low_is_quartered():
    hand = start_hand("omaha_hilo", hole=["As2s9c9h", "Ad2dKcKd"], board="3c4d8hKsJd")
    assert check_down(hand).payouts == (-1, 1)


def test_with_no_low_high_takes_it_all():
    hand = start_hand("omaha_hilo", hole=["As2s3c4h", "QcQdKcKd"], board="5c6d9hKsJd")
    assert check_down(hand).payouts == (-2, 2)


def three_way(**options):
    hand = start_hand(hole=["KcKd", "AcAd", "QcQd"], board=DRY, **options)
    return act(hand, "c " * 9)  # To the river.


def test_the_first_to_act_shows_first_and_a_beaten_hand_mucks():
    hand = act(three_way(), "c c c")
    assert (seats_that(hand, "show"), seats_that(hand, "muck")) == ([0, 1], [2])
    assert [event.cards for event in hand.history if event.kind == "deal_down"][2] == ("Qc", "Qd")


def test_the_last_to_raise_shows_first():
    hand = act(three_way(), "2 4 c c")
    assert (seats_that(hand, "show"), seats_that(hand, "muck")) == ([1], [2, 0])


def test_a_bet_in_an_earlier_round_does_not_decide_who_shows():
    hand = start_hand(hole=["KcKd", "AcAd", "QcQd"], board=DRY)
    assert seats_that(check_down(act(hand, "6")), "show") == [0, 1]


def test_show_all():
    assert seats_that(act(three_way(show_all=True), "2 4 c c"), "show") == [1, 2, 0]


def test_an_all_in_hand_is_shown_though_beaten():
    hand = act(three_way(stacks=[200, 200, 5]), "c 10 c c")
    assert (seats_that(hand, "show"), seats_that(hand, "muck")) == ([1, 2], [0])


def test_a_hand_that_can_win_only_the_side_pot_shows():
    hand = start_hand(stacks=[2, 200, 200], hole=["AcAd", "QcQd", "KcKd"], board=DRY)
    assert seats_that(check_down(hand), "show") == [1, 2, 0]


def test_a_hand_that_can_win_only_the_low_shows():
    hand = start_hand("omaha_hilo", hole=["KcKdQcQd", "As2s9c9h"], board="3c4d8hKsJd")
    assert seats_that(check_down(hand), "show") == [0, 1]


def test_an_uncalled_winner_does_not_show():
    assert seats_that(act(three_way(show_all=True), "2 f f"), "show") == []
