import math

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tournament.stats.faults import Faults
from tournament.stats.standings import summarize
from tournament.store.rows import row_type


def summary_of(lines, names, matchups=1, pieces=1):
    """Each line is a block, its hands, the line-up and its chips."""
    rows = np.zeros(len(lines), row_type(len(lines[0][2])))
    rows["block"], rows["hands"], rows["bots"], rows["chips"] = zip(*lines, strict=True)
    rows["matchup"] = np.arange(len(rows)) % matchups
    cut = np.array_split(rows, pieces)
    return summarize(lambda: cut, names, matchups, "big blinds", 2, Faults(), is_complete=True)


def duel(chips, hands):
    blocks = zip(chips, hands, strict=True)
    return [(index, size, (0, 1), (won, -won)) for index, (won, size) in enumerate(blocks)]


def test_equal_blocks_give_students_interval():
    chips = np.random.default_rng(1).integers(0, 500, 12)
    row = summary_of(duel(chips, [50] * 12), ["a", "b"]).standings.row(0, named=True)
    expected = stats.ttest_1samp(chips / 50 / 2 * 100, 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)


def test_intervals_hold_the_true_rate_with_blocks_of_unequal_size():
    rng, hands = np.random.default_rng(2), np.array([64] * 20 + [128] * 10 + [256] * 5 + [7])
    held = 0
    for _ in range(1000):
        chips = np.round(rng.normal(hands * 0.2, 10 * np.sqrt(hands))).astype(int)
        row = (
            summary_of(duel(chips, hands), ["a", "b"]).standings.filter(bot="a").row(0, named=True)
        )
        held += row["ci_low"] <= 10 <= row["ci_high"]
    assert 930 <= held <= 970


def test_matchups_that_share_deals_are_not_counted_as_independent():
    chips = np.random.default_rng(3).integers(-500, 500, 30)
    lines = [
        (block, 64, lineup, (won * (lineup[0] == 0), -won * (lineup[0] == 0)))
        for block, won in enumerate(chips)
        for lineup in [(0, 1), (0, 2), (1, 2)]
    ]
    twice = summary_of(lines, ["a", "b", "c"], matchups=3).standings.filter(bot="a")
    once = summary_of(duel(chips, [64] * 30), ["a", "b"]).standings.filter(bot="a")
    assert twice["ci_high"].item() == pytest.approx(once["ci_high"].item())


def test_results_do_not_depend_on_how_the_ledger_was_cut():
    lines = duel(np.random.default_rng(4).integers(-500, 500, 9000), [64] * 9000)
    whole, cut = (summary_of(lines, ["a", "b"], pieces=pieces) for pieces in (1, 37))
    assert whole.standings.equals(cut.standings)


def test_one_block_gives_no_interval():
    row = summary_of(duel([10], [64]), ["a", "b"]).standings.row(0, named=True)
    assert (row["ci_low"], row["ci_high"]) == (-math.inf, math.inf)


def test_above_two_seats_a_matchup_row_covers_the_tables_that_held_the_opponent():
    lines = [(0, 10, (0, 1, 1), (6, -2, -4)), (0, 10, (0, 0, 2), (1, 2, -3))]
    table = summary_of(lines, ["a", "b", "c"], matchups=2).matchups
    assert sorted(table.select("bot", "opponent", "hands", "chips").rows()) == [
        ("a", "b", 10, 6),
        ("a", "c", 20, 3),
        ("b", "a", 20, -6),
        ("c", "a", 10, -3),
    ]


def test_the_tables_have_the_columns_of_the_contract(play):
    run = play(bots=["tight", "caller", "random"], hands=2000, blinds=[2, 5])
    standings, matchups = run.standings, run.matchups
    rates = ["hands", "chips", "rate", "ci_low", "ci_high"]
    assert standings.columns == ["bot", "rank", *rates, "unit", "faults", "disqualified"]
    assert matchups.columns == ["bot", "opponent", *rates]
    assert (standings["chips"].sum(), standings["rank"].to_list()) == (0, [1, 2, 3])
    assert standings["rate"].to_list() == pytest.approx((standings["chips"] / 5 / 40).to_list())
    means = matchups.group_by("bot").agg(pl.mean("rate")).sort("rate", descending=True)
    assert means["rate"].to_list() == pytest.approx(standings["rate"].to_list())


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("bots=[tight,tight]", "tight and tight_2 cannot be told apart"),
        ("bots=[random,random] duplicate=false", "cannot be told apart: the gap is"),
        ("bots=[tight,caller] hands=10", "too few hands"),
        ("bots=[tight,caller]", "Every gap in the standings is wider"),
    ],
)
def test_the_terminal_says_whether_bots_can_be_told_apart(cli, words, verdict):
    assert verdict in cli("run", "cluster=inline", "seed=1", "hands=4000", *words.split())[1]
