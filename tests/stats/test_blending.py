"""The difference between two runs on the same deals, when either is scored by stand-ins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulation import job_for

from engine_ext.estimators.estimator import PER_BET
from tournament.records.rows import row_type
from tournament.stats.between_runs import BlockSeries, on_shared_deals
from tournament.stats.blending import blended_leads
from tournament.stats.block_sums import BlockSums

BLOCKS, HANDS, LEAD = 200, 64, 30  # The lead is in chips a block.


@pytest.fixture(scope="module")
def info():
    return job_for(bots=["caller", "folder"], hands=BLOCKS * HANDS).info


def series(info, plain, fitted):
    """Of a run whose first bot won so much in each block, by either adjustment."""
    rows = np.zeros(BLOCKS, row_type(2, "reset", 1, "luck" if fitted is None else "fitted"))
    rows["block"], rows["hands"], rows["bots"], rows["at_risk"] = range(BLOCKS), HANDS, (0, 1), 4
    for column, won in {"luck": plain, "fitted": fitted}.items():
        if won is not None:
            rows[column] = np.outer(won, [-1, 1]) * PER_BET / (info.unit_chips * info.units_a_bet)
    return BlockSeries([BlockSums(rows, info)], info, ["caller"])


def differences(info, rng, share, sides):
    """With fitting and without. The bots play a `share` of the deals differently.

    Stand-ins take out nine tenths of the variance, and add as much again of their own.
    """
    deals = rng.standard_t(5, (2, 2, BLOCKS, HANDS // 2)) * [[[30]], [[10]]]
    differs = rng.random((BLOCKS, HANDS // 2)) < share
    deals[1] = np.where(
        differs, deals[1] + LEAD / share / HANDS * np.c_[[0, 2]][..., None], deals[0]
    )
    plain = deals.sum(axis=(1, 3))
    fitted = deals[:, 1].sum(axis=2) + rng.normal(0, 70, (2, BLOCKS))
    fitted[:, :8] = plain[:, :8]
    return [
        on_shared_deals(
            *(series(info, plain[n], fitted[n] if n in which else None) for n in (0, 1))
        )
        for which in (sides, ())
    ]


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("share", "sides", "least_gain"),
    [(0.01, (0, 1), 0.9), (0.01, (1,), 0.9), (0.2, (0, 1), 1.4), (1, (0, 1), 4), (1, (0,), 1.4)],
)
def test_a_difference_is_unbiased_and_no_worse_for_fitting(info, share, sides, least_gain):
    rng = np.random.default_rng(1)
    found = [differences(info, rng, share, sides) for _ in range(120)]
    errors = np.array([[each.mean[0] for each in both] for both in found])
    errors -= LEAD / HANDS / info.unit_chips
    halves = np.array([[each.half_width(False)[0] for each in both] for both in found])
    assert abs(errors[:, 0].mean()) < 3 * errors[:, 0].std() / len(errors) ** 0.5
    assert (abs(errors[:, 0]) <= halves[:, 0]).mean() >= 0.92
    assert (halves[:, 1].mean() / halves[:, 0].mean()) ** 2 > least_gain


def test_bots_that_play_alike_differ_by_nothing_whatever_their_stand_ins(info):
    plain, *fitted = np.random.default_rng(1).normal(0, 100, (3, BLOCKS))
    lead = on_shared_deals(*(series(info, plain, each) for each in fitted))
    assert (lead.mean[0], lead.is_enough[0]) == (0, False)


@given(st.integers(0, 2**32), st.integers(0, 39))
def test_a_block_has_no_say_in_its_own_weight_or_in_an_earlier_one(seed, block):
    before, after = np.random.default_rng(seed).normal(size=(2, 3, 40, 1))
    after[:, :block] = before[:, :block]
    weights = [
        (blended_leads(old, new, change, np.ones((40, 1))) - (new - old)) / change
        for old, new, change in (before, after)
    ]
    assert weights[0][: block + 1] == pytest.approx(weights[1][: block + 1], abs=1e-6)
