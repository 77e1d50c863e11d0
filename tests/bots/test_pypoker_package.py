"""Our account of a hand against PyPokerEngine's own, and that package's example players."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from programs import log_of
from support import by_bot, edit, write

from tournament.execute.audit_schedule import AuditSchedule

pypokerengine = pytest.importorskip("pypokerengine", reason="see requirements-slow.txt")
pytestmark = pytest.mark.slow

EXAMPLES = Path(pypokerengine.__file__).parent.parent / "examples/players"
AUDIT_FOR = AuditSchedule.audit_for
RECORDER = """
    import json, random
    from pypokerengine.players import BasePokerPlayer
    class Recorder(BasePokerPlayer):
        def receive_notification(self, message):
            print(json.dumps([self.uuid, message]))
        def respond_to_ask(self, message):
            self.receive_notification(message)
            fold, call, raises = (each["amount"] for each in message["valid_actions"])
            return random.choice([("raise", raises["min"]), *[("call", call)] * 4])
    """


def their_cards(text):
    return [text[at + 1].upper() + text[at] for at in range(0, len(text), 2)]


def their_messages(hand, seats, number, ante, uuid):
    """What the package's dealer sends one player, given the same cards and actions."""
    from pypokerengine.engine.action_checker import ActionChecker
    from pypokerengine.engine.card import Card
    from pypokerengine.engine.deck import Deck
    from pypokerengine.engine.player import Player
    from pypokerengine.engine.round_manager import RoundManager
    from pypokerengine.engine.table import Table

    ids = [Card.from_str(c).to_id() for c in their_cards("".join([*hand["hole"], hand["board"]]))]
    table = Table(Deck(cheat=True, cheat_card_ids=ids + sorted({*range(1, 53)} - {*ids})))
    for seat, stack in zip(seats, hand["stacks"], strict=True):
        table.seats.sitdown(Player(seat["uuid"], stack, seat["name"]))
    table.dealer_btn = hand["button"]
    table.set_blind_pos(*((hand["button"] + step) % len(seats) for step in (1, 2)))
    state, sent = RoundManager.start_new_round(number, 1, ante, table)
    for event in hand["events"]:
        if event["kind"] in ("fold", "check", "call", "bet", "raise"):
            assert state["next_player"] == event["seat"]
            call = "call", ActionChecker.agree_amount(state["table"].seats.players)
            moves = {"fold": ("fold", 0), "check": call, "call": call}
            move = moves.get(event["kind"], ("raise", event["amount"]))
            state, more = RoundManager.apply_action(state, *move)
            sent += more
    return [each["message"] for address, each in sent if address in (-1, uuid)]


def is_limped(hand):
    """Whether the big blind had a turn with nothing to call."""
    big_blind = (hand["button"] + 2) % len(hand["stacks"])
    first = [e for e in hand["events"] if e["kind"] in ("check", "raise") and not e["round"]]
    return bool(first) and first[0]["seat"] == big_blind


