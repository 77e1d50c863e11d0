"""`compare`, the table of a multirun, CSV, and what report.html holds."""

import csv
import json
import re

import polars as pl
import pytest
from support import GAMES, by_bot, write_bot

from tournament import load

RUN = ["run", "cluster=inline", "seed=1", "hands=6400", "bots=[tight,loose]"]


def numbers_after(label, text):
    line = next(line for line in text.splitlines() if line.startswith(label + " "))
    return [float(n.replace(",", "")) for n in re.findall(r"[+-]?\d[\d,.]*", line[len(label) :])]


def test_compare_pairs_runs_that_share_deals_as_a_gauntlet_would(cli):
    cli(*RUN, "out=a")
    cli(*RUN, "bots.tight.bluff=0.3", "hands=9000", "out=b")
    cli(
        *RUN,
        "format=gauntlet",
        "bots=[tight,tight]",
        "bots.tight_2.bluff=0.3",
        "field=[loose]",
        "out=g",
    )
    status, out, _ = cli("compare", "a", "b")
    assert status == 0
    assert re.findall(r"^(\S+) +[\d.]+ +[\d.]+$", out, re.M) == ["hands", "bots.tight.bluff"]
    expected = load("g").comparisons["difference", "ci_low", "ci_high", "hands"].row(0)
    assert numbers_after("tight", out)[2:] == pytest.approx(expected, abs=0.051)


def test_compare_adds_the_errors_of_runs_that_do_not(cli):
    cli(*RUN, "out=a")
    cli(*RUN, "seed=2", "out=b")
    out = cli("compare", "a", "b")[1]
    rows = [load(name).standings.filter(bot="tight").row(0, named=True) for name in "ab"]
    half = sum((row["ci_high"] - row["rate"]) ** 2 for row in rows) ** 0.5
    gap = rows[1]["rate"] - rows[0]["rate"]
    assert numbers_after("tight", out)[2:] == pytest.approx(
        [gap, gap - half, gap + half], abs=0.051
    )
    assert "not paired" in out


@pytest.mark.slow
def test_compare_sees_changed_code_and_a_bot_in_anothers_place(cli, tmp_path):
    for name, act in ("a", "return Action.call()"), ("b", "return Action.fold()"):
        cli(*RUN, f"bots=[tight,{write_bot(tmp_path / 'mine.py', act)}]", f"out={name}")
    cli(*RUN, "bots=[tight,caller]", "luck=true", "match_length=80", "out=c")
    assert re.search(r"bots.mine.files: mine.py +sha256 \w+ +sha256", cli("compare", "a", "b")[1])
    out = cli("compare", "a", "c")[1]
    assert re.search(r"mine -> caller .* \+0.0 +too few hands +undecided +6,400", out)
    assert cli("compare", "a", "nowhere")[0] == 2


def test_a_multirun_ends_with_one_table(cli, tmp_path):
    out = cli(*RUN, "-m", "limit=pot,fixed", "hands=640,1280", "out=m")[1]
    assert (cli("export", "m", "m.csv")[0], "m/0" in cli("report", "m")[2]) == (0, True)
    table = pl.read_parquet(tmp_path / "m/runs.parquet")
    assert len(out.split("All runs")[1].splitlines()) == 2 + len(table) == 10
    last = table.filter(pl.col("hands=") == "1280", limit="fixed")
    assert dict(last["bot", "rate"].rows()) == by_bot(load("m/3"), "rate")


def test_names_stay_text_in_csv(cli, play, tmp_path):
    risky = ["=1+1", "+x", "-x", "@x", "007", "1e5", "TRUE", "mar1", " x"]
    safe = ['a,"b"', "é", "marty"]
    run = play(bots=dict.fromkeys(risky + safe, "random"), hands=2, duplicate=False)
    for table in ("standings", "matchups"):
        assert cli("export", run.path, f"{table}.csv", "--table", table)[0] == 0
        with open(f"{table}.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert {row["bot"] for row in rows} == {*safe, *("'" + name for name in risky)}
        assert [int(row["chips"]) for row in rows] == getattr(run, table)["chips"].to_list()
        assert {row["ci_low"] for row in rows} == {""}
    assert cli("export", run.path, "standings.csv")[0] == 2
    assert "Did you mean 'play'" in cli("export", run.path, "x.csv", "--table", "pley")[2]


def test_the_report_ends_its_timeline_on_the_winnings_and_escapes_names(cli, play):
    run = play(bots={"</script>": "tight", "b": "loose"}, hands=100_000)
    text = (run.path / "report.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])
    for line in data["timeline"]:
        row = run.standings.filter(bot=line["bot"]).row(0, named=True)
        assert (line["hands"][-1], line["won"][-1]) == (100_000, row["chips"] / 2)
        assert line["band"][-1] == pytest.approx((row["ci_high"] - row["rate"]) * 1000, rel=0.01)
        assert line["band"][0] is None
        assert 100 <= len(line["hands"]) <= 202
    assert text.count("</script>") == 3
    (run.path / "report.html").unlink()
    assert cli("report", run.path)[0] == 0
    assert (run.path / "report.html").read_text() == text


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.mostly_slow(7)
def test_the_replayers_frames_end_on_the_payouts(play, game):
    run = play(variant=game, seats=3, bots=["random", "caller"], hands=30)
    text = (run.path / "report.html").read_text()
    hands = json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])["hands"]
    assert len(hands) == 40
    for hand in hands:
        stacks = {
            seat: state[0] for frame in hand["frames"] for seat, state in frame["changes"].items()
        }
        start = 0 if game == "chinese" else 200
        assert [stacks[str(seat)] - start for seat in range(3)] == hand["payouts"]
