"""What the top of a report says, and the facts and commands around it."""

import html
import json
import re
import shlex
import shutil
from datetime import UTC, datetime

import pytest
from support import write_bot

import tournament

TIGHTS = {"t": {"builtin": "tight", "grid": {"play": [0.2, 0.3]}}}
TWINS = {"bots": {"a": "loose", "b": "loose"}, "duplicate": False}


def text_of(page, pattern):
    return html.unescape(re.sub("<.*?>", "", re.search(pattern, page, re.DOTALL)[1])).strip()


def answer_of(page):
    headline, *lines = text_of(page, r'id="answer">(.*?)</section>').splitlines()
    return headline, "".join(lines)


def ends(row):
    return f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}"


@pytest.fixture
def report(play, cli):
    def report(**keys):
        run = play(**keys)
        assert cli("report", run.path)[0] == 0
        return run, (run.path / "report.html").read_text()

    return report


# Anyone beats a bot that moves at random or always calls, and twins are level.
CASES = {
    "two": ({"bots": ["random", "tight"]}, "tight beats random"),
    "three": ({"bots": ["caller", "tight", "random"], "seats": 3}, "tight wins"),
    "twins": (TWINS, "No clear winner: . is ahead, but .*"),
    "margin": (TWINS | {"stop": {"decided": True, "margin": 200}}, ". and . are equivalent"),
    "short": ({"bots": ["random", "tight"], "hands": 2}, "No clear winner: .*"),
    "alone": ({"bots": ["tight"]}, "tight played only itself"),
    "ring": ({"bots": ["random", "tight"], "format": "ring"}, "tight beats random"),
    "one_candidate": (
        {"format": "gauntlet", "bots": ["tight"], "field": ["caller"]},
        "tight beats the field",
    ),
    "worse": (
        {"format": "gauntlet", "bots": ["tight", "random"], "field": ["loose"]},
        "random is worse than the baseline, tight",
    ),
    "all_worse": (
        {"format": "gauntlet", "bots": ["tight", "random", "caller"], "field": ["loose"]},
        "Every other bot is worse than the baseline, tight",
    ),
    "better": (
        {"format": "gauntlet", "bots": {"random": "random"} | TIGHTS, "field": ["loose"]},
        r"2 bots are better than the baseline, random. First is t\(.*\)",
    ),
    "baseline_wins": (
        {"format": "race", "bots": ["tight", "random"], "field": ["loose"], "baseline": "tight"},
        "tight wins the race, and is the baseline",
    ),
}


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize(("keys", "expected"), CASES.values(), ids=CASES)
def test_the_headline_says_who_won(report, keys, expected):
    run, page = report(**{"hands": 20_000} | keys)
    headline, lines = answer_of(page)
    assert re.fullmatch(expected, headline)
    assert f"{run.standings['rate'][0]:+,.1f} bb/100" in lines


def test_a_lead_is_the_gap_between_the_first_two_rates(report):
    run, page = report(bots=["caller", "tight", "loose"], hands=6000)
    first, second, _ = run.standings.rows(named=True)
    found = re.search(r"lead of (\w+) over (\w+), the second, is ([\d.]+) ", answer_of(page)[1])
    assert found.groups()[:2] == (first["bot"], second["bot"])
    assert float(found[3]) == pytest.approx(first["rate"] - second["rate"], abs=0.06)
    assert ends(first) in answer_of(page)[1]