def allow_for_our_rules(ours, theirs, hand):
    """Take out of their message what is meant to differ. Gives whether the winners did."""
    if "valid_actions" in ours:
        mine, other = (each["valid_actions"][2]["amount"] for each in (ours, theirs))
        assert other["min"] <= mine["min"] <= other["max"]  # Our least raise can be more.
        other["min"] = mine["min"]
    if "winners" not in ours:
        return False
    # They deal the rest of the board after a fold. Their ranking misses kickers and the wheel,
    # and they drop odd chips.
    del theirs["round_state"]["community_card"][len(hand["board"]) // 2 :]
    differs = [s["uuid"] for s in ours["winners"]] != [s["uuid"] for s in theirs["winners"]]
    for index, seat in enumerate(theirs["round_state"]["seats"]):
        stack = hand["stacks"][index] + hand["payouts"][index]
        assert theirs["hand_info"] or seat["stack"] == stack
        seat["stack"] = stack
    winners = [seat["uuid"] for seat in ours["winners"]]
    theirs["winners"] = [s for s in theirs["round_state"]["seats"] if s["uuid"] in winners]
    return differs


@pytest.mark.parametrize(
    ("stacks", "ante"), [([200] * 3, 0), ([30, 200, 9, 60], 1), ([20, 20, 50, 99, 7, 200], 0)]
)
def test_a_player_is_told_what_the_package_would_tell_it(play, tmp_path, stacks, ante):
    bots = [str(write(tmp_path / "p.py", RECORDER)), "random", "loose", "caller", "tight", "raiser"]
    keys = {"stack": stacks, "ante": ante, "record": "all", "max_log": "900MB", "hands": 600}
    run = play(bots=bots[: len(stacks)], **keys)
    assert run.incidents.is_empty()
    told = defaultdict(list)
    for uuid, message in (json.loads(line) for line in log_of(run) if line[0] == "["):
        told[uuid].append(message)
    differences = compared = 0
    for uuid, (start, *messages) in told.items():
        seats = start["game_information"]["seats"]
        seat = [each["uuid"] for each in seats].index(uuid)
        assert [each["stack"] for each in seats] == stacks
        assert start["game_information"]["rule"] == {
            "initial_stack": stacks[seat],
            "max_round": 600 // len(stacks),
            "small_blind_amount": 1,
            "ante": ante,
            "blind_structure": {},
        }
        hands = [h for h in run.hands.collect().sort("hand").to_dicts() if h["bots"][seat] == "p"]
        by_round = defaultdict(list)
        for message in messages:
            by_round[message.get("round_state", message)["round_count"]].append(message)
        for number, hand in enumerate(hands, 1):
            if ante and is_limped(hand):
                continue  # With an ante, their dealer passes over the big blind's turn.
            expected = their_messages(hand, seats, number, ante, uuid)
            for ours, theirs in zip(by_round[number], expected, strict=True):
                differences += allow_for_our_rules(ours, theirs, hand)
                assert ours == theirs
            compared += 1
    assert compared > 300
    assert differences < 30


@pytest.fixture
def examples(tmp_path):
    """A copy, in which those that simulate do less of it."""
    folder = Path(shutil.copytree(EXAMPLES, tmp_path / "players"))
    for name in ("honest", "emulator"):
        edit(folder / f"{name}_player.py", "NB_SIMULATION = 1000", "NB_SIMULATION = 1")
    setup = """
        from emulator_player import EmulatorPlayer
        from fish_player import FishPlayer
        def setup_ai():
            player = EmulatorPlayer()
            player.set_opponents_model(FishPlayer())
            return player
        """
    write(folder / "emulating.py", setup)
    return folder


@pytest.mark.parametrize(("file", "like"), [("fish_player", "caller"), ("fold_man", "folder")])
def test_the_simplest_examples_play_as_our_own_bots_do(play, file, like):
    keys = {"match_length": 1000, "luck": False, "max_block": 1}
    bots = str(EXAMPLES / f"{file}.py"), like
    assert len({play(bots={"p": bot, "r": "random"}, **keys).digest for bot in bots}) == 1


@pytest.mark.parametrize(("isolate", "seats"), [(False, 2), (True, 3)])
def test_the_examples_pass_audits_and_repeat(play, cli, examples, monkeypatch, isolate, seats):
    monkeypatch.setattr(AuditSchedule, "audit_for", AUDIT_FOR)
    bots = [
        str(examples / f"{name}.py") for name in ("random_player", "honest_player", "emulating")
    ]
    keys = {"isolate": isolate, "seats": seats, "match_length": 6, "max_block": 1}
    run = play(bots=bots, hands=12, **keys)
    assert run.incidents.is_empty()
    assert None not in by_bot(run, "rate").values()
    assert "isolated:" not in (run.path / "config.yaml").read_text()
    shutil.rmtree(examples)
    assert cli("verify", run.path)[0] == 0
    assert cli("resume", run.path, "hands=36")[0] == 0
    assert cli("verify", run.path)[0] == 0
