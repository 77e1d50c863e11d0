"""Starting a run over."""

import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from tournament import load
from tournament.store.clearing import clear_results


class Killed(BaseException):
    """Stands for the end of the process."""


def kill_at(patch, last):
    steps = count()

    def counted(function):
        def step(*args, **keys):
            if next(steps) >= last:
                raise Killed
            return function(*args, **keys)

        return step

    for name in ("rename", "rmdir", "mkdir"):
        patch.setattr(os, name, counted(getattr(os, name)))


def test_clearing_keeps_the_inputs_alone(play):
    run = play(bots=["caller", "random"])
    clear_results(run.path)
    left = {path.name for path in run.path.rglob("*") if path.is_file()}
    assert left == {".lock", "checksums.json", "config.yaml", "manifest.json"}


@pytest.mark.slow
def test_a_kill_while_clearing_leaves_a_folder_that_resumes(play, cli, tmp_path, monkeypatch):
    run = play(bots=["caller", "random"])
    for last in range(6):
        copy = shutil.copytree(run.path, tmp_path / f"copy{last}")
        with monkeypatch.context() as patch, suppress(Killed):
            kill_at(patch, last)
            clear_results(copy)
        assert cli("resume", copy)[0] == 0
        assert load(copy).digest == run.digest
        assert load(copy).hands.collect().equals(run.hands.collect())
        assert not (copy / ".discarded").exists()
