"""`run.leaks` and the tracker's figures, against a count made from the recorded hands."""

import math
from collections import defaultdict

import leak_count
import polars as pl
import pytest
from leak_count import FIGURES, cells_of, check_totals, shares_of
from scipy.stats import norm, t
from support import ROOT, write_bot

from tournament import load
from tournament.store.manifest import read_manifest
from tournament.store.results import derive_summary

BOTS = ["random", "tight", "loose"]
STUD = {"has_blinds": False, "has_board": False}
GAMES = {
    "heads-up": ({}, {}),
    "six seats": ({"seats": 6}, {}),
    "uneven stacks": ({"seats": 4, "stack": [200, 30, 9, 60], "duplicate": False}, {}),
    "fixed limit": ({"seats": 3, "limit": "fixed"}, {}),
    "omaha": ({"variant": "omaha", "seats": 3}, {}),
    "stud": ({"variant": "stud7", "seats": 3}, STUD),
    "draw": ({"variant": "deuce_triple", "seats": 3}, {"has_board": False}),
}


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("name", GAMES)
def test_each_cell_and_each_figure_is_as_the_hands_show(play, name):
    keys, game = GAMES[name]
    run = play(bots=BOTS, hands=600, record="all", leaks=True, **keys)
    cells, shares = leak_count.count(run.hands.collect(), **game)
    assert cells_of(run) == cells
    assert shares_of(run) == pytest.approx(shares)
    assert {figure for _, figure in shares} == set(FIGURES)


@pytest.mark.slow
def test_a_ring_games_cells_are_as_its_hands_show(play):
    run = play(bots=BOTS, format="ring", seats=4, hands=2000, record="all", leaks=True)
    cells, shares = leak_count.count(run.hands.collect())
    assert cells_of(run) == cells
    assert shares_of(run) == pytest.approx(shares)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["horse", "chinese", "rollover", "baseball", "craps", "leduc"])
def test_every_breakdown_adds_up_and_counting_changes_no_hand(play, game):
    run = play(bots=BOTS, variant=game, leaks=True)
    check_totals(run)
    assert play(bots=BOTS, variant=game).digest == run.digest


def test_bots_that_always_do_the_same_have_the_figures_that_follow_from_the_rules(play):
    run = play(bots=["folder", "raiser"], hands=200, leaks=True)
    cells = {key[1:]: sums for key, sums in cells_of(run).items() if key[0] == "folder"}
    # It gives up its small blind unasked, and its big blind to a raise of 2 into a pot of 4.
    assert {key: sums for key, sums in cells.items() if key[0] != "starting_hand"} == {
        ("position", "button"): (100, -100),
        ("position", "big blind"): (100, -200),
        ("opponent", "raiser"): (200, -300),
        ("street", "preflop"): (200, -300),
        ("pot", "under 4"): (200, -300),
        ("last_bet", "none"): (100, -100),
        ("last_bet", "up to 1/2 pot"): (100, -200),
    }
    assert shares_of(run) == {("folder", "three_bet"): 0}


def residuals(by_block):
    """The mean of some blocks' chips and hands, and each block's share of its error."""
    chips, hands = map(sum, zip(*by_block.values(), strict=True))
    return {n: (won - played * chips / hands) / hands for n, (won, played) in by_block.items()}


def test_an_interval_and_a_gap_go_by_whole_blocks_since_matchups_share_their_deals(play):
    run = play(bots=BOTS, limit="fixed", hands=1280, record="all", leaks=True)
    own, theirs = defaultdict(lambda: [0, 0]), defaultdict(lambda: [0, 0])
    for hand, seat, cells, _ in leak_count.results(run.hands.collect()):
        if "tight" in hand["bots"] and cells["street"] == "showdown":
            sums = (own if hand["bots"][seat] == "tight" else theirs)[hand["block"]]
            sums[:] = sums[0] + hand["payouts"][seat], sums[1] + 1
    hands = sum(played for _, played in own.values())
    share = sum((played / hands) ** 2 for _, played in own.values())
    ledger = pl.read_parquet(run.path / "blocks/*").filter(pl.col("bots").arr.contains(2))
    swing = ledger.group_by("block").agg(pl.sum("at_risk"))["at_risk"].max()
    swing = max(swing, 2 * run.manifest["presumed_risk"])
    unseen = (norm.ppf(0.975) * swing / hands) ** 2
    mine, others = residuals(own), residuals(theirs)
    error = math.sqrt(sum(each**2 for each in mine.values()) / (1 - share) + unseen)
    gap_error = math.sqrt(sum((mine[n] - others[n]) ** 2 for n in mine) / (1 - share) + unseen)

    table = derive_summary(run.path, read_manifest(run.path)).leaks
    found = table.row(
        by_predicate=(pl.col("bot") == "tight") & (pl.col("value") == "showdown"), named=True
    )
    assert found["ci_high"] - found["rate"] == pytest.approx(
        50 * error * t.ppf(0.975, 1 / share - 1)
    )
    assert found["gap_error"] == pytest.approx(50 * gap_error)
    assert found["others_rate"] == pytest.approx(
        50 * sum(won for won, _ in theirs.values()) / hands
    )


def test_they_are_counted_by_default_only_with_a_bot_of_the_users(play, tmp_path):
    check_totals(play(bots=[write_bot(tmp_path / "mine/mine.py"), "tight"], hands=40))
    run = play(bots=["loose", "tight"], hands=40)
    with pytest.warns(UserWarning, match="did not count its leaks. Run it again with leaks=true"):
        assert run.leaks.is_empty()
    assert run.leaks.columns == ["bot", "by", "value", "hands", "rate", "ci_low", "ci_high"]
    assert (shares_of(run), (run.path / "leaks").exists()) == ({}, False)


def test_a_run_of_format_3_says_why_it_has_none():
    with pytest.warns(UserWarning, match="saved by a release that counted no leaks"):
        assert load(ROOT / "tests/stored_runs/format_3_ring").leaks.is_empty()


@pytest.mark.slow
def test_events_have_a_trackers_figures_and_no_breakdowns(play):
    keys = {"format": "sit_and_go", "format.events": 4, "seats": 4}
    run = play(bots=BOTS, record="all", leaks=True, **keys)
    with pytest.warns(UserWarning, match="pays for places"):
        assert run.leaks.is_empty()
    shares = leak_count.count(run.hands.collect())[1]
    assert shares_of(run) == pytest.approx(shares)
