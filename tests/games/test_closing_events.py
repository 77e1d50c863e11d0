"""Shows, mucks, wins and the rake carry the round in which the hand ended."""

import json
import shutil

import pytest
from simulation import hands_of
from support import GAMES, ROOT, act, check_down, write_bot

from tournament import load, start_hand

CLOSING = {"show", "muck", "win", "rake"}


def closing_rounds(events):
    return {event["round"] for event in events if event["kind"] in CLOSING}


def check_hands(histories):
    assert histories
    for events in histories:
        played = [event for event in events if event["kind"] not in CLOSING]
        assert closing_rounds(events) == {played[-1]["round"]}


@pytest.mark.parametrize(
    ("moves", "last"),
    [("f", 0), ("c c 2 f", 1), ("c c c c c c 2 f", 3), ("c c c c c c c c", 3), ("200 c", 3)],
)
def test_in_holdem_the_river_is_the_last_round(moves, last):
    hand = act(start_hand(seats=2, seed=1), moves)
    assert closing_rounds(event._asdict() for event in hand.history) == {last}
    assert hand.view(0).round == last


@pytest.mark.parametrize(("game", "last"), [("stud7", 4), ("draw5", 1), ("badugi", 3)])
def test_a_showdown_is_in_the_games_last_round(game, last):
    hand = check_down(start_hand(game, seats=2, seed=1))
    assert closing_rounds(event._asdict() for event in hand.history) == {last}


@pytest.mark.parametrize("game", GAMES)
def test_recorded_hands_of_every_game(game):
    keys = {} if game == "chinese" else {"format": "ring", "format.rake": 0.1, "stack": 40}
    hands = hands_of(variant=game, bots=["random", "caller"], seats=3, hands=30, **keys)
    check_hands([hand["events"] for hand in hands])


def test_a_bot_is_told_the_same(play, tmp_path):
    notify = "def hand_ended(self, end): print(json.dumps([e._asdict() for e in end.history]))"
    run = play(
        bots=[write_bot(tmp_path / "b.py", head="import json", members=notify), "random"], hands=20
    )
    check_hands([json.loads(line) for line in (run.path / "logs/b.log").read_text().splitlines()])


@pytest.mark.parametrize("name", ["format_3_ring", "format_3_events"])
def test_hands_stored_in_format_3_read_right(cli, tmp_path, name):
    run = load(shutil.copytree(ROOT / "tests/stored_runs" / name, tmp_path / name))
    check_hands(run.hands.collect()["events"].to_list())
    cli("handout", run.path, "out", "tight")
    lines = (tmp_path / "out/tight/hands.jsonl").read_text().splitlines()
    check_hands([json.loads(line)["history"] for line in lines])
    longer = "hands=200" if name == "format_3_ring" else "format.events=12"
    assert cli("resume", run.path, longer)[0] == 0
    check_hands(load(run.path).hands.collect()["events"].to_list())
