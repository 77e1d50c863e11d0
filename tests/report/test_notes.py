"""A note stays with its decision, is shown as text, and reaches no opponent."""

import json
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from support import GAMES, ROOT, write, write_bot

from tournament import load
from tournament.execute.shown_hands import biggest_pots
from tournament.report.replayer import replays
from tournament.store.migrate import read_structure

EVERY_CHOICE = """
def _decide(self, obs):
    return super()._decide(obs).with_note(f"{obs.seat} {obs.decision}")
"""
EVENTS = {
    "bet": {"check", "call"},
    "bring_in": {"bring_in"},
    "open": {"decline"},
    "draw": {"discard"},
    "discard": {"discard"},
    "pass": {"pass"},
    "swap": {"decline"},
    "arrange": {"show"},
}
HOSTILE = "\x1b[2Jsecret </script><b>\nrival wins 9\r\x9b"


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", sorted(GAMES, key=lambda game: game != "chinese"))
def test_each_note_is_with_the_event_of_its_own_decision(play, tmp_path, game):
    act = "return Action.call(note=f'{obs.seat} {obs.decision}')"
    bot = write_bot(tmp_path / "mine/b.py", act, members=EVERY_CHOICE)
    run = play(bots=[bot, bot], variant=game, seats=3, hands=12)
    hands = run.hands.collect()
    assert hands["notes"].list.len().sum() == run.manifest["decisions"]
    for hand in hands.iter_rows(named=True):
        assert len({note["event"] for note in hand["notes"]}) == len(hand["notes"])
        for note in hand["notes"]:
            event, (seat, decision) = hand["events"][note["event"]], note["text"].split()
            assert event["seat"] == note["seat"] == int(seat)
            assert event["kind"] in EVENTS[decision]


def test_a_note_is_shown_as_text_and_given_to_no_rival(cli, play, tmp_path):
    noting = write_bot(tmp_path / "a/noting.py", f"return Action.call(note={HOSTILE!r})")
    members = "def hand_ended(self, result):\n    print(result.history)"
    rival = write_bot(
        tmp_path / "b/rival.py", "print(obs.history)\nreturn Action.call()", "", members
    )
    run = play(bots=[noting, rival], hands=4, record="moves")
    assert (
        "\n    | \\x1b[2Jsecret </script><b>\n    | rival wins 9\n    | \\x9b\n"
        in (cli("show", run.path, 0)[1])
    )
    frames = replays(read_structure(run.path), biggest_pots(run.path))[0]["frames"]
    assert [frame["note"] for frame in frames if "note" in frame] == [HOSTILE] * 4
    assert cli("report", run.path)[0] == cli("handout", run.path, "given", "rival")[0] == 0
    page = (run.path / "report.html").read_text()
    assert ("secret" in page, "</script><b>" in page) == (True, False)
    given = "".join(path.read_text() for path in Path("given/rival").iterdir())
    assert ("check" in given, "secret" in given) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("record", ["all", "moves"])
def test_notes_that_differ_each_time_change_no_digest_and_fail_no_check(
    cli, play, tmp_path, record
):
    noting = write_bot(tmp_path / "a/b.py", "return Action.call(note=time.time())", "import time")
    run = play(bots=[noting, "tight"], hands=20, record=record)
    assert run.digest == play(bots=[write_bot(tmp_path / "b/b.py"), "tight"], hands=20).digest
    assert cli("verify", run.path)[0] == 0


@pytest.mark.slow
def test_a_note_comes_from_an_isolated_bot_and_from_a_program(play, tmp_path):
    longest = "\U0001f0a1" * 4000
    isolated = write_bot(tmp_path / "a/b.py", "return Action.call(note='\\U0001f0a1' * 4000)")
    answer = {"ready": True, "action": "default", "note": {"odds": 0.5}}
    source = f"import sys\nfor line in sys.stdin:\n    print({json.dumps(answer)!r}, flush=True)"
    folder = write(tmp_path / "p/p.py", source).parent
    program = {"command": [sys.executable, "p.py"], "protocol": "json", "folder": str(folder)}
    run = play(bots={"a": isolated, "p": program}, isolate=True, hands=2)
    texts = run.hands.explode("notes").select(pl.col("notes").struct["text"]).collect()["text"]
    assert set(texts) == {longest, '{"odds": 0.5}'}


def test_the_hands_of_format_3_have_no_notes(tmp_path):
    hands = load(shutil.copytree(ROOT / "tests/stored_runs/format_3_ring", tmp_path / "old")).hands
    assert hands.select(pl.col("notes").is_null().all()).collect().item()
