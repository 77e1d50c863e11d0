import math
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

from tournament.records.rows import Results, row_type
from tournament.records.run_info import Rulings, RunInfo
from tournament.stats.faults import Faults
from tournament.stats.rankings import Ranking
from tournament.stats.tables.standings import summarize


def summary_of(lines, names, matchups=1, pieces=1, **info):
    """Each line is a block, its hands, the line-up and its chips."""
    rows = np.zeros(len(lines), row_type(len(lines[0][2])))
    rows["block"], rows["hands"], rows["bots"], rows["chips"] = zip(*lines, strict=True)
    lineups = list(dict.fromkeys(line[2] for line in lines))
    rows["matchup"] = [lineups.index(line[2]) for line in lines]
    cut = [Results(piece, []) for piece in np.array_split(rows, pieces)]
    info = RunInfo(bots=names, matchups=matchups, unit="big blinds", unit_chips=2, **info)
    return summarize(lambda: cut, Ranking(info, Rulings()), Faults(), is_complete=True)


def duel(chips, hands):
    blocks = zip(chips, hands, strict=True)
    return [(index, size, (0, 1), (won, -won)) for index, (won, size) in enumerate(blocks)]


def test_equal_blocks_give_students_interval():
    chips = np.random.default_rng(1).integers(0, 500, 12)
    row = summary_of(duel(chips, [50] * 12), ["a", "b"]).standings.row(0, named=True)
    expected = stats.ttest_1samp(chips / 50 / 2 * 100, 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)


@pytest.mark.slow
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


@pytest.mark.parametrize("chips", [[10], [90, 91, 92, 93], [0] * 500, [0] * 500 + [50] * 15])
def test_too_few_blocks_or_too_few_that_differ_give_no_interval_and_no_verdict(chips):
    summary = summary_of(duel(chips, [64] * len(chips)), ["a", "b"], margin=1000)
    row = summary.standings.row(0, named=True)
    assert (row["ci_low"], row["ci_high"], row["worst_rank"]) == (-math.inf, math.inf, 2)
    assert set(summary.matchups["verdict"]) == {"undecided"}


def round_robin(means, blocks, rng, noise=30):
    """`means` has the first bot's chips a block, for each pair."""
    return [
        (block, 64, pair, (won := round(rng.normal(mean, noise)), -won))
        for block in range(blocks)
        for pair, mean in means.items()
    ]


@pytest.mark.slow
def test_among_many_equal_bots_any_false_verdict_is_rare():
    rng, means = np.random.default_rng(5), dict.fromkeys(combinations(range(6), 2), 0)
    ranked = paired = alone = 0
    for _ in range(300):
        summary = summary_of(round_robin(means, 20, rng), list("abcdef"), 15)
        ranked += summary.standings["best_rank"].max() > 1
        paired += (summary.matchups["verdict"] != "undecided").any()
        alone += (summary.matchups["ci_low"] > 0).any()
    # 5% of 300 is 15, give or take 4. Uncorrected, 1 - 0.95 ** 15 of them would have one.
    assert max(ranked, paired) <= 23
    assert alone == pytest.approx(161, abs=26)


def test_ranks_that_are_not_distinct_share_a_range():
    means = {(0, 1): 99, (0, 2): 99, (0, 3): 99, (1, 2): 0, (1, 3): 99, (2, 3): 99}
    table = summary_of(round_robin(means, 30, np.random.default_rng(1)), list("abcd"), 6).standings
    assert table["best_rank", "worst_rank"].rows() == [(1, 1), (2, 3), (2, 3), (4, 4)]


def test_the_run_off_does_not_reward_beating_the_weak():
    means = {(0, 1): 50, (0, 2): 50, (1, 2): 900}
    summary = summary_of(
        round_robin(means, 30, np.random.default_rng(1)), ["sound", "shark", "fish"], 3
    )
    assert summary.standings["bot", "runoff_rank"].rows() == [
        ("shark", 2),
        ("sound", 1),
        ("fish", 3),
    ]
    assert summary.cycles == []


def test_the_run_off_at_larger_tables_drops_those_that_held_the_loser():
    won = {
        (0, 1, 2): (9, 1, -10),
        (0, 1, 3): (1, 90, -91),
        (0, 2, 3): (1, 0, -1),
        (1, 2, 3): (90, 0, -90),
    }
    lines = [(block, 96, lineup, chips) for block in range(9) for lineup, chips in won.items()]
    table = summary_of(lines, list("abcd"), 4).standings
    assert table["bot", "runoff_rank"].rows() == [("b", 2), ("a", 1), ("c", 3), ("d", 4)]


@pytest.mark.parametrize("size", [3, 4])
def test_a_cycle_is_named(size):
    means = dict.fromkeys(combinations(range(size), 2), 0)
    means |= {(n, n + 1): 99 + 99 * (n == 0) for n in range(size - 1)} | {(0, size - 1): -99}
    lines = round_robin(means, 30, np.random.default_rng(1))
    assert summary_of(lines, list("abcd")[:size], len(means)).cycles == [list("abcd")[:size]]


def test_a_matchup_that_stopped_early_counts_in_full():
    lines = round_robin({(0, 1): 640, (0, 2): 0, (1, 2): 0}, 60, np.random.default_rng(6))
    lines = [line for line in lines if line[2] != (0, 1) or line[0] < 20]
    row = summary_of(lines, list("abc"), 3, decided=True).standings.row(0, named=True)
    short, long = (
        np.array([x[3][0] for x in lines if x[2] == pair]) / 1.28 for pair in [(0, 1), (0, 2)]
    )
    assert row["rate"] == pytest.approx((short.mean() + long.mean()) / 2)
    error = math.hypot(stats.sem(short), stats.sem(long)) / 2
    assert row["ci_high"] - row["rate"] == pytest.approx(2.03 * error, rel=0.2)
    assert (row["hands"], row["chips"]) == (80 * 64, round((short.sum() + long.sum()) * 1.28))


def test_a_watched_rate_has_the_interval_of_the_published_confidence_sequence():
    chips = np.random.default_rng(7).integers(-500, 500, 400)
    info = {"precision": 1.0, "match_size": 64}
    row = summary_of(duel(chips, [64] * 400), ["a", "b"], **info).standings.row(0, named=True)
    t, rho2 = 400, 1 / 50
    width = math.sqrt(
        2 * (t * rho2 + 1) / (t * t * rho2) * math.log(math.sqrt(t * rho2 + 1) / 0.05)
    )
    assert row["ci_high"] - row["rate"] == pytest.approx(np.std(chips / 1.28, ddof=1) * width)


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
    assert standings.columns[:10] == ["bot", "rank", *rates, "unit", "faults", "disqualified"]
    assert matchups.columns == ["bot", "opponent", *rates, "verdict"]
    assert run.comparisons.columns[:6] == [
        "bot",
        "baseline",
        "difference",
        "ci_low",
        "ci_high",
        "verdict",
    ]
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
        ("bots=[tight,caller]", "Every gap in the standings is too wide"),
    ],
)
def test_the_terminal_says_whether_bots_can_be_told_apart(cli, words, verdict):
    assert verdict in cli("run", "cluster=inline", "seed=1", "hands=4000", *words.split())[1]


def test_a_few_deals_give_no_interval_however_they_are_cut():
    summary = summary_of(duel(range(50, 60), [2] * 10), ["a", "b"])
    assert summary.standings["ci_low"].is_infinite().all()
