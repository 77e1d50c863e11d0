"""The costliest spots that the terminal names, and what it says of partings."""

import re
from pathlib import Path

import pytest

from tournament.report import leaks
from tournament.report.leaks import spot_lines
from tournament.report.partings import parting_lines
from tournament.stats.costly_spots import costly_spots
from tournament.store.manifest import read_manifest
from tournament.store.results import derive_summary

PAIRS = """
from tournament import Action, Bot


class Pairs(Bot):
    "Raises with high cards, and on the river bets or calls only with a pair of its own."

    def __init__(self, leak: str = ""):
        self.leak = leak

    def act(self, obs):
        first, second = (card.rank for card in obs.hole)
        if obs.round == 0:
            if self.leak == "aces" and first == second == 14:
                return Action.fold()
            if obs.can_raise and obs.pot < 6 and first + second > 22:
                return Action.raise_to(6)
        if obs.round < 3:
            return Action.call()
        has_pair = first == second or any(card.rank in (first, second) for card in obs.board)
        if obs.to_call:
            return Action.call() if has_pair or self.leak == "river" else Action.fold()
        bet = min(obs.pot, obs.max_raise_to)
        return Action.raise_to(bet) if has_pair and obs.can_raise else Action.call()
"""


def summary_of(run):
    return derive_summary(run.path, read_manifest(run.path))


def spots_of(run):
    return costly_spots(summary_of(run))["bot", "by", "value"].rows()


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "pairs.py").write_text(PAIRS)
    sound = {"file": str(tmp_path / "pairs.py")}
    return lambda leak: {"sound": sound, "leaky": sound | {"leak": leak}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("leak", "hands", "spot"),
    [("aces", 100_000, ("starting_hand", "AA")), ("river", 20_000, ("last_bet", "up to pot"))],
)
def test_a_planted_leak_is_named_in_every_run(play, pair, leak, hands, spot):
    for seed in range(20):
        spots = spots_of(play(bots=pair(leak), hands=hands, luck=False, record="none", seed=seed))
        assert ("leaky", *spot) in spots
        assert {bot for bot, _, _ in spots} == {"leaky"}


def test_a_bot_that_calls_every_river_bet_is_told_where_it_loses(play, pair):
    run = play(bots=pair("river"), hands=20_000, luck=False)
    spots = spots_of(run)
    assert {bot for bot, _, _ in spots} == {"leaky"}
    assert ("leaky", "last_bet", "up to pot") in spots
    summary = summary_of(run)
    printed = "\n".join(spot_lines(summary, summary.info))
    assert re.search(r"leaky +facing a bet up to pot .* to \S+ +\S+$", printed, re.M)
    # Heads up, the other's rate at showdown is the bot's own, negated, so it is left out.
    row = run.leaks.filter(bot="leaky", value="showdown").row(0, named=True)
    ends = re.escape(f"{row['ci_low']:+,.1f} to {row['ci_high']:+,.1f}")
    assert re.search(f"leaky +at showdown .* {ends}$", printed, re.M)


@pytest.mark.slow
@pytest.mark.parametrize("opponent", ["caller", "raiser", "loose", "random", "folder"])
def test_what_every_bot_loses_is_not_named(play, opponent):
    run = play(bots=["tight", opponent], hands=400_000, leaks=True)
    spots = spots_of(run)
    assert spots
    for bot, by, value in spots:
        assert by != "position"  # Heads up, one bot's button is the other's big blind.
        assert value not in ("preflop", "flop", "turn", "river", "none", "under 4")
        assert (bot, value) not in [("tight", "72o"), ("tight", "32o")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bots", "keys"),
    [
        (["loose"] * 2, {"duplicate": False}),
        (["loose"] * 2, {"duplicate": False, "limit": "fixed"}),
        (["tight"] * 6, {"duplicate": False, "seats": 6}),
    ],
    ids=["no limit", "fixed limit", "six seats"],
)
def test_a_bot_against_copies_of_itself_is_seldom_told_of_a_leak(play, bots, keys):
    """In duplicate the copies' results mirror each other, which would leave no noise to mistake."""
    runs = (
        play(bots=bots, hands=300_000, leaks=True, record="none", seed=seed, **keys)
        for seed in range(100)
    )
    assert sum(bool(spots_of(run)) for run in runs) <= 5


def test_the_terminal_gives_a_planted_difference_and_hands_that_show_opens(play, pair, cli):
    field = {"other": pair("")["sound"]}
    run = play(format="gauntlet", bots=pair("river"), baseline="sound", field=field, hands=600)
    summary = summary_of(run)
    title, _, kind, *_ = parting_lines(summary, summary.info)
    assert title == "Where leaky parts ways with sound, and what that earns:"
    assert kind.startswith("calls a large river bet where the baseline folds ")
    for number, words in zip(kind.split()[-2:], ("leaky.* calls", "sound.* folds"), strict=True):
        status, out, _ = cli("show", run.path, number.rstrip(","))
        assert status == 0
        assert re.search(words, out.rpartition("Board:")[2])


def test_only_the_private_report_has_leaks_and_partings_and_of_a_few_bots(play, cli, monkeypatch):
    monkeypatch.setattr(leaks, "PAGE_BOTS", 2)
    run = play(format="gauntlet", bots=["tight", "loose", "random"], leaks=True)
    assert cli("report", run.path)[0] == cli("report", run.path, "--public", "open.html")[0] == 0
    private, public = (path.read_text() for path in (run.path / "report.html", Path("open.html")))
    for words in "starting_hand", "where the baseline":
        assert words in private
        assert words not in public
    assert private.count('"starting_hand": [') == 2
