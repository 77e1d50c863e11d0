"""The text that programs are sent, against a slow writer that knows only a view's properties."""

import json
import random
from dataclasses import replace
from math import nextafter

import pytest
import random_play
from hypothesis import given, settings
from hypothesis import strategies as st
from random_play import play_out, random_table
from reference_messages import fields_of, json_line, match_states
from support import GAMES, act, write_bot

from engine_ext.bindings.game import Game
from engine_ext.bindings.program_text import FIELD_NAMES, AcpcWriter, JsonWriter
from engine_ext.bindings.rng import Rng
from tournament import Observation, start_hand

SEEDS = st.integers(0, 2**32)
KEEPER = """
    def hand_ended(self, result):
        random_play.kept.append(result)

    def _decide(self, obs):
        return self.act(obs)
"""


class Reader:
    """Puts whole messages together again, as the manual says."""

    def __init__(self):
        self.fields, self.history = {}, []

    def whole(self, message):
        assert message["known_events"] in (0, len(self.history))
        self.history[message.pop("known_events") :] = message.pop("new_events")
        own = {"type", "table", "random"}
        assert not [n for n in message.keys() - own if self.fields.get(n, own) == message[n]]
        self.fields |= message
        return self.fields | {"history": self.history}

    def check(self, message, seen):
        whole, wanted = self.whole(message), json.loads(json.dumps(fields_of(seen)))
        assert {name: whole[name] for name in wanted} == wanted
        self.fields = {name: whole[name] for name in wanted}


def check_messages(views, chance):
    plain, brief, reader = JsonWriter(), JsonWriter(only_new=True), Reader()
    for seen in views:
        if isinstance(seen, Observation):
            assert plain.decision(seen, chance) == json_line(seen, type="decision", random=chance)
            reader.check(json.loads(brief.decision(seen, chance)), seen)
        else:
            assert plain.result(seen) == json_line(seen, type="result")
            reader.check(json.loads(brief.result(seen)), seen)


@pytest.mark.parametrize("game", GAMES)
@given(seed=SEEDS)
@settings(max_examples=4)
def test_decisions_in_every_game(game, seed):
    rng = random.Random(seed)
    hand = start_hand(game, **random_table(rng, game))
    views = [obs for obs, _ in play_out(rng, hand)]
    check_messages([*views[:30], hand.view(0)], rng.random())


def test_the_random_number_is_written_as_python_writes_it():
    rng, writer, obs = random.Random(1), JsonWriter(wanted=[]), start_hand().view()
    short = [round(rng.random(), digits) for digits in range(18) for _ in range(100)]
    even = [rng.randrange(2**bits) / 2**bits for bits in range(54) for _ in range(200)]
    near = [nextafter(number, end) for number in short + even[:2000] for end in (0, 1)]
    for chance in short + even + near + [rng.random() for _ in range(5000)]:
        assert writer.decision(obs, chance) == b'{"type":"decision","random":%r}\n' % chance


@given(st.lists(st.sampled_from([*'"\\/\n\0\x7f ,]}é♠🂡\u2028', "P1S"]), min_size=1).map("".join))
@settings(max_examples=30)
def test_any_name_of_a_game_stays_text(name):
    obs = start_hand(stack=10**12).view()
    unpack, (packed, game) = obs.__reduce__()
    renamed = Game(replace(game.variant, name=name), game.stakes)
    obs = unpack(packed, renamed)
    assert obs.variant == name
    check_messages([obs], 0.5)


@pytest.fixture
def views_in(play, tmp_path, monkeypatch):
    """Every view and result that the bots of a run are shown."""
    monkeypatch.setattr(random_play, "kept", [], raising=False)
    body = "random_play.kept.append(obs)\nreturn random_play.random_action(self.rng, obs)"
    bot = str(write_bot(tmp_path / "keeper/bot.py", body, "import random_play", KEEPER))

    def views_in(**keys):
        play(bots={"a": bot, "b": bot}, luck=False, on_fault="raise", **keys)
        assert len({type(seen) for seen in random_play.kept}) == 2
        return random_play.kept

    return views_in


