"""The ledger's squares are those of each bot's result in single hands."""

from collections import Counter

import pytest
from simulation import hands_of, rows

from engine_ext.runners.row_layout import PER_SQUARED_BET, row_columns
from tournament.records.rows import NOT_COUNTED


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"seats": 6, "stack": [7, 200, 30, 2, 90, 200]},
        {"format": "ring", "seats": 5, "match_length": 20},
        {"variant": "horse", "seats": 3},
    ],
)
def test_they_add_up_to_those_of_the_recorded_hands(keys):
    keys = {"bots": ["loose", "random"], "hands": 240, "luck": True} | keys
    expected = Counter()
    for hand in hands_of(**keys):
        for name in set(hand["bots"]):
            seats = zip(hand["bots"], hand["payouts"], strict=True)
            expected[name] += (sum(won for bot, won in seats if bot == name) / 2) ** 2
    played = rows(**keys)
    for index, name in enumerate(keys["bots"]):
        counted = played["squares"][played["bots"] == index].sum()
        assert counted / PER_SQUARED_BET == expected[name] > 0


def test_they_are_not_counted_without_luck():
    assert (rows(bots=["raiser", "random"], hands=64)["squares"] == NOT_COUNTED).all()


def test_the_deepest_stacks_do_not_overflow():
    keys = {"bots": ["random", "raiser"], "hands": 2000, "match_length": 1000, "luck": True}
    keys |= {"small_bet": 10**6, "stack": 10**12}
    expected = sum((hand["payouts"][0] / 10**6) ** 2 for hand in hands_of(**keys))
    assert rows(**keys)["squares"][0] / PER_SQUARED_BET == pytest.approx([expected] * 2)
    assert expected > 1e14


def test_a_fitted_row_keeps_the_plain_adjustment_too():
    names = list(row_columns(2, "reset", 1, "fitted"))
    assert names[names.index("chips") :][:4] == ["chips", "fitted", "luck", "trial"]