def test_a_race_gives_its_winner_its_reason_and_a_difference_as_one(report, cli, tmp_path):
    bots = {"random": "random"} | TIGHTS
    run, page = report(format="race", bots=bots, field=["loose"], baseline="random", hands=20_000)
    winner = run.manifest["winner"]
    headline, lines = answer_of(page)
    assert headline == f"{winner} wins the race, and is better than the baseline, random"
    row = run.comparisons.filter(bot=winner).row(0, named=True)
    assert f"{row['difference']:+,.1f} bb/100 (95% interval {ends(row)}). That is a diff" in lines
    assert "the last left of 3 candidates" in lines
    assert "The baseline, random, is ranked 3 of 3." in lines
    assert ('data-mark="baseline">random<' in page, "difference, bb/100" in page) == (True, True)
    assert cli("report", run.path, "--public", "public.html")[0] == 0
    public = (tmp_path / "public.html").read_text()
    assert answer_of(public) == (headline.replace(winner, "t #1"), lines.replace(winner, "t #1"))
    assert run.path.name not in public


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_disqualified_bot_is_named_and_beaten_by_nobody(report, tmp_path):
    _, page = report(bots=["tight", write_bot(tmp_path / "bad.py", "raise KeyError")], hands=2000)
    headline, lines = answer_of(page)
    assert (headline, "Disqualified: bad." in lines) == ("tight is the only bot with a rate", True)


def test_events_are_counted_and_the_run_is_named_and_dated(report):
    before = datetime.now(UTC).replace(microsecond=0)
    format = {"name": "sit_and_go", "events": 12, "payouts": [65, 35]}
    run, page = report(format=format, seats=6, bots=["tight", "caller"])
    started = datetime.fromisoformat(run.manifest["started"])
    assert before <= started <= datetime.now(UTC)
    facts = text_of(page, r'id="facts".*?>(.*?)</p>')
    assert f"{run.places['event'].n_unique()} events of 6 entrants, 2 places paid" in facts
    assert facts.endswith(f"Started on {started:%Y-%m-%d at %H:%M} UTC.")
    assert text_of(page, "<title>(.*?)</title>").startswith(f"{run.path.name}: no-limit holdem")
    assert {"ROI %", "in the money"} <= set(re.findall("<dt>(.*?)</dt>", page))


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("keys", "has_map"),
    [
        ({"bots": ["tight", "loose", "caller"], "seats": 3}, False),
        ({"bots": ["tight", "loose"]}, False),
        ({"bots": ["tight", "loose", "caller"]}, True),
        ({"format": "gauntlet", "bots": TIGHTS, "field": ["loose"]}, False),
        ({"format": "gauntlet", "bots": TIGHTS, "field": ["loose", "caller"], "seats": 3}, False),
        ({"format": "gauntlet", "bots": TIGHTS, "field": ["loose", "caller"]}, True),
    ],
)
def test_one_line_up_has_no_heat_map(report, keys, has_map):
    assert ('id="heat-map"' in report(**keys)[1]) == has_map


def test_past_the_limit_a_bot_keeps_its_worst_and_best_opponents(report, monkeypatch):
    monkeypatch.setattr("tournament.report.chart_data.LISTED_MATCHUPS", 8)
    run, page = report(bots=["tight", "loose", "caller", "random"])
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["opponents"]
    for bot, own in zip(run.standings["bot"], data["lists"], strict=True):
        worst, _, best = run.matchups.filter(bot=bot).sort("rate")["opponent"]
        listed = [data["names"][int(each.split()[0])] for each in own["text"].split(";")]
        assert (listed, own["of"]) == ([worst, best], 3)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("start", [["run", "out=first"], ["league", "first"]])
def test_the_pages_commands_work_in_its_folder_after_a_move(cli, tmp_path, monkeypatch, start):
    write_bot(tmp_path / "mine.py", "return Action.call()")
    assert cli(*start, "bots=[mine.py,tight]", "hands=64", "cluster=inline")[0] == 0
    (tmp_path / "mine.py").unlink()
    monkeypatch.chdir(shutil.move(tmp_path / "first", tmp_path / "it's moved"))
    page = (tmp_path / "it's moved/report.html").read_text()
    commands = re.findall(r"<(?:pre|code)[^>]*>tournament ([^<]*)<", page)
    for command in commands:
        status, _, said = cli(*shlex.split(html.unescape(command)))
        assert status == 0, said
    (again,) = (tmp_path / "it's moved/runs").iterdir()
    chips = [dict(tournament.load(run).standings["bot", "chips"].rows()) for run in (again, ".")]
    assert chips[0] == chips[1]
    assert cli("verify", ".")[0] == 0
