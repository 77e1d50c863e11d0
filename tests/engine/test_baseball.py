"""Each seat's cards are written in the order that they come: three down, then up."""

from support import act, check_down, raise_range, seats_that

from tournament import Action, start_hand

PLAIN = "2c4d6h 8sTcQdKh"


def test_nines_and_down_threes_are_wild():
    hand = check_down(start_hand("baseball", hole=["3c9dAs 9hAd2s5h", PLAIN]))
    assert hand.view(0).wild_cards == ("3c", "9d", "9h")
    assert (hand.view(0).rank_hand().name, hand.payouts) == ("five aces", (1, -1))


def test_an_up_three_puts_its_holder_out_and_dealing_stops_with_one_left():
    hand = start_hand("baseball", hole=["AsAdAh 3c", PLAIN])
    assert (hand.payouts, len(hand.hole[1]), seats_that(hand, "show")) == ((-1, 1), 3, [])


def test_a_chain_of_jacks():
    hand = start_hand("baseball", hole=["Jc Jd 5s 5d 5h  Jh Js 7c 2d 4s 6d", PLAIN])
    view = hand.view(1)
    assert (view.card_counts, view.up_cards[0]) == ((8, 4), ("Jc", "Jd", "Jh", "Js", "7c"))
    check_down(hand)
    assert (len(hand.hole[0]), len(hand.view(1).up_cards[0])) == (11, 8)


def test_a_jacks_extra_card_has_every_effect_of_one_dealt_that_way():
    holes = ["5s5d5h Jh 3c", PLAIN]
    assert seats_that(start_hand("baseball", hole=holes), "out") == [0]
    assert start_hand("baseball", hole=holes, bonus_card="down").view(0).wild_cards == ("3c",)


def test_wilds_and_turned_jacks_count_for_opening_and_ties_go_left_of_the_dealer():
    assert start_hand("baseball", hole=["2c4d6h Ac", "Jc5s5d5h 9c"]).actor == 1
    assert start_hand("baseball", hole=["2c4d6h Ac", "5s5d5h 9c"]).actor == 0
    assert start_hand("baseball", hole=["2c4d6h Kc", "5s5d5h 9c"]).actor == 1


def test_a_side_pot_once_won_is_kept_though_its_winner_is_put_out():
    holes = ["AsAdAh Ac 3c", "KsKdKc 5h 7s", PLAIN]
    hand = start_hand("baseball", hole=holes, stacks=[50, 50, 2], limit="no_limit")
    act(hand, "5 10 c 30 f")
    # The main pot of 6 goes to the one left; seat 0 keeps 9 from each of two.
    assert (seats_that(hand, "out"), hand.payouts) == ([0], (-11 + 18, -11, 4))


def test_a_fatal_three_leaves_the_side_pot_to_its_other_player():
    holes = ["AsAdAh Ac 3c", "5s5d7c 2h 4sTdQh", "9c9d9h 8sTcQdKh"]
    hand = check_down(act(start_hand("baseball", hole=holes, stacks=[50, 50, 2]), "2 c c"))
    assert hand.payouts == (-3, -3 + 2, 4)


def test_a_wild_may_stand_for_different_cards_in_each_half():
    hand = start_hand("baseball_hilo", hole=["9cAs2d 4h5sKdKc", "QcQdTh 8sTc6d7h"])
    assert check_down(hand).payouts == (1, -1)


def chameleon(turned, first="9c3dAs 7c", second=PLAIN, **options):
    return start_hand("chameleon", hole=[first, second], turned=turned, seed=4, **options)


def test_an_up_seven_may_decline():
    hand = chameleon("Ks")
    assert (hand.decision, len(hand.hole[1])) == ("swap", 3)
    hand.apply(Action.swap(None))
    assert (hand.pot, hand.view().wild_ranks, raise_range(hand)) == (2, (9,), (2, 2))


def test_the_turned_rank_takes_the_role_and_the_old_rank_loses_it():
    hand = chameleon("Ad")
    hand.apply(Action.swap("wild"))
    assert (hand.view(0).wild_cards, hand.pot, hand.view().bets) == (("3d", "As"), 4, (0, 0))


def test_the_threes_role_spares_cards_already_up_and_makes_wild_only_those_dealt_down():
    hand = chameleon("7s", first="7d3dAs 7c 3h", second="2c4d6h 8s 7h")
    hand.apply(Action.swap("fatal"))
    assert hand.view(0).wild_cards == ("7d",)
    act(hand, "c c")
    # The three is harmless now, and the fatal seven gets no choice first.
    assert (seats_that(hand, "out"), hand.is_over) == ([1], True)


def test_a_rank_with_two_roles_has_both():
    hand = chameleon("9s", first="9c3dAs 7c 4h", second="2c4d6h 8s 9h")
    hand.apply(Action.swap("fatal"))
    assert hand.view(0).wild_cards == ("9c",)
    assert seats_that(act(hand, "c c"), "out") == [1]


def test_a_turned_up_jack_counts_as_dealt_down_and_a_fatal_jack_earns_nothing():
    hand = chameleon("Js", first="Jc2d4sAs 7c", second="2c4d6h Jh 5s")
    hand.apply(Action.swap("fatal"))
    assert (hand.view(0).wild_cards, hand.hole[1][-1], hand.is_over) == (("Jc",), "Jh", True)


def test_only_a_player_with_the_fee_is_asked_even_with_all_others_all_in():
    assert chameleon("Ks", stacks=[2, 50]).decision == "bet"
    hand = chameleon("5s", first="9c3dAs 7c2s4hAd", stacks=[3, 1])
    hand.apply(Action.swap("wild"))
    assert hand.stacks == (4, 0)  # The fee is in the main pot.


def test_an_uncalled_ante_goes_back_in_time_to_pay_a_fee():
    assert chameleon("Ks", stacks=[3, 1], ante=3).decision == "swap"
