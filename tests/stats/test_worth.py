"""What a hand was worth, and how many more an open verdict needs."""

import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from simulation import job_for, rows_of, summary_of
from support import ROOT

import tournament
from tournament.records.activity import BotTime
from tournament.records.rows import Results, row_type
from tournament.records.run_info import Rulings
from tournament.report.hands_worth import luck_lines, more_hands_lines, next_length, saving_lines
from tournament.stats.faults import Faults
from tournament.stats.rankings import Ranking
from tournament.stats.tables.standings import summarize
from tournament.store.manifest import Manifest

CLOSE = {"a": "tight", "b": {"builtin": "tight", "value": 0.7}}


def summary_for(**keys):
    job = job_for(**keys)
    return summary_of(job, *next(rows_of(job, [1])))


def width(table, bot):
    row = table.row(by_predicate=pl.col("bot") == bot, named=True)
    return row["ci_high"] - row["ci_low"]


def duel(chips, facts=(), **columns):
    """Blocks of 100 hands, in which the first bot won these chips."""
    rows = np.zeros(len(chips), row_type(2, luck="fitted" if "fitted" in columns else "luck"))
    rows["block"], rows["hands"], rows["bots"] = np.arange(len(chips)), 100, (0, 1)
    for name, values in {"chips": chips, **columns}.items():
        rows[name] = np.outer(values, (1, -1))
    info = Manifest(bots=["a", "b"], matchups=1, unit="big blinds", unit_chips=2, **dict(facts))
    return summarize(lambda: [Results(rows, [])], Ranking(info, Rulings()), Faults(), True)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    "keys",
    [
        {"bots": ["tight", "loose"]},
        {"bots": ["tight", "loose"], "variant": "stud7"},
        {"bots": ["tight", "loose"], "seats": 6},
        {"bots": ["tight", "loose", "random"], "share_deals": False},
        {"bots": CLOSE, "format": "gauntlet", "field": ["loose"], "baseline": "a"},
    ],
    ids=str,
)
def test_that_many_plain_hands_give_as_narrow_an_interval(keys):
    ours = summary_for(hands=30_000, luck=True, max_block=1, **keys)
    bot, for_rate, for_difference = ours.worth.sort("bot").row(-1)[:3]
    table, times = ("comparisons", for_difference) if for_difference else ("standings", for_rate)
    plainly = {"duplicate": False, "share_deals": False, "luck": False, "max_block": 1}
    plain = summary_for(hands=round(30_000 * times), **keys | plainly)
    assert times > 1.3
    expected = width(getattr(ours, table), bot)
    assert width(getattr(plain, table), bot) == pytest.approx(expected, rel=0.1)


def test_the_hands_needed_are_those_of_the_textbook():
    chips = np.random.default_rng(4).normal(0, 300, 400)
    chips = np.round(chips - chips.mean() + 15).astype(int)
    blocks = ((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) * chips.std() / chips.mean()) ** 2
    row = duel(chips).open_verdicts.row(0, named=True)
    assert (row["bot"], row["rival"], row["played"]) == ("a", "b", 40_000)
    assert row["needed"] == pytest.approx(100 * blocks, rel=0.05)


@pytest.mark.parametrize("lead", [0, 1])
def test_a_gap_that_is_lost_in_its_error_gets_no_length(lead):
    summary = duel(np.tile([300 + lead, -300], 50))
    assert summary.open_verdicts["needed"].is_null().to_list() == [lead == 0]
    assert next_length(summary) is None
    assert "about" not in " ".join(more_hands_lines(summary, summary.info))


def test_a_verdict_that_is_given_is_not_open():
    assert duel(np.tile([400, -100], 50)).open_verdicts.is_empty()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"bots": ["tight", "loose"]},
        {"bots": ["tight", "loose", "folder"]},
        {"bots": CLOSE, "format": "gauntlet", "field": ["loose"], "baseline": None},
        {"bots": CLOSE, "format": "gauntlet", "field": ["loose"], "baseline": "a"},
    ],
    ids=str,
)
def test_the_length_for_a_precision_is_about_where_the_run_stops(keys):
    keys |= {"stop.precision": 7, "max_block": 2}
    foretold = next_length(summary_for(hands=60_000, **keys))
    job = job_for(hands=10**7, **keys)
    rows, _ = next(rows_of(job, [1]))
    assert foretold == pytest.approx(np.bincount(rows["matchup"], rows["hands"]).max(), rel=0.25)


