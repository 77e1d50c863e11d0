"""A sweep that stops is resumed as a whole."""

import shutil

import polars as pl
import pytest
from support import write_bot

from tournament import load
from tournament.execute.run_writer import RunWriter

SWEEP = ["run", "-m", "bots=[caller,mine.py]", "bots.mine.k=1,2,3", "seed=1", "cluster=inline"]


@pytest.fixture
def stopped(cli, tmp_path, monkeypatch):
    """The sweep `part` is interrupted in its second run. Gives what it printed."""
    act = "return Action.call() if self.rng.random() * self.k < 1 else Action.fold()"
    act += " if obs.to_call else Action.call()"
    write_bot(tmp_path / "mine.py", act, members="def __init__(self, k): self.k = k")
    add = RunWriter.add

    def add_or_stop(writer, played):
        add(writer, played)
        if writer.folder.name == "1":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(RunWriter, "add", add_or_stop)
        status, out, _ = cli(*SWEEP, "hands=256", "max_block=1", "out=part")
    assert (status, load("part/2").manifest["hands_played"]) == (130, 0)
    return out


@pytest.mark.slow
def test_a_resumed_sweep_is_as_one_that_never_stopped(cli, tmp_path, monkeypatch, stopped):
    assert "tournament resume part\n" in stopped
    assert "tournament resume part" in cli(*SWEEP, "out=part")[2]
    whole = cli(*SWEEP, "hands=256", "max_block=1", "out=whole")[1]
    (tmp_path / "mine.py").unlink()
    monkeypatch.chdir(tmp_path / "part")
    status, out, _ = cli("resume", ".")
    assert (status, "Run 0" in out, "Run 2: bots.mine.k=3" in out) == (0, False, True)
    assert out.partition("runs.parquet")[2] == whole.partition("runs.parquet")[2] != ""
    assert pl.read_parquet("runs.parquet").equals(pl.read_parquet("../whole/runs.parquet"))
    assert [load(n).digest for n in "012"] == [load(f"../whole/{n}").digest for n in "012"]


@pytest.mark.slow
def test_a_new_length_is_for_every_run(cli, stopped):
    assert cli("resume", "part", "hands=320")[0] == 0
    assert pl.read_parquet("part/runs.parquet")["hands"].to_list() == [320] * 6


def test_a_sweep_that_cannot_go_on_says_why(cli, tmp_path, stopped):
    assert "differ in bots.mine.k" in cli("resume", "part", "bots.mine.k=4")[2]
    shutil.rmtree(tmp_path / "part/2")
    assert "part/2 has no config" in cli("resume", "part")[2]
    (tmp_path / "part/sweep.json").write_text('{"runs": []}')
    assert "sweep.json is damaged" in cli("resume", "part")[2]


def test_a_run_that_was_worse_fails_the_resumed_sweep_too(cli, tmp_path):
    words = ["format=gauntlet", "bots=[tight,folder],[folder,tight]", "field=caller", "hands=6400"]
    assert cli("run", "-m", *words, "fail_if_worse=true", *SWEEP[-2:], "out=m")[0] == 1
    (tmp_path / "m/1/report.html").unlink()
    status, _, err = cli("resume", "m")
    assert (status, "run 0: worse than tight: folder" in err) == (1, True)


def test_a_run_that_is_refused_is_named(cli):
    status, _, err = cli("run", "-m", "variant=holdem,stud7", "seats=10", "cluster=inline")
    assert (status, err.endswith("(Run 1: variant=stud7)\n")) == (2, True)
