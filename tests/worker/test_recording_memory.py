"""However many hands a block records, only a piece of them is in memory."""

import subprocess
import sys

import polars as pl
import pytest
from support import write_bot

from tournament import load
from tournament.worker import worker

SLOW_EVENTS = ["format=sit_and_go", "format.events=2", "bots=[folder,folder]"]
# Runs the command, and ends it if it has held more than a gigabyte.
CAPPED = """if True:
    import os, resource, sys, threading, time
    from tournament.cli import main
    def watch():
        unit = 1 if sys.platform == "darwin" else 1024
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit < 1e9:
            time.sleep(0.05)
        os._exit(99)
    threading.Thread(target=watch, daemon=True).start()
    sys.exit(main(sys.argv[1:]))
"""
# On Linux a child starts with its parent's peak of memory, so a small process comes between.
SHELL = ["sh", "-c", '"$@"; exit $?', "sh"]


def test_a_sample_keeps_the_first_5000_hands_of_a_long_event(play, cli):
    run = play(*SLOW_EVENTS, "format.level_hands=1000")
    assert run.manifest["hands_played"] > 12_000
    counts = run.hands.group_by("event").len().sort("event").collect()
    assert counts.rows() == [(0, 5000), (1, 5000)]
    assert cli("show", run.path, 5001)[1].startswith("Hand 5001,")


@pytest.mark.parametrize("format", ["round_robin", "ring"])
def test_hands_are_the_same_however_small_the_pieces(play, monkeypatch, tmp_path, format):
    failing = write_bot(tmp_path / "m.py", "return 1 / 0")
    keys = {"bots": ["random", "tight", "caller", failing], "format": format, "seats": 2}
    whole = play(**keys, record="all", hands=400).hands.collect()
    monkeypatch.setattr(worker, "PIECE_BYTES", 20_000)
    assert play(**keys, record="all", hands=400).hands.collect().equals(whole)


@pytest.mark.slow
@pytest.mark.parametrize("is_native", [True, False])
def test_pieces_come_whole_from_workers(play, tmp_path, is_native):
    other = "caller" if is_native else write_bot(tmp_path / "m.py")
    keys = {"bots": ["random", other], "record": "all", "hands": 80_000, "match_length": 20_000}
    on_ray = play(**keys, luck=False, cluster="local").hands.collect()
    assert len(on_ray) == 80_000
    assert on_ray.equals(play(**keys, luck=False).hands.collect())


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        [*SLOW_EVENTS, "format.level_hands=1e5"],
        ["format=multi_table", "format.entrants=50000", "format.events=1", "record=all"],
        ["bots=[raiser,raiser]", "stack=2000000", "hands=128", "record=all"],
    ],
)
def test_huge_blocks_are_recorded_within_a_gigabyte(tmp_path, words):
    command = ["run", *words, "seed=1", "cluster=inline", f"out={tmp_path / 'out'}"]
    assert subprocess.run([*SHELL, sys.executable, "-c", CAPPED, *command]).returncode == 0
    run = load(tmp_path / "out")
    if "record=all" in words:
        assert run.hands.select(pl.len()).collect().item() == run.manifest["hands_played"]
