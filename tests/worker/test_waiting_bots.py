"""Bots that wait: many tables at once, with the results, clock and faults of any other bot."""

import asyncio
import sys

import pytest
from support import by_bot, write, write_bot
from waiting import ALIKE, PAUSE, answers, waiting_bot

from tournament import InputError

MEMBERS = """
async def hand_ended(self, result):
    await asyncio.sleep(0)
    self.seen.append(result.payouts[result.seat])
async def choose_draw(self, obs):
    await asyncio.sleep(0)
    return (card for card in obs.hole if card.rank < 6)
async def choose_big_bet(self, obs):
    return True
async def choose_seat(self, lobby):
    await asyncio.sleep(0)
    return "leave" if lobby.won > 20 else None
"""
FAULTY = f"""{PAUSE}
if roll > 1.1:
    raise KeyError(roll)
if roll < 0.01:
    return self.rng.choice(["call", Action.raise_to(10**6)])
"""
SLOW = pytest.mark.slow
CROWD = """
Mine.open = getattr(Mine, "open", 0) + 1
with open(FLAG, "a") as log:
    print(Mine.open, file=log)
while Mine.asked < 5:
    await asyncio.sleep(0.001)
await asyncio.sleep(0.001)
Mine.open -= 1
"""
PROGRAM = """
import json, os, sys, time
for line in sys.stdin:
    kind = json.loads(line)["type"]
    if kind == "decision":
        open(f"{sys.argv[1]}/{os.getpid()}", "w").close()
        while len(os.listdir(sys.argv[1])) < 3:
            time.sleep(0.01)
    reply = {"ready": True} if kind == "start" else {"action": "call"}
    if kind == "decision" and not os.path.exists(sys.argv[1] + "/told"):
        open(sys.argv[1] + "/told", "w").close()
        reply = {"unavailable": "busy"}
    print(json.dumps(reply), flush=True)
"""


def faults(run):
    return sorted(run.incidents.select("kind", "hand", "seat").rows())


@pytest.mark.parametrize(
    "keys",
    [
        {"variant": "draw5", "seats": 3, "hands": 60},
        pytest.param({"format": "ring", "seats": 3, "hands": 60}, marks=SLOW),
        pytest.param({"variant": "stud7", "hands": 400}, marks=SLOW),
        pytest.param({"format": "sit_and_go", "format.events": 6, "stack": 60}, marks=SLOW),
        pytest.param({"format": "gauntlet", "field": ["loose"], "stop.decided": True}, marks=SLOW),
        pytest.param({"isolate": True, "hands": 24}, marks=SLOW),
    ],
    ids=str,
)
def test_it_plays_as_the_same_bot_without_async_does(tmp_path, play, keys):
    keys = ALIKE | {"record": "all", "disqualify.share": 9, "luck": "fitted"} | keys
    if "stop.decided" in keys:
        keys |= {"hands": 3000, "match_length": 1, "stack": 10, "stop.margin": 60}
    if "format.events" in keys:
        del keys["match_length"]
    plain, waiting = (
        play(bots=[waiting_bot(tmp_path / name, FAULTY, MEMBERS, is_async), "tight"], **keys)
        for name, is_async in (("plain", False), ("waiting", True))
    )
    assert waiting.digest == plain.digest
    assert by_bot(waiting, "rate") == by_bot(plain, "rate")
    assert waiting.hands.collect().equals(plain.hands.collect())
    assert faults(waiting) == faults(plain) != []


@pytest.mark.parametrize("is_async", [True, False])
def test_as_many_calls_are_open_as_concurrency_allows_and_no_more(tmp_path, play, is_async):
    body = CROWD if is_async else CROWD.replace("await asyncio.sleep", "time.sleep")
    bot = waiting_bot(tmp_path, body, is_async=is_async)
    run = play(bots=[bot, "caller", "tight"], hands=20, **{"bots.mine.resources.concurrency": 5})
    assert max(map(int, (tmp_path / "flag.txt").read_text().split())) == 5
    assert run.incidents.is_empty()


