"""What a hand was worth, and how many more an open verdict needs."""

import re
import shlex
import shutil

import numpy as np
import polars as pl
import pytest
from scipy import stats
from simulation import job_for, rows_of, summary_of
from support import ROOT

import tournament
from tournament.records.rows import Results, row_type
from tournament.records.run_info import Rulings, RunInfo
from tournament.report.hands_worth import more_hands_lines, next_length
from tournament.stats.faults import Faults
from tournament.stats.rankings import Ranking
from tournament.stats.tables.standings import summarize

CLOSE = {"a": "tight", "b": {"builtin": "tight", "value": 0.7}}


def summary_for(**keys):
    job = job_for(**keys)
    return summary_of(job, *next(rows_of(job, [1])))


def width(table, bot):
    row = table.row(by_predicate=pl.col("bot") == bot, named=True)
    return row["ci_high"] - row["ci_low"]


def duel(chips):
    """Blocks of 100 hands, in which the first bot won these chips."""
    rows = np.zeros(len(chips), row_type(2))
    rows["block"], rows["hands"], rows["bots"] = np.arange(len(chips)), 100, (0, 1)
    rows["chips"] = np.outer(chips, (1, -1))
    info = RunInfo(bots=["a", "b"], matchups=1, unit="big blinds", unit_chips=2)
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


@pytest.mark.mostly_slow(2)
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


def test_both_reports_say_it(cli, tmp_path):
    keys = "bots=[tight,equity]", "hands=1000", "seed=1", "luck=true", "cluster=inline"
    out = cli("run", "out=first", *keys)[1]
    lines = re.findall(r"^(?:With luck|If the gap).*", out, re.M)
    assert len(lines) == 2
    assert cli("report", "first")[0] == cli("report", "first", "--public", "public.html")[0] == 0
    for page in ("first/report.html", "public.html"):
        assert all(line in (tmp_path / page).read_text() for line in lines)
