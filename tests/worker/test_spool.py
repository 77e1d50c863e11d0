"""Hands that wait come back as they were, and take little memory and few open files."""

import pickle
import tracemalloc

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tournament import RunError
from tournament.worker import spool
from tournament.worker.spool import Form, HandGroup, Piece, Spool


def spool_of(*contents):
    hands = Spool()
    for content in contents:
        hands.add_group(HandGroup(Form.PARQUET, 1, 7, content))
    return hands


def contents_of(hands):
    return [group.content for group in hands.groups()]


@settings(max_examples=30)
@given(st.lists(st.binary(max_size=200)), st.integers(0, 1000))
def test_hands_are_the_same_from_memory_disk_bytes_or_another_process(contents, memory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "MEMORY_BYTES", memory)
        patch.setattr(spool, "PIECE_BYTES", 300)
        patch.setattr(spool, "SCRATCH_BYTES", 400)
        hands = spool_of(*contents)
        saved = [piece.content for piece in hands.pieces()]
        assert sum(map(len, saved)) == hands.size
        assert all(len(content) <= 300 for content in saved)
        for again in hands, Spool(map(Piece, saved)), pickle.loads(pickle.dumps(hands)):
            assert contents_of(again) == contents


def test_thousands_of_results_wait_in_a_few_files_that_go_with_them(monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 100_000)
    monkeypatch.setattr(spool, "SCRATCH_BYTES", 100_000)
    files = psutil.Process().num_fds()
    tracemalloc.start()
    waiting = [spool_of(b"%8d" % number * 1000) for number in range(2000)]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < sum(hands.size for hands in waiting) / 10
    assert psutil.Process().num_fds() < files + 30
    assert contents_of(waiting[1234]) == [b"    1234" * 1000]
    waiting.clear()
    assert psutil.Process().num_fds() <= files


def test_a_temporary_folder_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 0)
    monkeypatch.setattr(spool._Scratch, "_open", set())
    monkeypatch.setattr(spool.tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(RunError, match=r"gone: No such file.*TMPDIR"):
        spool_of(b"hands")
