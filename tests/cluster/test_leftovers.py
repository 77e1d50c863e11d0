"""The temporary folders of killed runs are removed, and no others."""

import os
import shutil
import signal
import socket
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from processes import COMMAND, descendants, kill_all, started, wait_until
from support import write, write_bot

from tournament.processes import leftovers
from tournament.processes.groups import ProcessGroups
from tournament.processes.leftovers import clear_leftovers, hold


@pytest.fixture
def temp(monkeypatch):
    """A temporary folder of the test's own, whose path is short enough for Ray."""
    folder = tempfile.mkdtemp(dir="/tmp")
    monkeypatch.setattr(tempfile, "tempdir", folder)
    monkeypatch.setattr(leftovers, "SHORT_TEMP_DIR", folder)
    yield Path(folder)
    shutil.rmtree(folder)


def abandoned(folder):
    hold(folder).close()
    return write(folder / "inner/weights", "1")


def test_a_folder_goes_once_its_last_user_has(temp):
    first, second = hold(temp / "poker-a"), hold(temp / "poker-a")
    file = write(temp / "poker-a/inner/weights", "1")
    first.close()
    clear_leftovers()
    assert file.exists()
    second.close()
    clear_leftovers()
    assert list(temp.iterdir()) == []


def test_any_run_clears_them_but_not_a_live_runs(temp, play):
    gone = abandoned(temp / "poker-bots-0")
    with closing(ProcessGroups(None)) as groups:
        live = groups.new_folder()
        play()
        assert (gone.parent.parent.exists(), live.exists()) == (False, True)


def test_a_folder_that_only_has_such_a_name_stays(temp):
    files = [write(temp / "poker-tournament/README.md", "1"), write(temp / "poker-notes", "1")]
    clear_leftovers()
    assert all(file.exists() for file in files)


def test_no_link_is_followed(temp, tmp_path):
    kept = abandoned(tmp_path / "elsewhere")
    (temp / "poker-link").symlink_to(tmp_path / "elsewhere")
    abandoned(temp / "poker-a").with_name("link").symlink_to(tmp_path / "elsewhere")
    (temp / "poker-a/link").symlink_to(tmp_path / "elsewhere")
    clear_leftovers()
    assert (kept.exists(), os.listdir(temp)) == (True, ["poker-link"])
    with pytest.raises(FileExistsError):
        hold(temp / "poker-link")


@pytest.mark.parametrize(("module", "name"), [(os, "geteuid"), (socket, "gethostname")])
def test_that_of_another_user_or_machine_stays(temp, monkeypatch, module, name):
    kept, other = abandoned(temp / "poker-a"), getattr(module, name)() * 2 or 1
    monkeypatch.setattr(module, name, lambda: other)
    clear_leftovers()
    assert kept.exists()


@pytest.mark.slow
@pytest.mark.parametrize("is_all_killed", [False, True])
def test_a_killed_run_leaves_nothing(temp, tmp_path, is_all_killed):
    out, bots = tmp_path / "out", f"bots=[tight,{write_bot(tmp_path / 'mine.py')}]"
    run = [*COMMAND, "run", bots, "hands=1e11", "cluster.workers=1", f"out={out}"]
    with started(tmp_path, *run, env={"TMPDIR": str(temp)}) as process:
        wait_until(lambda: list(out.glob("blocks/*.parquet")), process)
        folders, family = set(temp.glob("poker-*")), descendants(process.pid)
        assert list(temp.glob("poker-*/session_*"))
        clear_leftovers()
        assert all(folder.exists() for folder in folders if "-bots-" not in folder.name)
        if is_all_killed:  # As SLURM does, which leaves no reaper.
            for each in family:
                with suppress(ProcessLookupError):
                    os.kill(each, signal.SIGSTOP)
            kill_all(family)
            process.wait()
            assert list(temp.glob("poker-bots-*"))
            wait_until(lambda: clear_leftovers() or not any(temp.glob("poker-*")), seconds=30)
        else:
            process.kill()
            wait_until(lambda: not any(temp.glob("poker-*")), seconds=60)
