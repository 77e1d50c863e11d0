"""A sweep's table sets each run against a baseline run."""

import math

import polars as pl
import pytest
from scipy.special import ndtri

from tournament.report.multirun import baseline_runs

SWEEP = ["run", "-m", "format=gauntlet", "bots=[tight]", "field=loose", "cluster=inline"]
SWEEP += ["report=false", "record=none", "seed=1", "hands=20_000", "out=m"]


def half_width(row, low="ci_low", high="ci_high"):
    return (row[high] - row[low]) / 2


def test_a_difference_on_shared_deals_is_narrow_and_is_what_compare_says(cli):
    out = cli(*SWEEP, "bots.tight.caution=0.25,0.4")[1]
    first, second = pl.read_parquet("m/runs.parquet").rows(named=True)
    assert (first["difference"], second["baseline_run"], second["paired_hands"]) == (
        None,
        0,
        20_000,
    )
    assert second["difference"] == pytest.approx(second["rate"] - first["rate"])
    half = half_width(second, "difference_low", "difference_high")
    assert half < math.hypot(half_width(first), half_width(second)) / 2
    shown = f"{second['difference_low']:+.1f} to {second['difference_high']:+.1f}"
    assert (shown in out, shown in cli("compare", "m/0", "m/1")[1]) == (True, True)


def test_runs_with_their_own_deals_have_independent_errors_and_verdicts_allow_for_all(cli):
    out = cli(*SWEEP, "bots.tight.caution=0.25,0.4,0.5,0.6", "share_deals=false")[1]
    first, *others = pl.read_parquet("m/runs.parquet").rows(named=True)
    assert out.count("run 0, not paired") == len(others) == 3
    for row in others:
        half = math.hypot(half_width(first), half_width(row))
        assert half_width(row, "difference_low", "difference_high") == pytest.approx(half)
        is_clear = abs(row["difference"]) > half * ndtri(1 - 0.025 / 3) / ndtri(0.975)
        assert (row["verdict"] != "undecided") == is_clear


def test_the_baseline_run_differs_in_its_bots_alone():
    games = [{"variant": game} for game in ("holdem", "omaha")]
    assert baseline_runs(games) == [0, 0]
    assert baseline_runs([{"bots.a.k": k} | game for k in "12" for game in games]) == [0, 1, 0, 1]