def test_programs_play_at_once_and_can_say_that_their_service_is_down(tmp_path, play):
    script, seen = write(tmp_path / "bot/main.py", PROGRAM), tmp_path / "seen"
    seen.mkdir()
    entry = {"command": [sys.executable, "-S", "main.py", str(seen)], "protocol": "json"}
    entry |= {"folder": str(script.parent), "resources": {"concurrency": 3}}
    run = play(bots=[{"mine": entry}, "caller"], hands=4, match_length=1, duplicate=True)
    assert run.incidents.is_empty()
    assert by_bot(run, "chips")["mine"] == 0


@pytest.mark.slow
def test_a_late_call_is_a_timeout_where_it_waited(tmp_path, play):
    bot = waiting_bot(tmp_path, f"{PAUSE}\nif roll > 1:\n    await asyncio.sleep(1000)")
    keys = ALIKE | {"hands": 24, "disqualify.share": 9}
    late = play(bots=[bot, "caller"], **keys, **{"clock.seconds": 0.2})
    body = "if roll > 1:\n    raise __import__('engine_ext').bindings.values.OutOfTime"
    plain = play(bots=[waiting_bot(tmp_path / "plain", body, is_async=False), "caller"], **keys)
    assert (late.digest, faults(late)) == (plain.digest, faults(plain))
    assert "asyncio.sleep(1000)" in late.incidents["traceback"][0]
    assert "calls.py" not in late.incidents["traceback"][0]


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n    pass",
        "async def spin():\n    while True:\n        pass\nawait asyncio.create_task(spin())",
        "try:\n    await asyncio.sleep(1000)\nexcept BaseException:\n    await asyncio.sleep(1000)",
    ],
)
def test_no_way_of_being_late_stops_the_run(tmp_path, play, body):
    bot = waiting_bot(tmp_path, body)
    run = play(bots=[bot, "raiser"], hands=2, **{"clock.seconds": 0.05})
    assert set(run.incidents["kind"]) == {"timeout", "disqualified"}


def test_a_bank_counts_only_the_bots_own_calls(tmp_path, play):
    bot = waiting_bot(tmp_path, "await asyncio.sleep(1000 if len(self.seen) == 3 else 0)")
    keys = {"clock.bank": 0.2, "bots.mine.resources.concurrency": 1, "disqualify.share": 9}
    run = play(bots=[bot, "caller"], hands=8, **ALIKE, **keys)
    assert run.incidents["kind"].to_list() == ["bank"] * 2
    assert answers(tmp_path).total() == 4


@pytest.mark.slow
def test_a_slow_opponent_makes_no_one_late(tmp_path, play):
    slow = write_bot(tmp_path / "slow.py", "time.sleep(0.3)\nreturn Action.fold()", "import time")
    bot = waiting_bot(tmp_path, "await asyncio.sleep(0.01)")
    run = play(bots=[bot, str(slow)], hands=16, **{"clock.seconds": 1})
    assert run.incidents.is_empty()


def test_it_runs_where_a_loop_is_running_as_in_a_notebook(tmp_path, play):
    members = "def __init__(self):\n    self.seen, self.loop = [], asyncio.get_running_loop()"
    bot = waiting_bot(tmp_path, "await self.loop.create_task(asyncio.sleep(0))", members)

    async def cell():
        return play(bots=[bot, "caller"], hands=4)

    assert asyncio.run(cell()).incidents.is_empty()


def test_an_async_batch_bot_is_refused(tmp_path, play):
    source = "import tournament\nclass B(tournament.BatchBot):\n    async def act(self, b): ..."
    with pytest.raises(InputError, match="only a Bot can use async def"):
        play(bots=[str(write(tmp_path / "b.py", source)), "caller"])
