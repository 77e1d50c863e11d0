import pytest
from support import act, check_down, raise_range, seats_that

from tournament import Action, IllegalAction, start_hand


def stud(*up_cards, game="stud7", **options):
    """Bring-in 2, bets 5 and 10, with these cards showing."""
    hole = ["????" + cards for cards in up_cards]
    return start_hand(game, hole=hole, small_bet=5, seed=1, **options)


@pytest.mark.parametrize(
    ("game", "options", "cards", "seat"),
    [
        ("stud7", {}, ["Ac", "2d", "2c"], 2),
        ("stud7", {"bring_in_by": "high"}, ["Ah", "As", "Ks"], 1),
        ("stud7_hilo", {}, ["Ac", "3d", "3h"], 1),
        ("razz", {}, ["As", "Kh", "Ks"], 2),
    ],
)
def test_who_brings_it_in(game, options, cards, seat):
    hand = stud(*cards, game=game, **options)
    assert (hand.actor, hand.decision) == (seat, "bring_in")


def test_the_bring_in_is_posted_or_completed_and_has_no_option():
    hand = stud("2c", "9d", "Kh")
    assert hand.legal_actions() == (2, True, 5, 5, 0)
    assert len(act(hand, "f c c").hole[0]) == 4  # A fold cannot dodge it.
    assert seats_that(hand, "bring_in") == [0]


@pytest.mark.parametrize("limit", ["spread", "pot", "no_limit"])
def test_under_every_limit_the_bring_in_may_be_a_small_bet_and_no_more(limit):
    assert raise_range(stud("2c", "9d", "Kh", limit=limit)) == (5, 5)


@pytest.mark.parametrize(("limit", "least"), [("fixed", 10), ("no_limit", 13)])
def test_only_in_fixed_limit_is_a_short_all_in_over_the_bring_in_completed(limit, least):
    options = {"stacks": [99, 4, 99], "small_bet": 10, "bring_in": 1, "limit": limit}
    hand = start_hand("stud7", hole=["????2c", "????9d", "????Kh"], **options)
    assert raise_range(act(hand, "c 3"))[0] == least


def test_completing_is_the_bet_and_not_one_of_the_three_raises():
    hand = act(stud("2c", "9d", "Kh"), "c 5 10 15")
    assert raise_range(hand) == (20, 20)
    assert raise_range(act(hand, "20")) is None


def test_a_bring_in_who_is_all_in_from_the_ante_passes_it_to_the_next():
    assert stud("9d", "2c", "Kh", stacks=[50, 1, 50]).actor == 2


def test_the_others_call_the_full_amount_of_a_short_bring_in():
    assert act(stud("2c", "9d", "Kh", stacks=[2, 50, 50]), "c").legal_actions().to_call == 2


@pytest.mark.parametrize(
    ("game", "options", "cards", "seat"),
    [
        ("stud7", {}, ["AcKd", "3d3c", "2c4h"], 1),
        ("stud7", {}, ["Kc9d", "Ks9c", "2c4h"], 0),
        ("stud7", {"opener_ties": "suit"}, ["Kc9s", "Ks9c", "2c4h"], 1),
        ("stud7", {"stacks": [50, 1, 50]}, ["AcKd", "3d3c", "2c4h"], 2),
        ("razz", {}, ["AcAd", "Kd2c", "Qc9h"], 2),
        ("razz", {"opener_ties": "suit"}, ["As7c", "Ac7s", "Qc9h"], 1),
    ],
)
def test_who_opens_fourth_street(game, options, cards, seat):
    hand = stud(*cards, game=game, **options)
    while len(hand.hole[0]) == 3:
        act(hand, "c")
    assert hand.actor == seat


def test_four_cards_to_a_straight_flush_do_not_open():
    assert act(stud("5h6h7h8h", "2c3d4s9c"), "c " * 6).actor == 1


def test_an_open_pair_allows_either_size_until_the_big_one_is_used():
    hand = act(stud("2c9h", "7d7c", "KhQh"), "c c c")
    assert hand.legal_actions() == (0, True, 5, 5, 10)
    with pytest.raises(IllegalAction, match="raise to 5, raise to 10"):
        hand.apply(Action.raise_to(7))
    assert act(hand, "5").legal_actions() == (5, True, 10, 10, 15)
    assert act(hand, "15").legal_actions() == (15, True, 25, 25, 0)


def test_an_all_in_under_half_the_big_size_does_not_make_it_hold():
    hand = act(stud("2c9h", "7d7c", "KhQh", big_bet=20, stacks=[99, 9, 99]), "c c c 6")
    assert hand.legal_actions() == (6, True, 11, 11, 26)


@pytest.mark.parametrize("options", [{"game": "stud7_hilo"}, {"game": "razz"}, {"limit": "spread"}])
def test_elsewhere_an_open_pair_changes_nothing(options):
    assert act(stud("2c9h", "7d7c", **options), "c c").legal_actions().big_raise_to == 0


def test_eight_to_the_end_share_a_common_card():
    hand = check_down(start_hand("stud7", seats=8, seed=1))
    assert ({len(cards) for cards in hand.hole}, len(hand.board)) == ({6}, 1)


@pytest.mark.parametrize(("folds", "common"), [(3, 1), (4, 0)])
def test_the_stock_and_the_three_burns_serve_four_players(folds, common):
    hand = act(start_hand("stud7", seats=8, seed=1), "c " * 24)
    check_down(act(hand, "4" + " f" * folds))
    dealt = [*hand.board, *(card for cards in hand.hole for card in cards)]
    assert (len(hand.board), len(dealt)) == (common, 49 if common else 52)
    assert len(set(dealt)) == len(dealt)


@pytest.mark.parametrize("game", ["stud7", "baseball", "draw5"])
def test_a_seats_cards_do_not_depend_on_who_folded(game):
    for seed in range(30):
        everyone = check_down(start_hand(game, seats=4, seed=seed))
        fewer = start_hand(game, seats=4, seed=seed)
        if not fewer.is_over:
            check_down(act(fewer, f"{fewer.legal_actions().min_raise_to} f"))
        for seat in set(fewer.view(0).live) & set(everyone.view(0).live):
            shared = min(len(everyone.hole[seat]), len(fewer.hole[seat]))
            assert everyone.hole[seat][:shared] == fewer.hole[seat][:shared]


@pytest.mark.parametrize(
    ("game", "holes", "payouts"),
    [
        ("stud7", ["AhKc QdJc Td 2c 3d", "AsKd QhJd Th 2h 3c", "7s8sKs"], (0, 1, -1)),
        ("razz", ["Ad2c 3d4c 5d Kc Ks", "Ac2d 3h4d 5h Kh Kd", "7s8sAs"], (0, 1, -1)),
    ],
)
def test_the_odd_chip_goes_by_suit(game, holes, payouts):
    hand = start_hand(game, hole=holes, seed=1)
    while not hand.is_over:
        hand.apply(Action.fold() if hand.actor == 2 else Action.call())
    assert hand.payouts == payouts


def test_five_card_stud_bets_big_on_its_last_two_cards():
    hand, sizes = start_hand("stud5", seed=1), []
    while not hand.is_over:
        sizes.append((len(hand.view().up_cards[0]), hand.legal_actions().max_raise_to))
        act(hand, "c c")
    assert sizes == [(1, 2), (2, 2), (3, 4), (4, 4)]
