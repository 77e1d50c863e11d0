"""Figures that follow from the rules of the home games, each within four standard errors."""

import math

import polars as pl
import pytest
from support import write_bot

KIND = pl.element().struct.field("kind")


def per_hand(play, measure, hands, **keys):
    run = play(**{"bots": ["caller"], "duplicate": False, "record": "all"} | keys, hands=hands)
    return run.hands.select(measure.cast(pl.Float64)).collect().to_series()


def count(*kinds):
    return pl.col("events").list.eval(KIND.is_in(kinds)).list.sum()


def assert_mean(values, figure, its_error=0.0):
    error = values.std() / math.sqrt(len(values))
    assert abs(values.mean() - figure) <= 4 * error + its_error


@pytest.mark.parametrize(
    ("seats", "figure"), [(2, 0.53032), (3, 0.19642), (4, 0.04934), (5, 0.00658), (6, 0)]
)
@pytest.mark.mostly_slow(1)
def test_baseball_hands_with_no_showdown(play, seats, figure):
    assert_mean(
        per_hand(play, count("show") == 0, 100_000, variant="baseball", seats=seats), figure
    )


@pytest.mark.parametrize(
    ("measure", "figure"), [(count("show") == 0, 0.497), (count("move_fatal"), 0.491)]
)
@pytest.mark.slow
def test_chameleon_among_callers_who_always_move_the_threes_role(play, tmp_path, measure, figure):
    bot = write_bot(tmp_path / "mover.py", members="def choose_swap(self, obs): return 'fatal'")
    assert_mean(per_hand(play, measure, 200_000, variant="chameleon", bots=[bot]), figure, 0.002)


@pytest.mark.parametrize(
    ("seats", "figure", "error"), [(2, 9.67, 0.01), (4, 23.08, 0.03), (7, 43.90, 0.05)]
)
@pytest.mark.mostly_slow(1)
def test_the_mean_rollover_pot_when_nobody_bets(play, seats, figure, error):
    pots = per_hand(play, pl.col("pot"), 60_000, variant="rollover", seats=seats)
    assert_mean(pots, figure, error)


@pytest.mark.slow
def test_how_often_the_stock_runs_out_in_craps(play):
    cards = pl.element().filter(KIND == "deal_down").struct.field("cards").str.len_bytes()
    dealt = pl.col("events").list.eval(cards).list.sum() // 2
    assert_mean(per_hand(play, dealt > 52, 60_000, variant="craps", seats=7), 0.14988)


@pytest.mark.slow
def test_how_often_a_chinese_hand_is_special(play):
    run = play(variant="chinese", bots=["random"], duplicate=False, record="all", hands=300_000)
    hole = run.hands.select(pl.col("hole").explode())
    counts = [pl.col("hole").str.count_matches(rank, literal=True) for rank in "23456789TJQKA"]
    pairs = pl.sum_horizontal(held // 2 for held in counts)
    found = hole.select(
        thirteen=pl.max_horizontal(counts) == 1,
        six=(pairs == 6) & pl.all_horizontal(held != 3 for held in counts),
    )
    found = found.cast(pl.Float64).collect()
    assert_mean(found["thirteen"], 0.000105681)
    assert_mean(found["six"], 0.0039592)
