"""Each bot's decisions are counted and timed. A sleep is a lower bound however busy the machine."""

import json
import shutil
from collections import Counter

import polars as pl
import pytest
from support import ROOT, write, write_bot

from tournament import load

COLUMNS = ["bot", "decisions", "mean_seconds", "slowest_seconds"]
NAP = "time.sleep(0.002)\nreturn Action.call()"
MOVES = {"fold", "check", "call", "bet", "raise"}
BATCHED = """
    import time
    import numpy as np
    from tournament import BatchBot

    class Mine(BatchBot):
        def act(self, batch):
            began = time.perf_counter()
            time.sleep(0.002)
            with open({log!r}, "a") as log:
                print(len(batch), time.perf_counter() - began, file=log)
            return np.ones(len(batch), int)
"""


def times_of(run, bot):
    return run.decision_times.row(by_predicate=pl.col("bot") == bot, named=True)


def recorded_moves(run):
    moves = Counter()
    for hand in run.hands.collect().iter_rows(named=True):
        moves.update(hand["bots"][each["seat"]] for each in hand["events"] if each["kind"] in MOVES)
    return moves


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"hands": 16},
        {"hands": 16, "isolate": True},
        {"hands": 16, "format": "ring", "match_length": 4},
        {"format": "sit_and_go", "format.events": 2, "seats": 2},
        {"hands": 16, "cluster": "local"},
    ],
    ids=str,
)
def test_the_table_has_the_decisions_that_the_hands_show(play, tmp_path, keys):
    slow = write_bot(tmp_path / "slow.py", NAP, "import time")
    run = play(bots=[slow, "raiser"], record="all", **keys)
    assert (run.decision_times.columns, run.decision_times["bot"].to_list()) == (COLUMNS, ["slow"])
    times = times_of(run, "slow")
    assert times["decisions"] == recorded_moves(run)["slow"] > 0
    assert 0.002 <= times["mean_seconds"] <= times["slowest_seconds"]


@pytest.mark.slow
def test_a_program_is_timed(play):
    run = play(bots=[ROOT / "examples/entries/odds", "caller"], record="all", hands=16)
    assert times_of(run, "odds")["decisions"] == recorded_moves(run)["odds"]
    assert times_of(run, "odds")["mean_seconds"] > 0


def test_one_long_decision_among_many_quick_ones_is_found_and_counted_once(play, tmp_path):
    log = tmp_path / "taken"
    act = f"""
        if next(calls) == 50_000:
            began = time.perf_counter()
            time.sleep(0.3)
            open({str(log)!r}, "w").write(str(time.perf_counter() - began))
        return CALL
    """
    head = "import itertools, time\ncalls, CALL = itertools.count(), Action.call()"
    bot = write_bot(tmp_path / "rare.py", act, head)
    run = play(bots=[bot, "caller"], hands=16_000, record="none", luck=False)
    times, taken = times_of(run, "rare"), float(log.read_text())
    assert times["decisions"] == 4 * 16_000  # Each hand is checked down.
    assert times["slowest_seconds"] >= taken
    assert taken <= times["mean_seconds"] * times["decisions"] < 64 * taken


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", [{}, {"format": "ring", "match_length": 4}, {"batch_size": 1}])
def test_a_batch_bots_time_is_its_batchs_over_its_rows(play, tmp_path, keys):
    log = tmp_path / "log"
    bot = write(tmp_path / "batched.py", BATCHED.format(log=str(log)))
    run = play(bots=[bot, "caller"], hands=64, record="all", **keys)
    times = times_of(run, "batched")
    assert times["decisions"] == recorded_moves(run)["batched"]
    rows = seconds = 0
    for line in reversed(log.read_text().splitlines()):  # The first are from its preflight.
        if rows < times["decisions"]:
            rows, seconds = rows + int(line.split()[0]), seconds + float(line.split()[1])
    assert seconds <= times["mean_seconds"] * rows <= run.manifest["play_seconds"]


@pytest.mark.slow
def test_times_survive_resume_and_are_not_verified_by_playing(cli, play, tmp_path):
    slow = write_bot(tmp_path / "slow.py", NAP, "import time")
    first = play(bots=[slow, "caller"], hands=16, match_length=4)
    assert times_of(first, "slow")["decisions"] == 4 * 16
    status, out, _ = cli("resume", first.path, "hands=40")
    run = load(first.path)
    assert (status, times_of(run, "slow")["decisions"]) == (0, 4 * 40)
    assert "Time a decision:\nbot   decisions" in out
    assert '<table id="decision_times">' in (run.path / "report.html").read_text()
    assert cli("verify", run.path, "--sample", 1)[0] == 0
    assert cli("export", run.path, "times.csv", "--table", "decision_times")[0] == 0
    assert pl.read_csv("times.csv")["bot", "decisions"].rows() == [("slow", 160)]


def test_times_that_are_not_numbers_are_a_damaged_manifest(cli, play):
    path = play(bots=["caller", "raiser"]).path / "manifest.json"
    content = json.loads(path.read_text())
    for wrong in (3, {"a": 3}, {"a": dict.fromkeys(["decisions", "seconds"], "many")}):
        path.write_text(json.dumps(content | {"decision_times": wrong}))
        assert "is damaged" in cli("report", path.parent)[2]


def test_built_in_bots_and_format_3_have_no_times(play, tmp_path):
    old = shutil.copytree(ROOT / "tests/stored_runs/format_3_ring", tmp_path / "old")
    for run in (play(bots=["caller", "raiser"]), load(old)):
        assert (run.decision_times.columns, len(run.decision_times)) == (COLUMNS, 0)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("wait", "count"),
    [
        ("end = time.process_time() + 0.025\nwhile time.process_time() < end: pass", 0),
        ("time.sleep(0.05)", 1),
    ],
    ids=["computes", "sleeps"],
)
def test_a_bot_that_waits_is_told_once_of_async(play, tmp_path, capsys, wait, count):
    bot = write_bot(tmp_path / "mine.py", f"{wait}\nreturn Action.fold()", "import time")
    play(bots=[bot, "raiser"], hands=6, match_length=1)
    err = capsys.readouterr().err
    assert err.count("`async def act`, or bots.mine.resources.concurrency=16") == count
