"""Audits import a bot as few times as they can, and still find what it remembers."""

from ctypes.util import find_library

import pytest
from support import write_bot

from tournament.bots.forking.fresh_processes import FreshProcesses

# As in PyTorch. A fork that lacked the pool's threads would wait for them for ever.
OPENMP = """
    import ctypes
    GOMP, SEEN = ctypes.CDLL("libgomp.so.1"), []
    def work(): GOMP.GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
    work()
"""
THREAD = """
    import threading, time
    SEEN = []
    def work(): pass
    threading.Thread(target=time.sleep, args=[20], daemon=True).start()
    time.sleep(1)
"""
HONEST = "work()\nreturn Action.call()"
REMEMBERS = "work()\nSEEN.append(1)\nreturn Action.fold() if len(SEEN) > 60 else Action.call()"

needs_openmp = pytest.mark.skipif(not find_library("gomp"), reason="it needs GNU OpenMP")


@pytest.fixture
def imports(monkeypatch):
    made, plain = [], FreshProcesses._import
    monkeypatch.setattr(FreshProcesses, "_import", lambda self: made.append(1) or plain(self))
    return made


@needs_openmp
def test_a_bot_with_openmps_threads_is_imported_once_for_all_audits(play, tmp_path, imports):
    run = play(bots=[write_bot(tmp_path / "mine.py", HONEST, OPENMP), "caller"], hands=32)
    assert (run.manifest["isolated"], len(run.incidents), len(imports)) == ({}, 0, 1)


@pytest.mark.slow
def test_a_bot_that_cannot_be_forked_is_imported_once_for_each_audit(play, tmp_path, imports):
    bot = write_bot(tmp_path / "mine.py", HONEST, THREAD)
    run = play(bots=[bot, "caller", "raiser"], hands=2000)
    assert (run.manifest["isolated"], len(run.incidents)) == ({}, 0)
    assert 1 <= len(imports) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "head", [pytest.param(OPENMP, marks=needs_openmp), THREAD], ids=["omp", "own"]
)
def test_what_such_a_bot_remembers_is_still_found(play, tmp_path, head):
    run = play(bots=[write_bot(tmp_path / "mine.py", REMEMBERS, head), "caller"], hands=24)
    assert (list(run.manifest["isolated"]), len(run.incidents)) == (["mine"], 0)
    assert "outside `self`" in run.manifest["isolated"]["mine"]
