"""`start_hand` keeps a table that it has checked, which must never change an answer."""

import pytest

from tournament import Action, InputError, start_hand


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"ante": 1}, {"ante": True}),
        ({"blinds": [1, 2]}, {"blinds": [True, 2]}),
        ({"stacks": (1, 50)}, {"stacks": (True, 50)}),
    ],
)
def test_a_value_is_refused_even_after_one_that_equals_it(good, bad):
    start_hand(**good)
    with pytest.raises(InputError):
        start_hand(**bad)


def test_hands_at_one_table_are_apart():
    stacks = [50, 60]
    start_hand(stacks=stacks).apply(Action.raise_to(20))
    assert start_hand(stacks=stacks).stacks == (48, 59)
    stacks[0] = 30
    assert start_hand(stacks=stacks).stacks == (28, 59)
    assert [len(start_hand(hole=[""] * seats).stacks) for seats in (2, 3, 2)] == [2, 3, 2]


def test_a_games_file_is_read_each_time(tmp_path):
    path = tmp_path / "mine.yaml"
    for cards in (5, 6):
        path.write_text(f"phases: [blinds, deal_down: {cards}, bet: small, showdown]")
        assert len(start_hand(str(path)).hole[0]) == cards
