from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from referee import ranking
from support import DECK

from engine_ext.bindings.evaluation import census
from tournament import InputError, rank_hand
from tournament.games.stakes import shipped_game

# From high card up to straight flush: the published counts of hands, and of distinct values.
PUBLISHED = {
    5: (
        [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40],
        [1277, 2860, 858, 858, 10, 1277, 156, 156, 10],
    ),
    7: (
        [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 41584],
        [407, 1470, 763, 575, 10, 1277, 156, 156, 10],
    ),
}


def cards(least, most):
    return st.lists(st.sampled_from(DECK), min_size=least, max_size=most, unique=True)


def order(a, b):
    return (a > b) - (a < b)


@pytest.mark.parametrize("size", [5, 7])
def test_category_counts_of_every_hand(size):
    hands, values = Counter(), Counter()
    for value, count in census(shipped_game("holdem"), 0, size).items():
        hands[value >> 20] += count
        values[value >> 20] += 1
    assert ([hands[i] for i in range(9)], [values[i] for i in range(9)]) == PUBLISHED[size]


@given(cards(1, 11), cards(1, 11))
def test_high_hands_compare_as_by_brute_force(a, b):
    assert order(rank_hand(a), rank_hand(b)) == order(ranking.high(a), ranking.high(b))


@given(cards(9, 9))
def test_hands_on_one_board_compare_as_by_brute_force(dealt):
    a, b, board = dealt[:2], dealt[2:4], dealt[4:]
    expected = order(ranking.high(a + board), ranking.high(b + board))
    assert order(rank_hand(a, board), rank_hand(b, board)) == expected


@given(cards(11, 13), st.booleans())
def test_omaha_plays_the_best_two_and_three(dealt, low):
    def slow(hole):
        rank = ranking.eight_or_better if low else ranking.high
        fives = (two + three for two in combinations(hole, 2) for three in combinations(board, 3))
        return max(rank(five) or () for five in fives)

    a, b, board = dealt[:4], dealt[4:8], dealt[8:]
    fast = [rank_hand(hole, board, variant="omaha_hilo", low=low) for hole in (a, b)]
    assert order(*fast) == order(slow(a), slow(b))
    assert (fast[0].name == "no low") == (slow(a) == ())


def test_names_from_best_to_worst():
    named = {
        "As Ks Qs Js Ts": "royal flush",
        "5d 4d 3d 2d Ad": "five-high straight flush",
        "6c 6d 6h 6s 2c": "four sixes",
        "Kc Kd Kh 2c 2d": "kings full of twos",
        "Ah 9h 7h 4h 2h": "ace-high flush",
        "Ac Kd Qh Js Tc": "ace-high straight",
        "Ac 2d 3h 4s 5c": "five-high straight",
        "7c 7d 7h As Kc": "three sevens",
        "Ac Ad 8h 8s 2c": "two pair, aces and eights",
        "Tc Td Ah Ks Qc": "pair of tens",
        "Qc Kd Ah 2s 3c": "ace high",
    }
    ranks = [rank_hand(text) for text in named]
    assert [rank.name for rank in ranks] == list(named.values())
    assert all(better > worse for better, worse in pairwise(ranks))


def test_suits_and_a_sixth_card_break_no_tie():
    assert rank_hand("Ac4d", "AsKdQc9h6s") == rank_hand("Ad3c", "AsKdQc9h6s")


def test_one_suited_hole_card_makes_no_omaha_flush():
    assert rank_hand("AsKdQd2c", "Ts9s4s3s7h", variant="omaha").category == "high card"


def test_a_low_ignores_straights_and_flushes():
    assert rank_hand("As2sKdKc", "3s4s5sQhQd", variant="omaha_hilo", low=True).name == (
        "5-4-3-2-A low"
    )


@pytest.mark.parametrize(
    ("hole", "cause"), [("AsAs", "As is given twice"), ("AsXx", "'Xx' is not a card"), ("", "no")]
)
def test_bad_cards_are_refused(hole, cause):
    with pytest.raises(InputError, match=cause):
        rank_hand(hole)
