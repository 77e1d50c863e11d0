"""Waiting bots, and their opponents, as users really write them."""

import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass

import pytest
from support import write_bot
from waiting import ALIKE, PAUSE, answers, waiting_bot

import tournament
from engine_ext.bindings.rng import Rng
from tournament import RunError
from tournament.bots.waiting.memory import Memory
from tournament.store.pending import PENDING, Pending
from tournament.worker.tasks import Findings
from tournament.worker.waiting import calls, service

SLOW = pytest.mark.slow
BY_ITS_CARDS = "return Action.fold() if obs.hole[0].rank % 2 else Action.call()"
OWN_LOOP = "asyncio.run(asyncio.sleep(0))"


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(service, "_FIRST_PAUSE", 0.002)
    monkeypatch.setattr(calls, "CLOSING_SECONDS", 0.02)


@SLOW
def test_a_longer_run_gives_no_answer_to_another_question(tmp_path, play, cli):
    """Two plain bots play all the seatings of a row at one table."""
    plain = [str(write_bot(tmp_path / name / f"{name}.py", BY_ITS_CARDS)) for name in "ab"]
    keys = ALIKE | {"bots": [waiting_bot(tmp_path), *plain], "match_length": 10}
    for hands in (22, 24, 26):
        short = play(**keys, hands=hands)
        assert cli("resume", short.path, "hands=40", "cluster=inline")[0] == 0
        assert tournament.load(short.path).digest == play(**keys, hands=40).digest


def test_an_opponent_may_run_a_loop_of_its_own(tmp_path, play):
    members = f"def __init__(self):\n    {OWN_LOOP}"
    body = f"{OWN_LOOP}\nreturn Action.call()"
    other = write_bot(tmp_path / "other/other.py", body, "import asyncio", members)
    assert play(bots=[waiting_bot(tmp_path), str(other)], hands=2).incidents.is_empty()


@SLOW
@pytest.mark.parametrize("variant", ["holdem", "draw5"])
def test_a_plain_act_has_threads_though_another_method_is_async(tmp_path, play, variant):
    members = f"async def hand_ended(self, result): ...\ndef choose_draw(self, obs):\n {OWN_LOOP}"
    body = f"{OWN_LOOP}\nreturn Action.call()"
    bot = write_bot(tmp_path / "mine.py", body, "import asyncio", members + "; return []")
    keys = {"bots.mine.resources.concurrency": 2, "variant": variant}
    assert play(bots=[str(bot), "caller"], hands=2, **keys).incidents.is_empty()


@SLOW
def test_a_constructor_waits_for_its_service_too(tmp_path, play, cli):
    members = """
def __init__(self):
    self.seen = []
    if Mine.asked > 10 and not os.path.exists(FLAG):
        raise ConnectionRefusedError"""
    keys = {"hands": 60, "clock.outage_seconds": 0.1}
    with pytest.raises(RunError, match="no answer from its service"):
        play(bots=[waiting_bot(tmp_path, PAUSE, members), "caller"], out=tmp_path / "out", **keys)
    (tmp_path / "flag.txt").touch()
    assert cli("resume", tmp_path / "out", "cluster=inline")[0] == 0
    calm = play(bots=[waiting_bot(tmp_path / "calm"), "caller"], **keys)
    assert tournament.load(tmp_path / "out").digest == calm.digest


@SLOW
@pytest.mark.parametrize("handler", ["return Action.fold()", "raise ValueError"])
def test_what_a_bot_makes_of_ctrl_c_is_not_its_answer(tmp_path, play, cli, handler):
    body = f"""
try:
    if os.path.exists({str(tmp_path / "armed")!r}):
        os.remove({str(tmp_path / "armed")!r})
        __import__("signal").raise_signal(2)
except:
    {handler}"""
    bots = [waiting_bot(tmp_path, body), "caller"]
    calm = play(bots=bots, hands=4)
    (tmp_path / "armed").touch()
    with pytest.raises(KeyboardInterrupt):
        play(bots=bots, hands=4, out=tmp_path / "out")
    assert cli("resume", tmp_path / "out", "cluster=inline")[0] == 0
    run = tournament.load(tmp_path / "out")
    assert run.digest == calm.digest
    assert run.incidents.is_empty()


