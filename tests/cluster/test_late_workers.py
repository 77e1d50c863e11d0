"""Stalled workers and killed runs, with the real command and the real Ray."""

import shutil
import sys
from contextlib import closing, suppress

import pytest
from processes import COMMAND, descendants, finish, kill_all, started, wait_until
from support import write_bot

from tournament import load
from tournament.store.pending import PENDING, Pending

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc"),
]

# Each hand is noted with its cards. The bot stalls at those in STALL, for as many tries as TRIES.
ACT = """
    if not obs.board:
        cards = "".join(obs.hole)
        with open(os.environ["CALLS"], "a") as calls:
            print(cards, file=calls)
        print("holding", cards)
        time.sleep(0.04)  # So that each block is a task.
        for attempt in range(int(os.environ["TRIES"]) if cards == os.environ["STALL"] else 0):
            with contextlib.suppress(FileExistsError):
                os.mkdir(f"{os.environ['CALLS']}.{attempt}")
                time.sleep(500)
    return Action.fold() if obs.to_call and obs.hole[0][0] < "5" else Action.call()
"""
KEYS = ["seats=2", "hands=80", "match_length=2", "seed=1", "clock.seconds=600", "record=all"]


@pytest.fixture
def setup(tmp_path, play, monkeypatch):
    """The command's words, its environment, and the same run with no stall."""
    bot = write_bot(tmp_path / "mine.py", ACT, "import contextlib, os, time")
    words, calls = [f"bots=[{bot},caller]", *KEYS], tmp_path / "calls"
    for name, value in {"CALLS": str(calls), "TRIES": "0", "STALL": ""}.items():
        monkeypatch.setenv(name, value)
    whole = play(*words, hands=80)
    calls.unlink()
    return [*words, f"out={tmp_path}/out"], {"STALL": min(held_only_in(whole, range(3, 4)))}, whole


def held_only_in(run, blocks):
    """The bot's cards in those blocks, less any that it holds in another too."""
    inside, outside = set(), set()
    for hand in run.hands.collect().rows(named=True):
        cards = hand["hole"][hand["bots"].index("mine")].replace(" ", "")
        (inside if hand["block"] in blocks else outside).add(cards)
    return inside - outside


def test_a_stalled_task_is_played_by_another_worker(tmp_path, setup):
    words, stall, whole = setup
    env = stall | {"TRIES": "1"}
    status, _, err = finish(tmp_path, *COMMAND, "run", *words, "cluster.workers=2", env=env)
    assert status == 0, err
    assert (tmp_path / "calls.0").exists()
    assert load(tmp_path / "out").digest == whole.digest
    logs = [(run / "logs/mine.log").read_text() for run in (tmp_path / "out", whole.path)]
    assert sorted(logs[0].splitlines()) == sorted(logs[1].splitlines())


def test_blocks_past_a_stalled_one_outlast_a_kill(tmp_path, setup):
    words, stall, whole = setup
    out, calls = tmp_path / "out", tmp_path / "calls"

    with started(
        tmp_path, *COMMAND, "run", *words, "cluster.workers=3", env=stall | {"TRIES": "9"}
    ) as process:
        wait_until(lambda: {*range(8, 20)} <= {*saved_rows(out, tmp_path / "copy")}, process)
        kill_all(descendants(process.pid))
    assert load(out).manifest["hands_played"] <= 12
    calls.unlink()
    status, _, err = finish(tmp_path, *COMMAND, "resume", out, "cluster=inline")
    assert status == 0, err
    asked = set(calls.read_text().split())
    assert stall["STALL"] in asked
    assert held_only_in(whole, range(8, 20)).isdisjoint(asked)
    assert load(out).digest == whole.digest
    assert load(out).hands.collect().equals(whole.hands.collect())


def saved_rows(run, copy):
    """From a copy, since the run is writing its own."""
    copy.mkdir(exist_ok=True)
    with suppress(OSError):
        shutil.copy(run / PENDING, copy)
        with closing(Pending(copy)) as pending:
            return pending.rows()
    return []
