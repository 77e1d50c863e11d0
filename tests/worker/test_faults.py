"""Bots that fail without ending their process."""

import os
import random
import threading

import numpy as np
import polars as pl
import pytest
from support import by_bot, write_bot

from tournament import load

QUICK = ["cluster=inline", "hands=200", "out=out", "seed=1"]
# Long enough that a busy machine makes no sound decision late.
CLOCK = {"clock.seconds": 0.25}
PLAYS_ON = {"disqualify.faults": 1000}  # For a bot that fails in every hand.


@pytest.mark.mostly_slow(5)
@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("return 1 / 0", "exception"),
        ("raise SystemExit", "exception"),
        ("return self.act(obs)", "exception"),
        ("raise type('E', (Exception,), {'__str__': lambda _: 1 / 0})()", "exception"),
        ("raise ValueError('\\udc80' * 10_000)", "exception"),
        ("return type('A', (), {'__repr__': lambda _: 1 / 0})()", "exception"),
        ("return Action.raise_to(10**6)", "illegal_action"),
        ("return Action.give_up(obs.hole)", "illegal_action"),
        ("return None", "wrong_type"),
        ("return 'call'", "wrong_type"),
    ],
)
def test_a_fault_is_a_check_or_a_fold(play, tmp_path, act, kind):
    bot = write_bot(tmp_path / "folder.py", act)
    run = play(PLAYS_ON, bots=[bot, "raiser"], hands=20)
    assert run.digest == play(bots=["folder", "raiser"], hands=20).digest
    # Against a raiser it decides once a hand.
    assert by_bot(run, "faults") == {"folder": 20, "raiser": 0}
    assert run.incidents["hand"].to_list() == list(range(20))
    assert run.incidents.select("bot", "kind").unique().rows() == [("folder", kind)]
    assert str(bot) in run.incidents["traceback"][0] or "__repr__" in act


@pytest.mark.parametrize(
    ("variant", "method"),
    [
        ("deuce_triple", "choose_draw"),
        ("craps", "choose_pass"),
        ("chameleon", "choose_swap"),
        ("chinese", "choose_rows"),
        ("stud7", "choose_bring_in"),
    ],
)
@pytest.mark.mostly_slow(2)
def test_a_fault_in_another_decision_is_the_default_choice(play, tmp_path, variant, method):
    bad = write_bot(tmp_path / "bad/mine.py", members=f"def {method}(self, obs): return 7")
    run = play(PLAYS_ON, bots=[bad, "random"], variant=variant)
    assert (
        run.digest == play(bots=[write_bot(tmp_path / "mine.py"), "random"], variant=variant).digest
    )
    assert f"in {method}" in run.incidents["traceback"][0]


def test_a_failed_constructor_folds_its_sitting_and_a_failed_hand_ended_changes_nothing(
    play, tmp_path
):
    members = "def __init__(self): assert self.rng.random() == Rng().random()"
    head = "from engine_ext.bindings.rng import Rng"
    run = play(
        PLAYS_ON,
        bots=[write_bot(tmp_path / "folder.py", "1 / 0", head, members), "raiser"],
        hands=128,
    )
    assert run.digest == play(bots=["folder", "raiser"], hands=128).digest
    assert by_bot(run, "faults")["folder"] == 4
    bot = write_bot(tmp_path / "caller.py", members="def hand_ended(self, result): 1 / 0")
    run = play(PLAYS_ON, bots=[bot, "raiser"], match_length=32)
    assert run.digest == play(bots=["caller", "raiser"]).digest
    assert by_bot(run, "faults")["caller"] == 200


def test_incidents_are_bounded_and_the_terminal_shows_the_first_of_each_kind(cli, tmp_path):
    write_bot(tmp_path / "mine.py", "return None if obs.button else 1 / 0")
    words = ["bots=[mine.py,raiser]", *QUICK, "hands=5000", "disqualify.faults=1e6", "record=none"]
    status, out, err = cli("run", *words)
    assert (status, err.count("warning:"), err.count("Traceback")) == (0, 2, 1)
    assert "returned the wrong type 2,500 times" in out
    assert by_bot(load("out"), "faults")["mine"] == 5000
    assert len(pl.read_parquet("out/incidents.parquet")) == 200
    assert "mine folds" in cli("show", "out", load("out").incidents["hand"][-1])[1]


