"""The Independent Chip Model, against the sum over every order of finishing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine_ext.bindings.icm import _race, table_values
from tournament import EventState, InputError, icm, start_hand


def harville(stacks, payouts):
    values = dict.fromkeys(stacks, 0.0)
    for first, chips in stacks.items() if payouts else ():
        chance = chips / sum(stacks.values())
        rest = harville({k: v for k, v in stacks.items() if k != first}, payouts[1:])
        for player, value in ({first: payouts[0]} | rest).items():
            values[player] += chance * value
    return values


@given(
    st.lists(st.integers(1, 10**9), min_size=1, max_size=7),
    st.lists(st.integers(0, 100), max_size=5),
)
def test_it_is_harvilles_sum(stacks, payouts):
    expected = harville(dict(enumerate(stacks)), payouts)
    assert icm(stacks, payouts) == pytest.approx(list(expected.values()), abs=1e-7)


def test_the_textbook_example():
    assert icm([5000, 3000, 2000], [50, 30, 20]) == pytest.approx([38.39, 32.75, 28.86], abs=0.005)


def test_those_with_no_chips_share_the_last_places():
    assert icm([0, 10, 0], [50, 30, 20]) == pytest.approx([25, 50, 25])


def test_a_large_field_pays_out_the_pool():
    stacks = np.random.default_rng(1).lognormal(8, 1, 200)
    assert sum(icm(stacks, range(150, 0, -1))) == pytest.approx(150 * 151 / 2, rel=1e-9)


@pytest.mark.parametrize("paid", [3, 60, 290])
def test_past_two_hundred_players_it_is_within_a_thousandth(paid):
    stacks = np.random.default_rng(paid).lognormal(8, 1.2, 300)
    prizes = 1 + 50 / np.arange(1, paid + 1)
    event = EventState(1, 1, 300, 300, tuple(stacks), tuple(prizes))
    exact = _race(stacks, np.zeros(0), prizes)[:9]
    assert table_values(event, range(9), None) == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("stacks", [[], [1, -1], [1, float("nan")], "12", [[1]], [1] * 201, None])
def test_bad_stacks_are_refused(stacks):
    with pytest.raises(InputError, match="stacks"):
        icm(stacks, [1])


def test_it_needs_an_event():
    obs = start_hand(seed=1).view()
    assert (obs.event, obs.players, obs.blinds, obs.ante) == (None, (0, 1), (1, 2), 0)
    with pytest.raises(ValueError, match="format=sit_and_go"):
        obs.icm()