@pytest.mark.parametrize("command", ["run", "league"])
def test_the_command_that_is_given_plays_the_hands(cli, command):
    words = ["run", "out=first"] if command == "run" else ["league", "first"]
    keys = "bots=[tight,equity]", "hands=1000", "seed=1", "luck=true", "cluster=inline"
    status, out, _ = cli(*words, *keys)
    assert status == 0
    assert "With luck=true, a hand was worth" in out
    more = int(re.search(r"needs about ([\d,]+) more hands", out)[1].replace(",", ""))
    status, out, _ = cli(*shlex.split(re.search("To play more: tournament (.*)", out)[1]))
    assert status == 0
    assert tournament.load("first").manifest["hands_played"] == pytest.approx(1000 + more, rel=0.05)
    assert "To play more" not in out


def test_a_run_of_format_3_opens_with_no_worth(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored_runs/format_3_ring", tmp_path / "old")
    run = tournament.load(folder)
    assert sorted(run.worth["bot"]) == sorted(run.standings["bot"])
    assert run.worth["for_rate"].is_null().all()
    status, out, _ = cli("report", folder)
    assert (status, "was worth" in out) == (0, False)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("keys", "starts"),
    [
        (["hands=1000", "luck=fitted"], ["With luck=fitted, a hand was worth"]),
        (["hands=100", "luck=fitted"], ["luck=fitted came to the same as luck=true"]),
        (["hands=1000", "luck=true"], ["With luck=true, a hand was worth", "If the gap is"]),
        (
            ["hands=600", "luck=fitted", "format=ring"],
            ["luck=fitted fell back on luck=true, since stacks carry over"],
        ),
        (
            ["luck=fitted", "format=sit_and_go", "format.events=2"],
            ["luck=fitted took no luck out, since an event pays"],
        ),
    ],
)
def test_the_terminal_and_both_reports_say_the_same(cli, tmp_path, keys, starts):
    out = cli("run", "out=first", "bots=[tight,equity]", "seed=1", "cluster=inline", *keys)[1]
    lines = [re.search(f"^{start}.*", out, re.M)[0] for start in starts]
    assert cli("report", "first")[0] == cli("report", "first", "--public", "public.html")[0] == 0
    for page in ("first/report.html", "public.html"):
        assert all(line in (tmp_path / page).read_text() for line in lines)


def test_the_share_of_hands_that_fell_back_leaves_out_those_never_scored():
    luck, trial = np.full(10, 7), np.array([7, 7, *[9] * 8])
    fitted = np.array([7, 7, 9, 9, 7, 7, 9, 9, 9, 9])
    facts = {"luck": True, "estimator": "fitted"}
    summary = duel(np.arange(10), facts, luck=luck, trial=trial, fitted=fitted)
    assert summary.worth["fell_back"].to_list() == [0.25, 0.25]
    assert "fell back on luck=true for 25% of the hands" in luck_lines(summary, summary.info)[-1]


@pytest.mark.parametrize(
    ("facts", "seconds", "is_said"),
    [
        ({}, 10, True),
        ({}, 1, False),
        ({"estimator": "fitted"}, 10, False),
        ({"not_fitted": "stacks carry over"}, 10, False),
    ],
)
def test_fitting_is_suggested_only_where_it_would_save_time(facts, seconds, is_said):
    """Half the hands, at 1.2 ms each and not 1 ms, take 60% of the time."""
    summary = replace(duel(np.tile([400, -100], 50)), times={"a": BotTime(20_000, seconds)})
    lines = saving_lines(summary, replace(summary.info, hands_played=10_000, **facts))
    said = "An estimate: luck=fitted would have been as sure after 5,000 hands, and saved 40%"
    assert [line.startswith(said) for line in lines] == ([True] if is_said else [])