RARE = "return 1 / 0 if obs.hole[0] == 'As' else Action.call()"


@pytest.mark.parametrize(("seats", "act"), [(2, RARE), (2, "1 / 0"), (3, RARE)])
def test_the_standings_are_as_if_a_disqualified_bot_had_never_entered(
    cli, play, tmp_path, seats, act
):
    bots, keys = ["caller", "random", "tight"], {"seats": seats, "hands": 3000, "luck": True}
    run = play({"disqualify.faults": 50}, bots=[*bots, write_bot(tmp_path / "m.py", act)], **keys)
    alone = play(bots=bots, max_block=run.config["max_block"], **keys)
    assert run.standings.head(3).equals(alone.standings)
    assert run.matchups.equals(alone.matchups)
    last = run.standings.row(3, named=True)
    assert (last["bot"], last["disqualified"], last["rate"], last["hands"]) == ("m", True, None, 0)
    assert run.incidents["kind"][-1] == "disqualified"
    assert run.manifest["hands_played"] < 2 * alone.manifest["hands_played"]
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize("keys", [{"seats": 6}, {"seats": 2, "format.max_matchups": 2}])
@pytest.mark.mostly_slow(1)
def test_the_others_take_a_disqualified_bots_seats(cli, play, tmp_path, keys):
    bots = ["caller", "random", "tight", write_bot(tmp_path / "m.py", RARE)]
    run = play(keys, {"disqualify.faults": 5}, bots=bots, hands=19_200)
    hands = by_bot(run, "hands")
    assert hands.pop("m") == run.standings["chips"].sum() == 0
    assert sum(hands.values()) > 0.9 * 19_200 * run.manifest["matchups"] * keys["seats"]
    assert max(hands.values()) < 1.05 * min(hands.values())
    assert cli("verify", run.path)[0] == 0


def test_a_run_ends_when_one_bot_is_left(cli, tmp_path):
    write_bot(tmp_path / "mine.py", "1 / 0")
    status, out, _ = cli("run", "bots=[mine.py,raiser]", *QUICK, "hands=1e9")
    assert (status, "disqualify.share=0.1" in out) == (0, True)
    assert by_bot(load("out"), "rate") == {"raiser": 75, "mine": None}


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "stall",
    [
        "while True: pass",
        "time.sleep(1000)",
        "with suppress(BaseException): time.sleep(1000)",
        "ctypes.PyDLL(None).system(b'sleep 0.6')",  # It holds the GIL.
    ],
)
def test_a_late_decision_is_a_fold(play, tmp_path, stall):
    head = "import ctypes, time; from contextlib import suppress"
    bot = write_bot(tmp_path / "folder.py", f"{stall}\nreturn Action.call()", head)
    run = play(CLOCK, PLAYS_ON, bots=[bot, "raiser"], hands=2)
    assert run.digest == play(bots=["folder", "raiser"], hands=2).digest
    assert run.incidents["kind"].to_list() == ["timeout"] * 2
    assert "longer than clock.seconds=0.25" in run.incidents["traceback"][0]


@pytest.mark.slow
def test_off_the_main_thread_a_late_decision_still_counts(play, tmp_path):
    bot, runs = (
        write_bot(tmp_path / "m.py", "time.sleep(0.6); return Action.call()", "import time"),
        [],
    )
    thread = threading.Thread(
        target=lambda: runs.append(play(CLOCK, PLAYS_ON, bots=[bot, "raiser"], hands=2))
    )
    thread.start()
    thread.join()
    assert by_bot(runs[0], "rate")["m"] == -75


