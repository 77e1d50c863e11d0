"""The biggest pots are the whole run's. A run with `record=all` says what they should be."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import GAMES, ROOT, edit, write_bot

import tournament
from tournament.execute.shown_hands import biggest_pots, hands_numbered
from tournament.store.ledger import read_ledger, segments

ACT = """
    legal = obs.legal
    if legal.can_raise and self.rng.random() < 0.2:
        return Action.raise_to(legal.min_raise_to, note="up")
    return Action.call()
"""
RUNS = {
    "round robin": {"hands": 1000},
    "long matches": {"hands": 1000, "match_length": 250},
    "own deals": {"hands": 300, "duplicate": False, "share_deals": False},
    "three seats": {"hands": 300, "seats": 3, "limit": "fixed"},
    "gauntlet": {"format": "gauntlet", "field": ["raiser", "caller"], "hands": 300},
    "ring": {"format": "ring", "seats": 4, "hands": 1600, "match_length": 50},
    "events": {"format": {"name": "multi_table", "events": 6, "entrants": 12}, "stack": 60},
    "mix": {"variant": "horse", "hands": 600},
    "fitted": {"luck": "fitted", "hands": 1000},
}


def sizes(hands):
    return [hand["pot"] or max(hand["payouts"]) for hand in hands.iter_rows(named=True)]


def assert_are_the_biggest(folder, whole):
    pots, every = biggest_pots(folder), whole.hands.collect()
    assert pots.are_the_runs
    assert sizes(pots.hands) == sorted(sizes(every), reverse=True)[:40]
    assert_frame_equal(pots.hands.sort("hand"), every.join(pots.hands, "hand", "semi").sort("hand"))
    return pots.hands


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("has_own_bot", [True, False])
@pytest.mark.parametrize("name", RUNS)
def test_they_are_the_biggest_whatever_is_recorded(play, tmp_path, name, has_own_bot):
    bots = [write_bot(tmp_path / "mine.py", ACT) if has_own_bot else "tight", "loose", "random"]
    whole = play(bots=bots, record="all", **RUNS[name])
    expected = assert_are_the_biggest(whole.path, whole)
    for record in ("none", "moves"):
        run = play(bots=bots, record=record, **RUNS[name])
        shutil.rmtree(run.path / "bots", ignore_errors=True)
        assert_frame_equal(biggest_pots(run.path).hands, expected)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", [*reversed(GAMES)])
def test_each_row_knows_its_two_biggest_pots(play, game):
    keys = {"variant": game, "seats": 3, "bots": ["random", "loose", "caller"], "match_length": 5}
    run = play(keys, record="all", hands=150)
    every = run.hands.collect()
    for row in next(read_ledger(run.path)).rows:
        own = every.filter(block=row["block"])
        assert [row["top_pot"], row["next_pot"]] == sorted(sizes(own), reverse=True)[:2]
        assert sizes(own.filter(hand=row["top_hand"])) == [row["top_pot"]]
    assert_are_the_biggest(play(keys, record="none", hands=150).path, run)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("loss", [None, 0, -1])
def test_they_are_the_same_after_a_resume(play, cli, tmp_path, loss):
    bots = [write_bot(tmp_path / "mine.py", ACT), "random"]
    run = play(bots=bots, hands=301)
    assert cli("resume", run.path, "hands=900")[0] == 0
    if loss is not None:
        list(segments(run.path).values())[loss].unlink()
        assert cli("resume", run.path)[0] == 0
    whole = play(bots=bots, hands=900, record="all")
    assert_frame_equal(assert_are_the_biggest(run.path, whole), biggest_pots(whole.path).hands)


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"match_length": 500}])
def test_they_are_the_same_on_workers(play, tmp_path, keys):
    keys = keys | {"bots": [write_bot(tmp_path / "mine.py", ACT), "random"], "hands": 6000}
    run, whole = play("cluster.workers=2", cluster="local", **keys), play(record="all", **keys)
    assert_frame_equal(assert_are_the_biggest(run.path, whole), biggest_pots(whole.path).hands)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["batch", "waiting", "isolated"])
def test_they_are_kept_for_other_kinds_of_bot(play, tmp_path, way):
    file = write_bot(tmp_path / "mine.py")
    if way == "waiting":
        edit(file, "def act", "async def act")
    elif way == "batch":
        edit(file, "Bot\n", "BatchBot as Bot\n")
        edit(file, "Action.call()", "[self.CALL] * len(obs.hole)")
    keys = {"bots": [file, "random"], "isolate": way == "isolated"}
    run = play(keys, record="none")
    assert run.incidents.is_empty()
    assert_are_the_biggest(run.path, play(keys, record="all"))


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("luck", ["false", "fitted"])
def test_a_league_shows_those_of_the_bots_that_are_in_it(cli, tmp_path, luck):
    write_bot(tmp_path / "mine.py", ACT)
    keys = "hands=256", "seed=5", "cluster=inline", "report=false", f"luck={luck}"
    assert cli("league", "L", "bots=[mine.py,random,loose]", "record=none", *keys)[0] == 0
    assert cli("league", "L", "bots=[mine.py,tight,loose]")[0] == 0
    assert cli("league", "all", "bots=[mine.py,tight,loose]", "record=all", *keys)[0] == 0
    assert_are_the_biggest(Path("L"), tournament.load("all"))


def test_without_its_moves_a_run_does_not_claim_to_have_them(play, tmp_path):
    run = play(bots=[write_bot(tmp_path / "mine.py", ACT), "random"], hands=4000)
    (run.path / "shown.moves").write_bytes(b"damaged")
    pots = biggest_pots(run.path)
    assert not pots.are_the_runs
    assert sizes(pots.hands) == sorted(sizes(run.hands.collect()), reverse=True)[:40]


def test_verify_finds_damage_to_the_moves_and_resume_sets_them_aside(play, cli, tmp_path):
    run = play(bots=[write_bot(tmp_path / "mine.py", ACT), "random"], hands=100, luck=False)
    assert cli("verify", run.path, "cluster=inline")[0] == 0
    file = run.path / "shown.moves"
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    status, _, errors = cli("verify", run.path, "cluster=inline")
    assert (status, f"{file} is damaged" in errors) == (1, True)
    status, _, errors = cli("resume", run.path, "cluster=inline")
    assert (status, f"{file} is damaged" in errors) == (0, True)
    assert cli("verify", run.path, "cluster=inline")[0] == 0


def test_a_revised_bot_is_not_asked_to_play_again(play):
    run = play(bots=["tight", "random"], hands=20, record="none")
    edit(run.path / "config.yaml", "\n  tight: ", "\n  tight: 9")
    assert run.config["revisions"]["tight"] > 90
    pots = biggest_pots(run.path)
    assert (len(pots.hands), pots.are_the_runs) == (0, False)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("name", ["format_3_ring", "format_3_events"])
def test_format_3_has_only_its_recorded_hands(cli, tmp_path, name):
    folder = shutil.copytree(ROOT / "tests/stored_runs" / name, tmp_path / "old")
    assert cli("report", folder)[0] == 0
    assert ">The biggest of the pots that were kept</h2>" in (folder / "report.html").read_text()
    most = tournament.load(folder).hands.select(pl.col("pot").max()).collect().item()
    assert biggest_pots(folder).hands["pot"][0] == most


def test_any_hand_of_built_in_bots_can_be_had_by_number(play):
    keys = {"bots": ["tight", "loose", "random"], "seats": 2, "hands": 600}
    numbers = [0, 7, 1001, 1004, 1799]
    every = play(keys, record="all").hands.filter(pl.col("hand").is_in(numbers)).collect()
    found = hands_numbered(play(keys, record="none").path, [*numbers, 1800])
    assert found == {hand["hand"]: hand for hand in every.iter_rows(named=True)}
