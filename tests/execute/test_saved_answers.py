"""A bot that waits is asked nothing twice, and loses no hand to its service."""

import os
import signal
import subprocess
import sys
import time
from urllib.error import HTTPError, URLError

import pytest
from support import write_bot
from waiting import ALIKE, PAUSE, answers, waiting_bot

import tournament
from tournament import RunError, Unavailable
from tournament.bots.outages import is_outage
from tournament.worker.waiting import service

LEARNER = """
async def hand_ended(self, result):
    self.seen.append(result.payouts[result.seat])
"""
OPPONENT = """
self.calls = getattr(self, "calls", 0) + 1
return Action.fold() if self.calls % 5 == 0 or random.random() < 0.1 else Action.call()
"""
KEYS = ALIKE | {"hands": 40, "match_length": 10}


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(service, "_FIRST_PAUSE", 0.002)


def bots(folder, body=PAUSE):
    other = write_bot(folder / "other/other.py", OPPONENT, "import random")
    return [waiting_bot(folder, body, LEARNER), str(other)]


def resumed(cli, out):
    status, _, errors = cli("resume", out, "cluster=inline")
    assert status == 0, errors
    return tournament.load(out)


def assert_as_undisturbed(run, tmp_path, play, keys=KEYS):
    """The same hands, and the same questions as often. Nothing that follows asks any more."""
    assert run.digest == play(bots=bots(tmp_path / "calm"), **keys).digest
    assert answers(tmp_path) == answers(tmp_path / "calm")
    assert run.incidents.is_empty()


def test_resume_goes_on_from_the_middle_of_a_hand(tmp_path, play, cli):
    body = f"if Mine.asked == 30:\n    raise KeyboardInterrupt\n{PAUSE}"
    with pytest.raises(KeyboardInterrupt):
        play(bots=bots(tmp_path, body), out=tmp_path / "out", **KEYS)
    stops = 1
    while cli("resume", tmp_path / "out", "cluster=inline")[0] and stops < 20:
        stops += 1
    assert 2 < stops < 20
    assert cli("verify", tmp_path / "out", "cluster=inline")[0] == 0
    assert cli("show", tmp_path / "out", 3)[0] == 0
    assert_as_undisturbed(tournament.load(tmp_path / "out"), tmp_path, play)


def test_a_longer_run_goes_on_from_the_middle_of_a_match(tmp_path, play, cli):
    short = play(bots=bots(tmp_path), **KEYS | {"hands": 26})
    assert cli("resume", short.path, "hands=40", "cluster=inline")[0] == 0
    assert_as_undisturbed(tournament.load(short.path), tmp_path, play)
    assert not (short.path / "pending.sqlite").exists()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "error",
    ["KeyError('choices')", "ConnectionRefusedError()", "Unavailable('busy', 0.01)"],
)
def test_an_outage_is_waited_out(tmp_path, play, error):
    body = f"is_down = 30 < Mine.asked < 70\n{PAUSE}\nif is_down:\n    raise {error}"
    keys = KEYS | {"match_length": 1}
    assert_as_undisturbed(play(bots=bots(tmp_path, body), **keys), tmp_path, play, keys)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("failure", ["raise ConnectionResetError", "await asyncio.sleep(1000)"])
def test_a_long_outage_stops_the_run_resumably(tmp_path, play, cli, failure):
    body = f"if Mine.asked > 30 and not os.path.exists(FLAG):\n    {failure}\n{PAUSE}"
    keys = KEYS | {"match_length": 1}
    limits = {"clock.outage_seconds": 0.1, "clock.seconds": 0.3}
    with pytest.raises(RunError, match=r"(?s)no answer from its service.*tournament resume"):
        play(bots=bots(tmp_path, body), out=tmp_path / "out", **keys, **limits)
    (tmp_path / "flag.txt").touch()
    assert_as_undisturbed(resumed(cli, tmp_path / "out"), tmp_path, play, keys)


def test_resume_takes_another_concurrency_and_clock_for_a_waiting_bot(tmp_path, play, cli):
    body = "Mine.open = getattr(Mine, 'open', 0) + 1\nawait asyncio.sleep(0)\nMine.open -= 1\n"
    body += "assert not (Mine.open and os.path.exists(FLAG))"
    run = play(bots=[waiting_bot(tmp_path, body), "caller"], hands=4)
    (tmp_path / "flag.txt").touch()
    words = "resume", run.path, "hands=12", "cluster=inline", "clock.outage_seconds=5"
    status, _, errors = cli(*words, "bots.caller.resources.concurrency=1")
    assert (status, "for a waiting bot" in errors) == (2, True)
    assert cli(*words, "bots.mine.resources.concurrency=1")[0] == 0
    assert tournament.load(run.path).incidents.is_empty()


def test_show_tells_a_fault_from_a_move(tmp_path, play, cli):
    run = play(bots=[waiting_bot(tmp_path, "raise KeyError('choices')"), "raiser"], hands=2)
    expected = "Fault: mine raised an exception, so the default stood in. KeyError: 'choices'"
    assert expected in cli("show", run.path, 1)[1]