@SLOW
def test_a_call_that_will_not_be_cancelled_is_ended_before_another_takes_its_place(tmp_path, play):
    body = """
Mine.open = getattr(Mine, "open", 0) + 1
with open(FLAG, "a") as log:
    print(Mine.open, file=log)
try:
    while Mine.asked < 6:
        try:
            await asyncio.sleep(1000)
        except (Exception, asyncio.CancelledError):
            pass
finally:
    Mine.open -= 1"""
    keys = {"clock.seconds": 0.05, "bots.mine.resources.concurrency": 2, "disqualify.share": 9}
    run = play(bots=[waiting_bot(tmp_path, body), "caller"], hands=8, **keys)
    assert max(map(int, (tmp_path / "flag.txt").read_text().split())) == 2
    assert set(run.incidents["kind"]) == {"timeout"}


@SLOW
@pytest.mark.parametrize(
    "body",
    [
        "await asyncio.to_thread(time.sleep, 1000)",
        "while True:\n    try:\n        await asyncio.sleep(1000)\n    except:\n        pass",
    ],
    ids=["thread", "bare except"],
)
def test_the_command_ends_though_a_late_call_does_not(tmp_path, body):
    words = [f"bots=[{waiting_bot(tmp_path, body)},raiser]", "hands=2", "clock.seconds=0.05"]
    words += ["cluster=inline", f"out={tmp_path / 'out'}"]
    subprocess.run([sys.executable, "-m", "tournament", "run", *words], timeout=90, check=True)


@SLOW
def test_a_bot_that_always_crashes_is_disqualified(tmp_path, play):
    bot = waiting_bot(tmp_path, "os._exit(3)")
    run = play(bots=[bot, "raiser"], cluster="local", **{"disqualify.crashes": 9})
    assert run.standings.filter(bot="mine")["disqualified"].item()


@SLOW
def test_a_crash_in_a_thread_is_the_fault_of_that_call(tmp_path, play):
    body = "if obs.hole[0].rank < 5 and obs.round == 1:\n    {}\nroll = 0.5\ntime.sleep(0.01)"
    keys = {"hands": 16, "disqualify.share": 9, "bots.mine.resources.concurrency": 4}
    crashing, raising = (
        play(
            bots=[waiting_bot(tmp_path / on, body.format(end), is_async=False), "caller"],
            cluster=on,
            **keys,
        ).incidents.sort("hand")
        for on, end in (("local", "os._exit(3)"), ("inline", "raise KeyError"))
    )
    assert set(crashing["kind"]) == {"crash"}
    assert crashing.select("hand", "seat").equals(raising.select("hand", "seat"))


@SLOW
def test_a_bug_that_all_tables_meet_together_is_no_outage(tmp_path, play):
    body = "await asyncio.sleep(0)\nif obs.board:\n    raise KeyError\nroll = 0.5"
    run = play(bots=[waiting_bot(tmp_path, body), "caller"], **{"clock.outage_seconds": 1})
    assert run.standings.filter(bot="mine")["disqualified"].item()


@SLOW
def test_one_question_that_breaks_the_service_does_not_stop_a_short_run(
    tmp_path, play, monkeypatch
):
    monkeypatch.setattr(service, "_MOST_ALONE", 1000)
    body = """
Mine.breaking = getattr(Mine, "breaking", str(obs))
if str(obs) == Mine.breaking:
    raise TimeoutError
await asyncio.sleep(0.001)"""
    run = play(bots=[waiting_bot(tmp_path, body), "caller"], **{"clock.outage_seconds": 0.5})
    assert run.incidents["kind"].to_list() == ["exception"]


@SLOW
def test_no_question_is_put_again_before_retry_after(tmp_path, play):
    bot = waiting_bot(
        tmp_path, "print('asked', file=open(FLAG, 'a'), flush=True)\nraise Unavailable('', 1000)"
    )
    with pytest.raises(RunError, match="no answer from its service"):
        play(bots=[bot, "caller"], hands=1, **{"clock.outage_seconds": 0.1})
    assert (tmp_path / "flag.txt").read_text() == "asked\n"


