"""A full disk is named by its path, and what is left does not block the retry."""

import errno
import os
import re
import resource
import shlex
from contextlib import contextmanager
from itertools import count

import polars as pl
import pytest
from support import write_bot

from tournament import load
from tournament.store.files import write_tables

RUN = ["run", "bots=[caller,mine.py]", "hands=8", "seed=1", "cluster=inline"]
NAMED = r"error: cannot write \S*out\S*: "


@pytest.fixture(autouse=True)
def _bot(tmp_path):
    write_bot(tmp_path / "mine.py")


@contextmanager
def full_after(files):
    """That many files reach the disk, and then no more."""
    written = count()

    def fsync(_):
        if next(written) >= files:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        yield


@contextmanager
def no_file_over(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def fill_and_retry(cli, files, *words):
    """Whether the disk filled. The retry is what the message says, or else the same command."""
    with full_after(files):
        status, _, err = cli(*words)
    if status:
        assert status == 1
        assert re.search(NAMED, err), err
        advice = re.search(r"tournament (resume .*)", err)
        assert cli(*(shlex.split(advice[1]) if advice else words))[0] == 0, err
    return bool(status)


@pytest.mark.parametrize("step", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_a_run_wherever_the_disk_fills(cli, step):
    digests = []
    for files in count(0, step):
        has_filled = fill_and_retry(cli, files, *RUN, f"out=out{files}")
        digests.append(load(f"out{files}").digest)
        if not has_filled:
            break
    assert (len(digests) > 2, len(set(digests))) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("step", [13, pytest.param(1, marks=pytest.mark.slow)])
def test_a_sweep_wherever_the_disk_fills(cli, step):
    tables = []
    for files in count(6 % step, step):
        has_filled = fill_and_retry(cli, files, *RUN, "-m", "limit=pot,fixed", f"out=out{files}")
        tables.append(pl.read_parquet(f"out{files}/runs.parquet"))
        if not has_filled:
            break
    assert len(tables) > 2
    assert all(table.equals(tables[-1]) for table in tables)


@pytest.mark.slow
def test_a_resume_that_makes_a_run_longer(cli):
    cli(*RUN, "out=out")
    for files in range(3):
        assert fill_and_retry(cli, files, "resume", "out", f"hands={16 * (files + 1)}")
        assert load("out").manifest["hands_played"] == 16 * (files + 1)


@pytest.mark.parametrize(
    "command", ["report out", "export out out.phhs", "export out out.csv", "handout out outs"]
)
def test_what_is_made_from_a_run(cli, tmp_path, command):
    cli(*RUN, "out=out")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with no_file_over(100):
        status, _, err = cli(*command.split())
    assert (status, bool(re.search(NAMED, err))) == (1, True), err
    for mark in tmp_path.glob("out/handed_out/*"):  # It is made before any hand is written.
        mark.unlink()
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert cli(*command.split())[0] == 0


def test_a_table_that_is_written_in_pieces(tmp_path):
    frame = pl.DataFrame({"n": pl.int_range(100_000, eager=True).shuffle(1)})
    with no_file_over(1000), pytest.raises(OSError, match=r"too large.*places\.parquet"):
        write_tables([(tmp_path / "places.parquet", iter([frame, frame]))])
    write_tables([(tmp_path / "places.parquet", iter([frame, frame]))])
    assert pl.read_parquet(tmp_path / "places.parquet").equals(frame.vstack(frame))