@pytest.mark.parametrize(
    "keys",
    [
        {"variant": ["baseball", "chameleon", "craps", "badugi"], "game_hands": 1, "hands": 16},
        {"variant": "chinese", "hands": 4, "clock": {"bank": 50}},
        {"format": "sit_and_go", "format.events": 1, "stack": 30, "seats": 3},
        {"format": "ring", "seats": 4, "hands": 12},
        *(
            pytest.param({"variant": game, "seats": seats[-1], "hands": 30}, marks=pytest.mark.slow)
            for game, seats in GAMES.items()
        ),
    ],
    ids=lambda keys: str(keys.get("variant", keys.get("format"))),
)
def test_all_that_a_run_shows(views_in, keys):
    check_messages(views_in(**keys)[:400], 0.25)


@given(seed=SEEDS, tables=st.integers(1, 5), only_new=st.booleans())
@settings(max_examples=20)
def test_each_table_has_its_own_last_message(seed, tables, only_new):
    rng, writer = random.Random(seed), JsonWriter(only_new, names_tables=True)
    hands = [start_hand(**random_table(rng, "holdem")) for _ in range(2 * tables)]
    turns = [[obs for obs, _ in play_out(rng, hand)] for hand in hands]
    waiting = [turns[table] + turns[tables + table] for table in range(tables)]
    readers = [Reader() for _ in range(tables)]
    while asked := [table for table in range(tables) if waiting[table] and rng.random() < 0.9]:
        views = [waiting[table].pop(0) for table in asked]
        message = json.loads(writer.decisions(views, list(map(Rng, asked)), asked))
        for table, each, obs in zip(asked, message["decisions"], views, strict=True):
            assert (each.pop("table"), each.pop("random")) == (table, Rng(table).random())
            if only_new:
                readers[table].check(each, obs)
            else:
                assert each == json.loads(json_line(obs))


@given(seed=SEEDS, wanted=st.lists(st.sampled_from(FIELD_NAMES)))
@settings(max_examples=20)
def test_a_program_that_names_its_fields_gets_just_those(seed, wanted):
    rng = random.Random(seed)
    plain, brief = (JsonWriter(only_new, wanted=wanted) for only_new in (False, True))
    known, history = {}, []
    for obs, _ in play_out(rng, start_hand("stud7", **random_table(rng, "stud7")))[:10]:
        whole = json.loads(json_line(obs, type="decision", random=0.5))
        expected = {name: whole[name] for name in whole.keys() & {"type", "random", *wanted}}
        assert json.loads(plain.decision(obs, 0.5)) == expected
        known |= json.loads(brief.decision(obs, 0.5))
        if "history" in wanted:
            history[known.pop("known_events") :] = known.pop("new_events")
            known["history"] = history
        assert known == expected


def test_only_the_latest_events_and_the_changed_fields_are_sent():
    hand, writer = start_hand(seed=1), JsonWriter(only_new=True)
    writer.decision(hand.view(), 0.5)
    message = json.loads(writer.decision(act(hand, "6 18").view(), 0.5))
    assert [event["amount"] for event in message.pop("new_events")] == [6, 18]
    del message["key"]
    assert message == {"type": "decision", "random": 0.5, "known_events": 2} | {
        "bets": [18, 6],
        "min_raise_to": 30,
        "pot": 24,
        "stacks": [182, 194],
        "to_call": 12,
    }


@settings(max_examples=40)
@given(seed=SEEDS, seats=st.integers(2, 10), limit=st.sampled_from(["fixed", "no_limit"]))
def test_an_acpc_program_gets_each_state_once_from_wherever_it_starts(seed, seats, limit):
    rng = random.Random(seed)
    table = {"seats": seats, "limit": limit, "button": rng.randrange(seats), "seed": seed}
    hand, seat = start_hand(acpc_rules=True, **table), rng.randrange(seats)
    turns = [obs for obs, _ in play_out(rng, hand) if obs.seat == seat]
    missed, writer, sent = rng.randint(0, len(turns)), AcpcWriter(), b""
    for obs in turns[missed:]:
        sent += writer.decision(obs)
        states, base = match_states(obs, 0)
        state = states[-1].encode()
        assert (writer.action_in(state + b":r9"), writer.base) == (b"r9", base)
        assert not any(map(writer.action_in, [state, state + b"/:c", state[1:] + b"x:c", b""]))
    writer.end_hand(hand.view(seat))
    first = len(match_states(turns[missed - 1], 0)[0]) if missed else 0
    states = match_states(hand.view(seat), 0)[0][first:]
    assert sent + writer.take_held() == "".join(f"{state}\r\n" for state in states).encode()
    obs = start_hand(acpc_rules=True, **table).view()
    assert writer.decision(obs).decode().split() == match_states(obs, 1)[0]
