from collections import Counter

import polars as pl
import pytest
from support import BETTING_GAMES, LIMITS, by_bot, write_bot

STRONG = ["tight", "loose", "equity"]
WEAK = ["caller", "raiser", "random"]

WATCHER = """
    def hand_ended(self, result):
        if result.seat != result.button:
            first = result.history[2]
            cards = result.shown.get(first.seat, "??")
            print(*cards, first.kind, first.amount)
"""


def openings(play, tmp_path, bot, **keys):
    """The cards, kind and amount of a bot's first action on the button, against a caller."""
    watcher = write_bot(tmp_path / "watcher.py", members=WATCHER)
    run = play(bots=[bot, watcher], hands=12_000, show_all=True, max_log="1MB", **keys)
    return [line.split() for line in (run.path / "logs/watcher.log").read_text().splitlines()]


def assert_strong_beat(weak, run):
    duels = run.matchups.filter(pl.col("bot").is_in(STRONG), pl.col("opponent").is_in(weak))
    assert len(duels) == len(STRONG) * len(weak)
    assert duels.filter(pl.col("ci_low") <= 0).rows() == []


@pytest.mark.parametrize("game", BETTING_GAMES)
@pytest.mark.mostly_slow(2)
def test_each_strong_bot_clearly_beats_each_weak_one(play, game):
    hands = 6000 if game in ("rollover", "short_deck") else 1500
    assert_strong_beat(WEAK, play(variant=game, bots=STRONG + WEAK, hands=hands, record="none"))


@pytest.mark.slow
@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("game", BETTING_GAMES)
def test_they_do_so_under_every_limit(play, game, limit):
    assert_strong_beat(WEAK, play(variant=game, limit=limit, bots=STRONG + WEAK, hands=10_000))


def test_the_strong_bots_beat_random_at_chinese(play):
    assert_strong_beat(
        ["random"], play(variant="chinese", bots=[*STRONG, "random"], seats=2, match_length=8)
    )


@pytest.mark.parametrize("limit", ["fixed", "no_limit"])
def test_the_strong_bots_win_six_handed(play, limit):
    lows = by_bot(play(bots=STRONG + WEAK, seats=6, limit=limit, hands=30_000), "ci_low")
    assert min(lows[name] for name in STRONG) > 0


def test_folder_loses_exactly_its_blinds_to_raiser(play):
    row = play(bots=["folder", "raiser"], hands=1000).standings.row(1, named=True)
    assert (row["bot"], row["chips"]) == ("folder", -1500)
    assert row["ci_low"] < row["rate"] == -75 < row["ci_high"] < 0


@pytest.mark.parametrize("seats", [2, 3, 6])
@pytest.mark.parametrize("bot", ["folder", *WEAK, *STRONG])
def test_in_duplicate_a_bot_wins_exactly_nothing_from_itself(play, bot, seats):
    stacks = [40 + 30 * seat for seat in range(seats)]
    run = play(bots=[bot] * seats, stack=stacks, hands=500)
    assert run.standings["chips"].to_list() == [0] * seats


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ({}, ["fold 0", "call 1", "raise 6", "raise 200"]),
        ({"limit": "pot"}, ["fold 0", "call 1", "raise 6"]),
        ({"limit": "fixed"}, ["fold 0", "call 1", "raise 4"]),
        ({"stack": 5}, ["fold 0", "call 1", "raise 5"]),
    ],
)
@pytest.mark.mostly_slow(1)
def test_random_is_uniform_over_its_distinct_actions(play, tmp_path, keys, options):
    counts = Counter(" ".join(line[2:]) for line in openings(play, tmp_path, "random", **keys))
    assert sorted(counts) == sorted(options)
    assert list(counts.values()) == pytest.approx([6000 / len(options)] * len(options), rel=0.08)


def test_tight_plays_fewer_hands_than_loose_and_both_know_good_from_bad(play, tmp_path):
    folds = {}
    for bot in ("tight", "loose"):
        lines = openings(play, tmp_path, bot)
        folds[bot] = sum(kind == "fold" for _, _, kind, _ in lines) / len(lines)
        assert {kind for a, b, kind, _ in lines if a[0] == b[0] == "A"} == {"raise"}
        assert not [1 for a, b, *_ in lines if {a[0], b[0]} == {"3", "2"} and a[1] != b[1]]
    assert 0.1 < folds["loose"] < 0.3 < folds["tight"] < 0.6


@pytest.mark.parametrize(
    ("bot", "setting", "value"),
    [
        *[("tight", name, 0.4) for name in ("play", "aggression", "value", "caution", "bluff")],
        ("loose", "bet_size", 1.5),
        ("equity", "samples", 20),
    ],
)
def test_each_setting_changes_the_play(play, bot, setting, value):
    changed = play(bots={bot: {setting: value}, "random": None}, hands=2000)
    assert changed.digest != play(bots=[bot, "random"], hands=2000).digest