@pytest.mark.slow
def test_a_model_loads_once_and_off_the_clock(play, tmp_path):
    head = f"""
        import functools, os, time
        @functools.cache
        def model(size):
            if os.getpid() != {os.getpid()}: return  # An audit's twin loads its own.
            time.sleep(0.5)
            print(size, file=open({str(tmp_path / "loads")!r}, "a"), flush=True)
    """
    bot = write_bot(tmp_path / "m.py", head=head, members="def __init__(self, size): model(size)")
    entry = {"file": bot, "resources": {"memory": "1MB"}}
    run = play(CLOCK, bots={"a": entry | {"size": 1}, "b": entry | {"size": 2}})
    assert ((tmp_path / "loads").read_text().split(), len(run.incidents)) == (["1", "2"], 0)
    assert run.config["bots"]["a"]["resources"]["memory"] == 1_000_000


@pytest.mark.parametrize("on_timeout", ["check_fold", "all_in_protection"])
@pytest.mark.slow
def test_verify_and_show_repeat_timeouts_that_would_not_happen_again(
    cli, play, tmp_path, on_timeout
):
    act = f"""
        self.count += 1
        luck = self.rng.random() + random.random()
        if self.count == 20 and os.path.exists({str(tmp_path / "busy")!r}):
            time.sleep(1000)
        return Action.call() if self.count % 3 or luck > 1 else Action.fold()
    """
    bot = write_bot(tmp_path / "m.py", act, "import os, random, time", "count = 0")
    keys = CLOCK | {
        "bots": [bot, "random"],
        "hands": 64,
        "on_timeout": on_timeout,
        "record": "none",
    }
    (tmp_path / "busy").touch()
    run = play(keys)
    (tmp_path / "busy").unlink()
    assert len(run.incidents) >= 2
    assert run.digest != play(keys).digest
    assert cli("verify", run.path)[0] == 0
    status, out, _ = cli("show", run.path, run.incidents["hand"][0])
    assert (status, "treated as all in" in out) == (0, on_timeout == "all_in_protection")


def test_a_bot_that_prints_floods_neither_the_terminal_nor_the_disk(cli, tmp_path):
    act = "print('\\x1b[2J' + 'x' * 300); log.warning('y'); return Action.call()"
    head = "import logging; log = logging.Logger('m'); log.addHandler(logging.StreamHandler())"
    write_bot(tmp_path / "m.py", act, head)
    _, out, err = cli("run", "bots=[m.py,caller]", *QUICK, "hands=2000")
    assert (err.count("[m] "), "\x1b" in err, "xxx" in out) == (11, False, False)
    log = (tmp_path / "out/logs/m.log").read_text()
    assert (len(log), log.splitlines()[1]) == (100_000, "y")


def test_the_global_generators_repeat_and_are_given_back(cli, play, tmp_path):
    head = "import random, numpy as np; BIAS = random.random() * np.random.rand()"
    act = "return Action.call() if random.random() + np.random.rand() > BIAS + 1 else Action.fold()"
    digests = set()
    for seed in (1, 2):
        random.seed(seed)
        run = play(bots=[write_bot(tmp_path / f"{seed}/m.py", act, head), "raiser"], hands=2000)
        assert random.random() == random.Random(seed).random()
        np.random.rand()
        digests.add(run.digest)
    assert len(digests) == 1
    assert cli("verify", run.path, "--sample", 3)[0] == 0


@pytest.mark.parametrize(
    ("act", "status", "words"),
    [
        ("return Action.call() if random.random() < 0.5 else Action.fold()", 0, "itself: yes"),
        ("return Action.call() if next(CALLS) % 7 else Action.fold()", 1, "itself: no"),
        ("return 1 / 0 if obs.round == 3 else Action.call()", 1, "Faults: it raised an exception"),
    ],
)
@pytest.mark.mostly_slow(1)
def test_check_bot(cli, tmp_path, act, status, words):
    write_bot(tmp_path / "m.py", act, "import itertools, random; CALLS = itertools.count()")
    done = cli("check-bot", "m.py", "variant=omaha", "hands=64")
    assert (done[0], words in done[1], "s on average" in done[1]) == (status, True, True), done
    assert [path.name for path in tmp_path.iterdir()] == ["m.py"]


def test_a_move_that_does_not_exist_names_those_that_do(play, tmp_path):
    run = play(PLAYS_ON, bots=[write_bot(tmp_path / "a.py", "return Action.check()"), "raiser"])
    assert "no attribute 'check'. The moves are fold(), call()" in run.incidents["message"][0]
