"""Phases in orders that no shipped game has."""

import pytest
from support import check_down

from tournament import equity, start_hand


def game(*phases):
    return {"name": "mine", "phases": [*phases, {"bet": "small"}, "showdown"]}


@pytest.mark.parametrize("choice", [{"discard_to": 2}, "draw"])
def test_a_choice_before_the_first_round_does_not_move_its_opener(choice):
    hand = check_down(start_hand(game("blinds", {"deal_down": 3}, choice), seats=4))
    assert [e.seat for e in hand.history if e.kind in ("call", "check")] == [2, 3, 0, 1]


def test_equity_after_a_discard_is_against_as_many_cards_as_are_kept():
    pineapple = game({"deal_down": 3}, {"discard_to": 2}, {"board": 5})
    hand = start_hand(pineapple, hole=["AsKd2c"], board="Ah9s7d6c3h", seed=1)
    while hand.decision != "bet":
        hand.apply(hand.view().default_action())
    exact = equity(["AsKd", ""], "Ah9s7d6c3h")[0].share
    assert hand.view(0).equity(20_000) == pytest.approx(exact, abs=0.01)


def test_a_second_round_of_dice_rolls_anew():
    passing = ["dice_pass", {"discard_to": 7}, {"deal_to": 7}]
    hand = check_down(start_hand(game({"deal_down": 7}, *passing, *passing), seats=6, seed=1))
    rolls = [event.amount for event in hand.history if event.kind == "roll"]
    assert (len(rolls), rolls[:6] == rolls[6:]) == (12, False)
