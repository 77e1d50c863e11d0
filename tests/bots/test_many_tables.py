"""A bot that takes many tables a message plays just as it does when it is asked one at a time."""

import random
import sys
import time

import pytest
from programs import log_of
from random_play import random_action
from support import GAMES, write, write_bot

from engine_ext.bindings.policy import Stated
from tournament import Action
from tournament.bots.protocols.registry import PROTOCOLS
from tournament.bots.protocols.remote import Program
from tournament.processes.faults import ProgramFault

STARTED = []


class Independent(Program):
    """A program with no process. Each answer follows from the view and its random numbers."""

    def _start(self, folder, context):
        self.tables, self.messages = self._settings["tables"], []
        self.hand_ended = (lambda _: None) if self._settings.get("learns") else None
        self.choose_seat = self.choose_buy_in = None
        STARTED.append(self)

    def _act_many(self, views, rngs, tables):
        self.messages.append(list(views))
        if len(views) > 1 and self._settings.get("flaw") == "slow together":
            time.sleep(60)
        return [self._answer(obs, rng) for obs, rng in zip(views, rngs, strict=True)]

    def act(self, obs):
        return self._act_many([obs], [self._rng], [0])[0]

    _decide = act

    def _answer(self, obs, rng):
        seen = obs.key, obs.hand_number, obs.match_length, obs.seat
        rng = random.Random(f"{seen} {rng.random()}")
        flaw = self._settings.get("flaw") if rng.random() < 0.02 else None
        if flaw == "crash":
            raise ProgramFault("crash", "it fell over")
        if flaw == "error":
            raise ValueError("it slipped")
        if flaw == "illegal":
            return Action.raise_to(-1)
        action = random_action(rng, obs)
        if obs.decision == "bet" and action != Action.call() and rng.random() < 0.3:
            return Stated({action: 0.5, Action.call(note="mixed"): 0.5}, obs)
        return action.with_note("sure") if rng.random() < 0.1 else action


@pytest.fixture
def both_ways(play, tmp_path, monkeypatch):
    """Checks that the tables change nothing, and gives the run that has many of them."""
    monkeypatch.setitem(PROTOCOLS, "independent", Independent)
    folder = str(write(tmp_path / "own/empty.txt", "").parent)

    def both_ways(others, copies=1, settings=None, **keys):
        runs = []
        for tables in 1, 3:
            STARTED.clear()
            entry = {"command": [sys.executable], "protocol": "independent", "folder": folder}
            entry |= {"tables": tables} | (settings or {})
            bots = {f"p{n}": entry for n in range(copies)} | others
            runs.append(play(bots=bots, record="all", **keys))
        assert runs[0].digest == runs[1].digest
        assert runs[0].hands.collect().equals(runs[1].hands.collect())
        assert runs[0].standings.equals(runs[1].standings)
        faults = [run.incidents.select("bot", "kind", "hand", "seat", "message") for run in runs]
        assert faults[0].equals(faults[1])
        return runs[1]

    return both_ways


def messages():
    return [message for program in STARTED for message in program.messages]


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", sorted(GAMES))
def test_every_game_plays_the_same(both_ways, game):
    seats = min(3, max(GAMES[game]))
    others = {"r": "random"} if seats > 2 else {}
    both_ways(others, copies=2, variant=game, seats=seats, hands=120, match_length=20)
    assert max(map(len, messages())) == 3


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"match_length": 250, "hands": 500},  # It takes three looks.
        {"variant": ["holdem", "stud7", "deuce_triple"], "match_length": 48},
        {"duplicate": False, "share_deals": False},
        {"luck": "fitted", "match_length": 50},
    ],
    ids=str,
)
def test_a_message_has_different_hands_of_one_seat_and_no_decision_comes_twice(both_ways, keys):
    both_ways({"e": "equity"}, **keys)
    assert sum(map(len, messages())) > 2 * len(messages())
    for program in STARTED:
        views = [obs for message in program.messages for obs in message]
        assert len({obs.seat for obs in views}) <= 1
        assert len({(obs.hand_number, obs.key) for obs in views}) == len(views)
        for message in program.messages:
            assert len({obs.hand_number for obs in message}) == len(message)


@pytest.mark.parametrize("flaw", ["illegal", "crash", "error"])
def test_a_fault_is_found_in_its_own_hand(both_ways, flaw):
    keys = {"match_length": 50, "disqualify": None}
    run = both_ways({}, copies=2, settings={"flaw": flaw}, **keys)
    assert run.incidents.height > 1
    assert max(map(len, messages())) == 3


def test_a_message_that_is_late_is_no_fault_and_is_told_in_the_log(both_ways):
    keys = {"clock.seconds": 0.2, "hands": 20}
    run = both_ways({"r": "random"}, settings={"flaw": "slow together"}, **keys)
    assert run.incidents.is_empty()
    assert "3 tables failed" in "".join(log_of(run, "p0"))


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("reason", ["results", "bank", "rival", "ring"])
def test_hands_that_depend_on_each_other_come_one_at_a_time(both_ways, tmp_path, reason):
    counter = "self.n += 1\nreturn Action.call() if self.n % 3 else obs.default_action()"
    rival = str(write_bot(tmp_path / "rival/b.py", counter, members="n = 0"))
    keys = {"bank": {"clock.bank": 100}, "ring": {"format": "ring", "seats": 2}}.get(reason, {})
    others = {"r": rival if reason == "rival" else "random"}
    both_ways(others, settings={"learns": reason == "results"}, hands=40, **keys)
    assert set(map(len, messages())) == {1}