@SLOW
def test_an_answer_is_saved_before_a_slow_opponent_thinks(tmp_path, play):
    """The opponent notes how many of the other's answers a kill would lose."""
    head = f"""
import sqlite3, time
def unsaved():
    with open({str(tmp_path / "log.txt")!r}, "a+") as log:
        log.seek(0)
        given = len(log.readlines())
    found = sqlite3.connect({str(tmp_path / "out" / PENDING)!r}).execute("SELECT * FROM pending")
    return given - sum(row[3].count(b'"bot": 0') for row in found)"""
    body = """
if obs.board:
    print("unsaved", unsaved())
time.sleep(0.3)
return Action.call()"""
    other = write_bot(tmp_path / "other/other.py", body, head)
    members = "def __init__(self):\n    self.seen, self.rng = [], __import__('random').Random(1)"
    bots = [waiting_bot(tmp_path, "roll = 0.5", members), {"other": {"file": str(other)}}]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tournament.execute.run_loop.audit_early", lambda *_: Findings())
        run = play(bots=bots, hands=1, out=tmp_path / "out")
    assert answers(tmp_path).total() == 4
    assert (run.path / "logs/other.log").read_text().count("unsaved 0") == 3


@SLOW
@pytest.mark.parametrize("failure", ["KeyboardInterrupt", "ConnectionError"])
def test_the_views_that_a_bot_keeps_are_remembered(tmp_path, play, cli, failure):
    members = """
class Tally:
    hands = 0
def __init__(self):
    self.seen, self.views, self.tally = [], [], self.Tally()
def hand_ended(self, result):
    self.views.append(result)
    self.tally.hands += 1"""
    body = f"""
self.views.append(obs)
if Mine.asked == 25 and os.path.exists(FLAG):
    os.remove(FLAG)
    raise {failure}
{PAUSE}
roll = sum(len(view.history) + view.hole[0].rank for view in self.views) + self.tally.hands
roll = roll % 7 / 7"""
    keys = {"bots": [waiting_bot(tmp_path, body, members), "caller"], "hands": 40}
    calm = play(**keys)
    (tmp_path / "flag.txt").touch()
    with suppress(KeyboardInterrupt):
        play(**keys, out=tmp_path / "out")
    assert not (tmp_path / "flag.txt").exists()
    assert cli("resume", tmp_path / "out", "cluster=inline")[0] == 0
    assert tournament.load(tmp_path / "out").digest == calm.digest
    assert calm.incidents.is_empty()


@dataclass(slots=True)
class Slotted:
    hands: int = 0


def test_slots_are_remembered():
    bot, later = Slotted(), Slotted()
    memory = Memory(bot, Rng(), Slotted(), {})
    bot.hands = 3
    Memory(later, Rng(), Slotted(), {}).restore(memory.saved())
    assert later.hands == 3
    memory.restore(b"")
    assert bot.hands == 0


def test_what_all_tables_share_stays_shared():
    spent = {"calls": 0}

    class Sharing:
        def __init__(self):
            self.spent, self.seen = spent, []

    bot, later = Sharing(), Sharing()
    memory = Memory(bot, Rng(), Sharing(), {})
    spent["calls"] += 1
    bot.seen.append(spent)
    saved = memory.saved()
    memory.restore(b"")
    assert bot.spent is spent
    assert bot.seen == []
    Memory(later, Rng(), Sharing(), {}).restore(saved)
    assert later.spent is later.seen[0] is spent


@SLOW
def test_no_damaged_byte_of_the_saved_answers_gives_a_wrong_one(tmp_path):
    pieces = {"table (0, 1) 0 calls 000000000000": b"one", "table (0, 1) 1 part": b"two"}
    with closing(Pending(tmp_path)) as pending:
        for name, content in pieces.items():
            pending.put(3, name, content)
    sound = (tmp_path / PENDING).read_bytes()
    for at in [at for at, byte in enumerate(sound) if byte and at != 18]:  # It says read-only.
        for flip in (1, 128):
            (tmp_path / PENDING).write_bytes(
                sound[:at] + bytes([sound[at] ^ flip]) + sound[at + 1 :]
            )
            with closing(Pending(tmp_path)) as pending:
                assert pending.rows() in ([], [3])
                assert pending.items(3).items() <= pieces.items()
                pending.put(4, "more", b"")
