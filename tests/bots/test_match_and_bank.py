"""What a bot sees of its match: the hand's number, the match's length and the time left."""

import json
import math

import pytest
from programs import json_bot, log_of

import tournament

TELLER = """
import time
from tournament import Action, Bot

class Teller(Bot):
    def __init__(self, nap: float = 0.0):
        self.nap, self.kept, self.asked = nap, [], set()

    def act(self, obs):
        self.asked.add(obs.hand_number)
        self.kept.append((obs, obs.hand_number, obs.match_length, obs.time_left))
        time.sleep(self.nap)
        return Action.call()

    def hand_ended(self, result):
        assert self.asked <= {result.hand_number}
        self.asked.clear()
        for obs, *then in self.kept:
            assert [obs.hand_number, obs.match_length, obs.time_left] == then
        print(result.hand_number, result.match_length, result.time_left)
"""
LAST_HAND = """
import numpy as np
from tournament import Action, BatchBot, Bot

class One(Bot):
    def act(self, obs):
        return Action.call() if obs.match_length - obs.hand_number < 3 else Action.fold()

class Many(BatchBot):
    def act(self, batch):
        return (batch.match_length - batch.hand_number < 3).astype(int)
"""


@pytest.fixture
def saved(tmp_path):
    def saved(source):
        (tmp_path / "p.py").write_text(source)
        return str(tmp_path / "p.py")

    return saved


def told(run):
    """The hand's number, the match's length and the time left, after each hand."""
    lines = map(str.split, (run.path / "logs/p.log").read_text().splitlines())
    return [(int(number), length, float(left)) for number, length, left in lines]


def seatings(*lengths):
    return [(number, str(length), math.inf) for length in lengths for number in range(length)]


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("keys", "lengths"),
    [
        ({"hands": 14}, [5, 5, 2, 2]),
        ({"hands": 13, "duplicate": False}, [5, 5, 2, 1]),
        ({"hands": 14, "isolate": True}, [5, 5, 2, 2]),
        ({"hands": 14, "variant": "horse", "game_hands": 2}, [5, 5, 2, 2]),
        ({"hands": 14, "format": "ring", "seats": 2, "stack": 2000}, [5, 5, 2, 2]),
    ],
)
def test_each_seating_counts_its_own_hands(play, saved, keys, lengths):
    run = play(bots=[saved(TELLER), "caller"], match_length=5, on_fault="raise", **keys)
    assert told(run) == seatings(*lengths)


def test_an_event_counts_from_its_start_and_has_no_length(play, saved):
    keys = {"format": "sit_and_go", "format.events": 2, "seats": 2, "on_fault": "raise"}
    numbers, lengths, _ = zip(*told(play(bots=[saved(TELLER), "raiser"], **keys)), strict=True)
    second = numbers.index(0, 1)
    assert numbers == (*range(second), *range(len(numbers) - second))
    assert set(lengths) == {"None"}


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("way", ["plain", "isolated", "waiting"])
def test_the_bank_falls_by_the_time_taken_and_each_seating_has_its_own(play, saved, way):
    source = TELLER.replace("def act", "async def act") if way == "waiting" else TELLER
    keys = {"clock.bank": 100, "bots.p.nap": 0.002, "isolate": way == "isolated"}
    run = play(bots=[saved(source), "caller"], hands=6, match_length=3, on_fault="raise", **keys)
    assert sorted(number for number, _, _ in told(run)) == [0, 0, 1, 1, 2, 2]
    for number, _, left in told(run):  # Two callers each act four times in a hand.
        assert 50 < left <= 100 - (number + 1) * 4 * 0.002


def test_batches_have_the_numbers_that_single_views_have(play, saved):
    file, keys = saved(LAST_HAND), {"hands": 36, "match_length": 7}
    one, many = (play(bots={"p": f"{file}:{n}", "r": "raiser"}, **keys) for n in ("One", "Many"))
    assert one.digest == many.digest


def test_a_hand_by_itself_is_a_match_of_one():
    obs = tournament.start_hand("holdem").view()
    assert (obs.hand_number, obs.match_length, obs.time_left) == (0, 1, math.inf)


@pytest.mark.slow
@pytest.mark.parametrize("bank", [None, 100])
def test_a_program_is_sent_them(play, tmp_path, bank):
    bot = json_bot(tmp_path, "print(line, end='', file=sys.stderr)", wants=["result"])
    run = play(bots={"p": bot, "c": "caller"}, hands=4, **{"clock.bank": bank})
    results = [m for m in map(json.loads, log_of(run)) if m["type"] == "result"]
    assert [(m["hand_number"], m["match_length"]) for m in results] == [(0, 2), (1, 2)] * 2
    assert all(50 < m["time_left"] < 100 if bank else m["time_left"] is None for m in results)


@pytest.mark.slow
def test_a_short_last_match_is_played_anew_when_its_run_grows(cli, play, saved):
    keys = {"bots": [f"{saved(LAST_HAND)}:One", "raiser"], "match_length": 7}
    short = play(hands=22, **keys)
    assert cli("resume", short.path, "hands=56")[0] == 0
    assert tournament.load(short.path).digest == play(hands=56, **keys).digest


@pytest.mark.slow
@pytest.mark.parametrize("other", ["def act", "async def act"])
def test_a_timeout_does_not_refill_the_bank(play, saved, tmp_path, other):
    (tmp_path / "other.py").write_text(TELLER.replace("def act", other))
    late = TELLER.replace("sleep(self.nap)", "sleep(60 if obs.hand_number == 0 else 0)")
    keys = {"clock.bank": 100, "clock.seconds": 0.5, "disqualify.share": 9}
    run = play(bots=[saved(late), tmp_path / "other.py"], hands=4, **keys)
    assert [left < 99.6 for _, _, left in told(run)] == [True] * 4
