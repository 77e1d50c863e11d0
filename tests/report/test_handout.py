"""No two lines of a handout can be joined into a card that a rival kept hidden."""

import json
import os
from collections import Counter, defaultdict

import polars as pl
import pytest
from support import write, write_bot

from tournament.store.hand_writer import HandWriter
from tournament.store.hands import hand_files

FIELD = ["random", "caller", "tight", "loose"]
FORMATS = {
    "heads_up": {"bots": FIELD, "seats": 2},
    "not_duplicate": {"bots": FIELD, "seats": 2, "duplicate": False},
    "repeated_bots": {"bots": FIELD[:2], "seats": 5},
    "sampled": {"bots": [*FIELD, "folder", "raiser"], "seats": 3, "format.max_matchups": 4},
    "gauntlet": {"format": "gauntlet", "bots": FIELD[:2], "field": FIELD[2:], "seats": 2},
    "race": {"format": "race", "bots": FIELD[:2], "field": FIELD[2:], "match_length": 1},
    "mix": {"variant": "horse", "bots": FIELD, "seats": 3},
    "ring": {"format": "ring", "bots": FIELD, "seats": 3, "format.sit_out": 0.1},
    "sit_and_go": {"format": "sit_and_go", "bots": FIELD[:3], "format.events": 6},
    "multi_table": {"format": "multi_table", "bots": FIELD[:3], "format.events": 3}
    | {"format.entrants": 20},
}


def handed(out, bot):
    return [json.loads(line) for line in (out / bot / "hands.jsonl").read_text().splitlines()]


def check_each_deal_once(run, out):
    hands = {hand["hand"]: hand for hand in run.hands.collect().iter_rows(named=True)}
    for bot in run.manifest["bots"]:
        lines = handed(out, bot)
        played = {hand["deal"] for hand in hands.values() if bot in hand["bots"]}
        assert played
        assert sorted(hands[line["hand"]]["deal"] for line in lines) == sorted(played)
        assert {hands[line["hand"]]["bots"][line["seat"]] for line in lines} == {bot}


@pytest.mark.parametrize("keys", FORMATS.values(), ids=FORMATS)
@pytest.mark.mostly_slow(2)
def test_a_bot_gets_each_deal_that_it_played_once(play, cli, tmp_path, keys):
    run = play(keys, record="all")
    assert cli("handout", run.path, "out")[0] == 0
    check_each_deal_once(run, tmp_path / "out")


def test_a_deal_is_given_once_though_its_hands_lie_in_several_files(
    play, cli, tmp_path, monkeypatch
):
    def add_in_pieces(writer, hands):
        for piece in hands.iter_slices(100):
            add(writer, piece)
            writer.flush()

    add = HandWriter.add
    monkeypatch.setattr(HandWriter, "add", add_in_pieces)
    run = play(bots=FIELD, seats=2, record="all")
    assert len(hand_files(run.path)) >= 12
    assert cli("handout", run.path, "out")[0] == 0
    check_each_deal_once(run, tmp_path / "out")


@pytest.mark.parametrize("duplicate", [True, False])
def test_the_cards_of_a_rival_who_never_shows_are_nowhere(play, cli, tmp_path, duplicate):
    """In another seating ann holds the folder's cards, and in another matchup the caller does."""
    keys = {"variant": "omaha", "seats": 2, "duplicate": duplicate, "record": "all", "hands": 60}
    run = play(bots={"ann": "raiser", "folder": "folder", "caller": "caller"}, **keys)
    cli("handout", run.path, "out")
    holes = dict(run.hands.collect()["hand", "hole"].iter_rows())
    lines = handed(tmp_path / "out", "ann")
    known = {"".join(event["cards"]) for line in lines for event in line["history"]}
    hidden = {holes[h["hand"]][1 - h["seat"]] for h in lines if "folder" in h["bots"]}
    assert hidden
    assert not hidden & known


def test_a_bot_gets_whole_seatings_against_every_rival(play, cli, tmp_path):
    run = play(format="ring", bots=FIELD, seats=2, match_length=4, hands=800, record="all")
    cli("handout", run.path, "out", "tight")
    tables = defaultdict(set)
    for line in handed(tmp_path / "out", "tight"):
        tables[line["hand"] // 6 // 8].add(tuple(line["bots"]))  # 6 matchups, 8 hands a match.
    assert [len(seatings) for seatings in tables.values()] == [1] * 100
    assert len(Counter(seating for (seating,) in tables.values())) == 3 * 2


def test_a_fault_has_its_place_only_if_the_bot_got_that_hand(play, cli, tmp_path):
    act = "if obs.round == 3 and obs.board[0][0] in 'AKQ': raise ValueError(obs.hole)"
    bot = write_bot(tmp_path / "ann.py", f"{act}\nreturn Action.call()")
    run = play({"disqualify.share": 1}, bots=[bot, "caller"], hands=60, record="all")
    cli("handout", run.path, "out")
    incidents = pl.read_csv(tmp_path / "out/ann/incidents.csv")
    given = {line["hand"] for line in handed(tmp_path / "out", "ann")}
    assert len(incidents) == len(run.incidents) > 0
    assert set(incidents["hand"]) == {None, *given & set(run.incidents["hand"])}
    assert incidents["seat"].null_count() == len(incidents) // 2


@pytest.mark.filterwarnings("ignore:.* is skipped")
def test_an_entry_that_did_not_load_gets_its_own_reason(play, cli, tmp_path):
    write_bot(tmp_path / "class/ann/bot.py")
    write(tmp_path / "class/bob/bot.py", "import no_such_library")
    write(tmp_path / "class/cy/bot.py", "def broken(:")
    run = play(bots=[f"{tmp_path}/class/*", "caller"], on_bad_entry="skip", hands=4)
    assert cli("handout", run.path, "out")[0] == cli("handout", run.path, "one", "cy")[0] == 0
    assert (sorted(os.listdir("out")), os.listdir("one")) == (
        ["ann", "bob", "caller", "cy"],
        ["cy"],
    )
    assert os.listdir("out/bob") == ["skipped.txt"]
    bob, cy = ((tmp_path / name / "skipped.txt").read_text() for name in ("out/bob", "one/cy"))
    assert ("no_such_library" in bob, "no_such_library" in cy) == (True, False)
    assert "SyntaxError" in cy


def test_a_run_with_no_recorded_hands_gives_empty_files(play, cli, tmp_path):
    assert cli("handout", play(bots=FIELD[:2], record="none").path, "out")[0] == 0
    assert handed(tmp_path / "out", "caller") == []
