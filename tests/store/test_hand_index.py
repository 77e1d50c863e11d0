"""The list of files of hands costs the same to save however long it is, and survives a kill."""

import pytest

from tournament import RunError, load
from tournament.execute import recording
from tournament.store import hand_index, hand_writer
from tournament.store.hand_index import INDEX, PAGES, IndexWriter, read_entries
from tournament.worker import worker


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(hand_index, "PAGE_FILES", 3)


def saved(run, entries):
    writer = IndexWriter(run)
    for entry in entries:
        writer.add(entry)
    writer.save()
    return writer


def test_a_save_writes_no_more_than_a_page(tmp_path, monkeypatch):
    written, write = [], hand_index.write_sealed

    def counted(path, content, indent):
        written.extend(content["files"])
        write(path, content, indent)

    monkeypatch.setattr(hand_index, "write_sealed", counted)
    writer, entries = IndexWriter(tmp_path), [{"hands": number} for number in range(30)]
    for count, entry in enumerate(entries, 1):
        writer.add(entry)
        writer.save()
        assert read_entries(tmp_path) == entries[:count]
    assert len(written) <= 2 * len(entries)


def test_a_list_stands_until_the_next_is_whole_and_then_leaves_no_page(tmp_path):
    old, new = ([{"hands": number + step} for number in range(7)] for step in (0, 100))
    saved(tmp_path, old)
    killed = IndexWriter(tmp_path)
    for entry in new[1:]:
        killed.add(entry)
    assert read_entries(tmp_path) == old
    saved(tmp_path, new)
    assert read_entries(tmp_path) == new
    assert len(list((tmp_path / PAGES).iterdir())) == 2


def test_a_page_in_the_place_of_another_is_noticed(tmp_path):
    saved(tmp_path, [{"hands": number} for number in range(7)])
    first, second = (tmp_path / PAGES).iterdir()
    first.write_bytes(second.read_bytes())
    assert read_entries(tmp_path) is None


def test_a_run_that_has_lost_a_page_is_mended(play, cli, monkeypatch):
    monkeypatch.setattr(worker, "PIECE_BYTES", 8000)
    monkeypatch.setattr(recording, "JOINED_BYTES", 1)
    monkeypatch.setattr(hand_writer, "FILE_BYTES", 1)
    run = play(bots=["random", "caller"], hands=128, record="all")
    before = run.hands.collect()
    next((run.path / PAGES).iterdir()).unlink()
    with pytest.raises(RunError, match=f"{INDEX}, or a page of it, is missing"):
        load(run.path).hands.collect()
    assert cli("resume", run.path)[0] == 0
    assert load(run.path).hands.collect().equals(before)
