"""Games played in turn, in every format."""

from itertools import pairwise

import polars as pl
import pytest
from simulation import hands_of, job_for
from support import BETTING_GAMES, by_bot, write

from tournament import InputError, load, start_hand

HORSE = ["holdem", "omaha_hilo", "razz", "stud7", "stud7_hilo"]
FORMATS = ["round_robin", "gauntlet", "race", "ring", "sit_and_go", "multi_table"]


def format_keys(name):
    if name in ("sit_and_go", "multi_table"):
        return {"format": {"name": name, "events": 6, "entrants": 4 if name == "sit_and_go" else 9}}
    return {"format": name, "hands": 880, "match_length": 10}


@pytest.mark.parametrize("name", ["round_robin", "ring", "sit_and_go"])
def test_the_game_changes_and_the_button_freezes_during_stud(name):
    keys = format_keys(name) | {"match_length": 30}
    hands = hands_of(variant="horse", game_hands=3, bots=["folder"], seats=4, **keys)
    hands = hands[:30] if name == "sit_and_go" else hands[:120:4]
    assert [hand["game"] for hand in hands] == [game for game in HORSE for _ in range(3)] * 2
    for hand, after in pairwise(hands):
        assert (after["button"] - hand["button"]) % 4 == (hand["game"] in HORSE[:2])


def test_the_button_carries_on_from_match_to_match():
    keys = {
        "variant": ["holdem", "razz", "baseball"],
        "game_hands": 2,
        "bots": ["folder"],
        "seats": 3,
    }
    short, long = (hands_of(match_length=n, hands=90, **keys) for n in (1, 30))
    assert [hand["button"] for hand in short] == [hand["button"] for hand in long]


def test_each_game_plays_in_a_mix_as_it_does_alone():
    """Nothing of one game is left on the table for the next."""
    keys = {
        "bots": ["random", "tight"],
        "seats": 2,
        "hands": 8 * len(BETTING_GAMES),
        "match_length": 999,
    }
    mixed = hands_of(variant=BETTING_GAMES, game_hands=1, **keys)
    compared = 0
    for game in BETTING_GAMES:
        for hand, alone in zip(mixed, hands_of(variant=game, **keys), strict=True):
            if hand["game"] == game and hand["button"] == alone["button"]:
                assert hand == alone | {"block": hand["block"]}
                compared += 1
    assert compared > 40


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.mostly_slow(2)
def test_results_by_game_are_those_of_the_hands(play, cli, name):
    keys = {"variant": "horse", "game_hands": 2, "seats": 4, "bots": ["caller", "raiser"]}
    run = play(record="all", **format_keys(name), **keys)
    hands = run.hands.collect().explode("bots", "payouts")
    if name == "race":  # The winner's rates leave out the hands that it was picked on.
        is_fresh = pl.col("block") >= run.manifest["confirmed_from"]
        hands = hands.filter(is_fresh | (pl.col("bots") != run.manifest["winner"]))
    big_blinds = [
        level[0][4].stakes.small_bet
        for level in job_for(**format_keys(name), **keys).structure.games
    ]
    bet = pl.lit(pl.Series(big_blinds)).gather(pl.col("level").fill_null(1) - 1)
    expected = (
        hands.with_columns(bets=pl.col("payouts") / bet)
        .group_by("bots", "game")
        .agg(pl.len(), pl.col("payouts").sum(), 100 * pl.col("bets").mean())
    )
    found = {
        (r["bot"], r["game"]): (r["hands"], r["chips"], r["rate"])
        for r in run.games.rows(named=True)
    }
    assert len(found) == 10
    for bot, game, *numbers in expected.filter(pl.col("bots").is_in(keys["bots"])).rows():
        assert found[bot, game] == pytest.approx(numbers, abs=0.01)
    assert dict(run.games.group_by("bot").agg(pl.col("chips").sum()).rows()) == by_bot(run, "chips")
    assert "in each game" in cli("report", run.path)[1]
    assert cli("run", run.path / "config.yaml", "out=again")[0] == cli("verify", run.path)[0] == 0
    assert load("again").digest == run.digest


def test_each_game_keeps_its_usual_limit_or_has_its_own():
    games = [
        "holdem",
        {"game": "holdem", "limit": "fixed"},
        "omaha",
        {"game": "razz", "ante": 3},
        "short_deck",
    ]
    structure = job_for(variant=games, blinds=[5, 10]).structure
    stakes = [game[2].stakes for game in structure.games[0]]
    assert structure.names == ("holdem", "holdem_2", "omaha", "razz", "short_deck")
    assert [each.limit for each in stakes] == ["no_limit", "fixed", "pot", "fixed", "no_limit"]
    assert [(each.blinds, each.ante) for each in stakes[2:]] == [((5, 10), 0), ((), 3), ((10,), 1)]
    assert (stakes[1].max_raises, structure.games[0][3][2].variant.bring_in_high) == (3, True)


def test_a_mix_from_the_command_line_a_sweep_and_a_file(cli, tmp_path):
    write(tmp_path / "games/three.yaml", "phases: [blinds, deal_down: 3, bet: small, showdown]")
    write(tmp_path / "games/mine.yaml", "games: [three.yaml, razz]")
    quick = ["bots=[caller,random]", "hands=40", "cluster=inline"]
    assert (
        cli("run", "-m", "variant=[Holdem, games/three.yaml],games/mine.yaml", "out=m", *quick)[0]
        == 0
    )
    assert [load(f"m/{n}").manifest["games"] for n in "01"] == [
        ["holdem", "three"],
        ["three", "razz"],
    ]


@pytest.mark.parametrize("name", ["round_robin", "ring", "multi_table"])
@pytest.mark.parametrize("variant", ["horse", ["holdem", "short_deck"]], ids=str)
@pytest.mark.mostly_slow(1)
def test_the_hands_export_and_replay(play, cli, name, variant):
    keys = {"format.sit_out": 0.1, "format.rake": 0.1} if name == "ring" else {}
    run = play(
        keys,
        **format_keys(name),
        variant=variant,
        seats=4,
        game_hands=2,
        bots=["caller", "random"],
        stack=90,
    )
    assert cli("export", run.path, "all.phhs")[0] == 0
    status, out, _ = cli("replay", "all.phhs")
    assert status == 0, out[-2000:]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": ["holdem", "chinese"]}, "cannot be played in a mix"),
        ({"variant": ["holdem", "horse"]}, "cannot hold another mix"),
        ({"variant": []}, "1 to 24"),
        ({"variant": ["holdem", "raz"]}, "Did you mean 'razz'"),
        ({"variant": "horse", "seats": 9}, "from 2 to 8 in razz"),
        ({"variant": ["holdem", {"game": "razz", "stack": 5}]}, "unknown game key 'stack'"),
        ({"game_hands": 5}, "needs a mix"),
    ],
)
def test_nonsense_is_refused(play, keys, message):
    with pytest.raises(InputError, match=message):
        play(**keys)


def test_a_single_hand_needs_one_game():
    with pytest.raises(InputError, match="horse is a mix of games"):
        start_hand("horse")
