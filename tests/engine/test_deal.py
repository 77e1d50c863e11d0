from collections import Counter
from dataclasses import fields

import numpy as np
import pytest
from scipy.stats import chisquare
from support import DECK, act, check_down, write_bot

from tournament import InputError, start_hand
from tournament.config.schema import TableConfig

SPY = """
    def hand_ended(self, result):
        if result.seat == result.button:
            cards = [*result.hole, *result.shown[1 - result.seat], *result.board]
            print(*cards, file=LOG, flush=True)
"""


def test_the_deal_is_uniform(play, tmp_path):
    log = tmp_path / "cards.txt"
    bot = write_bot(tmp_path / "spy.py", head=f"LOG = open({str(log)!r}, 'w')", members=SPY)
    play(bots=[bot, bot], hands=60_000, duplicate=False, show_all=True)
    deals = [line.split() for line in log.read_text().splitlines()]
    assert len(deals) == 60_000

    def assert_uniform(outcomes, kinds):
        counts = Counter(outcomes)
        assert len(counts) == kinds
        assert 1e-4 < chisquare(list(counts.values())).pvalue < 1 - 1e-4

    for place in range(9):
        assert_uniform((deal[place] for deal in deals), 52)
    for first, second in [(0, 1), (1, 2), (3, 4), (0, 8)]:
        assert_uniform(((deal[first], deal[second]) for deal in deals), 52 * 51)
    assert_uniform(((a[0], b[0]) for a, b in zip(deals[::2], deals[1::2], strict=True)), 52 * 52)


def test_cards_do_not_depend_on_who_folded():
    everyone = check_down(start_hand(seats=6, seed=5))
    two = check_down(act(start_hand(seats=6, seed=5), "f f f f"))
    assert (everyone.hole, everyone.board) == (two.hole, two.board)


def test_given_cards_are_dealt_and_the_rest_avoid_them():
    for seed in range(50):
        hand = start_hand("omaha", seats=10, hole=["As??Kd", None], board="??2c", seed=seed)
        check_down(hand)
        assert (hand.hole[0][0], hand.hole[0][2], hand.board[1]) == ("As", "Kd", "2c")
        dealt = {*hand.board, *(card for hole in hand.hole for card in hole)}
        assert len(dealt & set(DECK)) == 45


def test_cards_print_as_text():
    card = start_hand(hole=["as 10d"]).hole[0][1]
    assert (str(card), repr(card), card.rank, card.suit) == ("Td", "Td", 10, "d")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hole": ["AsKd"], "board": "As"}, "As is given twice"),
        ({"hole": ["AsKdQc"]}, "may have 2 at most"),
        ({"hole": ["As", "Kd", "Qc"], "seats": 2}, "3 seats, at a table of 2"),
        ({"button": 2}, "button must be"),
        ({"blind": 4}, "Did you mean 'blinds'"),
        ({"hole": 5}, "hole must be a list, such as .*, not 5"),
        ({"hole": {0: "AsKd"}}, "hole must be a list"),
        ({"hole": ["AsKd", 0]}, r"hole\[1\] must be cards, such as .*, not 0"),
        ({"board": 5}, "board must be cards"),
        ({"stacks": 100}, "stacks must be a list, such as .*, not 100"),
        ({"stacks": "55"}, "stacks must be a list"),
    ],
)
def test_a_hand_that_cannot_be_dealt_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        start_hand(**keys)


@pytest.mark.parametrize("value", [object(), 1j, [1j, 1j], np.array(1j), np.full((2, 2), 1j)])
def test_an_argument_of_the_wrong_type_is_named(value):
    own = "variant", "stacks", "button", "hole", "board", "turned", "dice", "seed"
    for name in (*own, *(field.name for field in fields(TableConfig))):
        with pytest.raises(InputError, match=name.replace("stacks", "stack")):
            start_hand(**{name: value})


def test_the_hole_cards_may_be_an_array():
    hand = start_hand(hole=np.array([["As", "Kd"], ["2c", "2d"]]))
    assert [" ".join(hole) for hole in hand.hole] == ["As Kd", "2c 2d"]
