"""Players for PyPokerEngine. These bring a stand-in for that package, so they run without it."""

import json

import pytest
import yaml
from programs import log_of
from support import write, write_bot

from tournament import InputError

PACKAGE = {
    "__init__.py": "",
    "players.py": """
        class BasePokerPlayer:
            def __init__(self): pass
            def set_uuid(self, uuid): self.uuid = uuid
            def declare_action(self, valid, hole, state): raise NotImplementedError
            def receive_notification(self, message): pass
            def respond_to_ask(self, m):
                return self.declare_action(m["valid_actions"], m["hole_card"], m["round_state"])
        """,
    "engine/card.py": "class Card: from_str = str",
    "engine/hand_evaluator.py": """
        class HandEvaluator:
            def gen_hand_rank_info(hole, board): return {"cards": hole + board}
        """,
}
PLAYER = """
import json, random
from pypokerengine.players import BasePokerPlayer
class Mine(BasePokerPlayer):
    def __init__(self, name: str = "", bet: int = 0):
        self.name, self.bet = name, bet
    def receive_notification(self, message):
        TOLD
    def declare_action(self, valid, hole, state):
        call, raises = valid[1]["amount"], valid[2]["amount"]
        return ANSWER
"""


def player(folder, answer="'call', call", told="pass", more=""):
    for name, text in PACKAGE.items():
        write(folder / "pypokerengine" / name, text)
    text = PLAYER.replace("ANSWER", answer).replace("TOLD", told) + more
    return str(write(folder / "p.py", text))


def payouts(run):
    return run.hands.collect()["payouts"].to_list()


@pytest.mark.parametrize(
    ("answer", "like"),
    [
        ("'call', call", "return Action.call()"),
        ("'call', call + 1", "return obs.default_action()"),
        ("'raise', -1", "return obs.default_action()"),
        ("'raise', 201", "return obs.default_action()"),
        # The package allows a first raise to three small blinds, and amounts that are not whole.
        (
            "('raise', 3.5) if call == 2 and not state['community_card'] else ('call', call)",
            "return Action.raise_to(4) if max(obs.bets) == 2 > 0 == obs.round else Action.call()",
        ),
        # It offers a raise against an all-in too, if the player has more.
        (
            "('raise', raises['max']) if raises['max'] > 0 else ('call', call)",
            "return Action.raise_to(obs.max_raise_to) if obs.can_raise else Action.call()",
        ),
    ],
)
@pytest.mark.mostly_slow(1)
def test_an_answer_is_read_by_the_packages_rules(play, tmp_path, answer, like):
    bots = player(tmp_path, answer), str(write_bot(tmp_path / "like.py", like))
    keys = {"hands": 40, "match_length": 1000, "luck": False, "stack": [200, 40]}
    run, other = (play(bots={"p": bot, "r": "raiser"}, **keys) for bot in bots)
    assert run.incidents.is_empty()
    assert payouts(run) == payouts(other)


def test_an_answer_that_is_no_action_is_a_fault(play, tmp_path):
    run = play(bots=[player(tmp_path, "'check', 0"), "caller"], hands=2)
    assert run.incidents["kind"][0] == "wrong_type"
    assert "declare_action must return" in run.incidents["message"][0]


def test_a_callback_that_fails_is_a_fault_and_the_later_ones_are_still_made(play, tmp_path):
    told = "print(message['message_type']); assert 'hole_card' not in message"
    run = play(bots=[player(tmp_path, told=told), "caller"], hands=2)
    assert "p.py" in run.incidents["traceback"][0]
    assert log_of(run).count("round_result_message") == 2


def test_a_folder_is_entered_by_its_setup_ai_and_with_its_settings(play, cli, tmp_path):
    player(tmp_path / "team", told="print(repr(self.name), self.bet)")
    setup = "from p import Mine\ndef setup_ai(name: str, bet=1): return Mine(name, bet)"
    write(tmp_path / "team/entry.py", setup)
    words = "bots=[team,caller]", "bots.team.name=007", "bots.team.bet=1e1", "cluster=inline"
    assert cli("run", *words, "hands=2", "out=run")[0] == 0
    assert (tmp_path / "run/logs/team.log").read_text().startswith("'007' 10\n")
    config = yaml.safe_load((tmp_path / "run/config.yaml").read_text())
    assert config["bots"]["team"]["file"].endswith("entry.py:setup_ai")
    assert config["show_all"] is True
    assert cli("verify", "run")[0] == 0


@pytest.mark.parametrize(
    ("keys", "more", "words"),
    [
        ({"variant": "omaha"}, "", "needs variant=holdem"),
        ({"bots.p.bett": 1}, "", "Did you mean 'bet'"),
        ({}, "def setup_ai(): pass", "setup_ai must return"),
    ],
)
def test_what_cannot_play_is_refused(play, tmp_path, keys, more, words):
    with pytest.raises(InputError, match=words):
        play(bots=[player(tmp_path, more=more), "caller"], **keys)


def test_a_bot_of_ours_that_wraps_a_player_is_still_the_files_bot(play, tmp_path):
    player(tmp_path, "1 / 0")
    bot = write_bot(tmp_path / "own.py", head="from p import Mine as Inner\ndef setup_ai(): pass")
    assert play(bots=[str(bot), "caller"], hands=2).incidents.is_empty()


@pytest.mark.parametrize(
    "keys",
    [
        {"format": {"name": "sit_and_go", "events": 2}, "seats": 4},
        {"format": {"name": "multi_table", "events": 1, "entrants": 12}, "seats": 4},
        {"format": "ring", "seats": 4, "ante": 1, "hands": 60},
        {"limit": "fixed", "seats": 4, "blinds": [1, 2, 4], "stack": 9, "hands": 60},
    ],
    ids=["sit_and_go", "multi_table", "ring", "fixed"],
)
@pytest.mark.mostly_slow(1)
def test_the_chips_add_up_wherever_holdem_is_played(play, tmp_path, keys):
    told = "print(json.dumps([self.uuid, message]))"
    bot = player(tmp_path, "('call', call) if hole[0][1] > '7' else ('fold', 0)", told)
    run = play(bots=[bot, "random"], max_log="90MB", **keys)
    assert run.incidents.is_empty()
    totals, known = {}, {}
    for uuid, message in map(json.loads, log_of(run)):
        if game := message.get("game_information"):
            known[uuid] = [seat["uuid"] for seat in game["seats"]]
        elif state := message.get("round_state"):
            assert [seat["uuid"] for seat in state["seats"]] == known[uuid]
            pot = sum(each["amount"] for each in [state["pot"]["main"], *state["pot"]["side"]])
            stacks = [seat["stack"] for seat in state["seats"]]
            assert min(stacks) >= 0
            if state["street"] == "showdown":
                assert sum(stacks) == totals.pop(uuid)
            else:
                assert totals.setdefault(uuid, sum(stacks) + pot) == sum(stacks) + pot
    assert known
    assert not totals