def test_a_bot_that_never_answers_is_disqualified(tmp_path, play):
    run = play(bots=[waiting_bot(tmp_path, f"{PAUSE}\nraise KeyError"), "raiser"], hands=2000)
    assert run.standings.filter(bot="mine")["disqualified"].item()
    assert run.manifest["hands_played"] < 200


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("failure", "opponent"), [("raise ValueError", "raiser"), ("await asyncio.sleep(9)", "tight")]
)
def test_one_lucky_answer_makes_no_outage_of_the_rest(tmp_path, play, failure, opponent):
    noted = "print(obs.hole, roll, len(obs.history), file=open(FLAG, 'a'), flush=True)"
    body = f"is_first = Mine.asked == 1\n{noted}\n{PAUSE}\nif not is_first:\n    {failure}"
    keys = {"hands": 300, "clock.seconds": 0.2, "clock.outage_seconds": 1}
    run = play(bots=[waiting_bot(tmp_path, body), opponent], **keys)
    questions = (tmp_path / "flag.txt").read_text().splitlines()
    assert len(set(questions)) == len(questions)
    assert run.standings.filter(bot="mine")["disqualified"].item()


def test_the_first_error_of_an_outage_is_told_at_once(tmp_path, play, capsys):
    bot = waiting_bot(tmp_path, "if Mine.asked < 9:\n    raise Unavailable('no key')")
    play(bots=[bot, "caller"], hands=4)
    assert capsys.readouterr().err.count("Unavailable: no key") == 1


@pytest.mark.slow
def test_a_bot_that_blocks_the_loop_is_told_so(tmp_path, play, capsys):
    play(bots=[waiting_bot(tmp_path, "time.sleep(0.2)"), "caller"], hands=6)
    assert capsys.readouterr().err.count("mine blocks in an `async def`") == 1


def test_what_is_an_outage():
    def caused(cause):
        error = RuntimeError()
        error.__cause__ = cause
        return error

    def http(status):
        return HTTPError("", status, "", {}, None)

    down = [http(429), http(503), http(401), TimeoutError(), Unavailable(), BrokenPipeError()]
    own = [http(400), http(404), FileNotFoundError(), KeyError(), URLError("unknown url type")]
    assert all(map(is_outage, [*down, *map(caused, down)]))
    assert not any(map(is_outage, [*own, *map(caused, own)]))


def test_a_key_reaches_no_file(tmp_path, play, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    body = """
self.headers = {"key": os.environ["SOME_API_KEY"]}
print(self.headers)
if Mine.asked == 60:
    raise KeyboardInterrupt
await asyncio.sleep(0)
if roll > 1:
    raise ValueError(self.headers)
return Action.call(note=str(self.headers))"""
    with pytest.raises(KeyboardInterrupt):
        play(bots=bots(tmp_path, body), out=tmp_path / "out", **KEYS)
    # No row is finished, so no file is compressed.
    saved = b"".join(p.read_bytes() for p in (tmp_path / "out").rglob("*") if p.is_file())
    assert b"0123456789" not in saved
    assert b"ValueError: {'key': '$SOME_API_KEY'}" in saved
    assert b"""note": "{'key': '$SOME_API_KEY'}""" in saved


def command(*words):
    return subprocess.Popen(
        [sys.executable, "-m", "tournament", *map(str, words)],
        start_new_session=True,
        stdout=subprocess.DEVNULL,
    )


@pytest.mark.slow
@pytest.mark.parametrize("cluster", ["inline", "local"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_loses_only_the_last_two_seconds(tmp_path, play, cli, cluster, stop):
    """The bot answers 40 questions, and then none for two seconds."""
    body = f"if Mine.asked > 40 and not os.path.exists(FLAG):\n    await asyncio.sleep(99)\n{PAUSE}"
    words = [f"{key}={value}" for key, value in KEYS.items()]
    words += [f"bots=[{','.join(bots(tmp_path, body))}]", "seed=1", "clock.seconds=1000"]
    with command("run", *words, f"cluster={cluster}", f"out={tmp_path / 'out'}") as process:
        while answers(tmp_path).total() < 40:
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(2)
        os.killpg(process.pid, stop)
    (tmp_path / "flag.txt").touch()
    assert_as_undisturbed(resumed(cli, tmp_path / "out"), tmp_path, play)


@pytest.mark.slow
def test_a_lost_worker_is_replaced_and_a_crash_is_a_fault(tmp_path, play):
    body = f"""
if Mine.asked > 40 and not os.path.exists(FLAG):
    await asyncio.sleep(2)
    open(FLAG, "w").close()
    os.kill(os.getppid(), 9)
    time.sleep(99)
{PAUSE}"""
    assert_as_undisturbed(play(bots=bots(tmp_path, body), cluster="local", **KEYS), tmp_path, play)
    crashing = waiting_bot(tmp_path / "crash", f"{PAUSE}\nif roll > 1.15:\n    os._exit(3)")
    run = play(bots=[crashing, "caller"], cluster="local", **KEYS, **{"disqualify.share": 9})
    assert set(run.incidents["kind"]) == {"crash"}
    assert run.manifest["hands_played"] == 40
