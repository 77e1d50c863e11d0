"""No result stands once a file that its bot may have read has changed."""

import os

import pytest
from support import write, write_bot

import tournament
from tournament.league import outside_files

KEYS = "hands=64", "seed=1", "cluster=inline", "report=false", "record=none"
# The C library's own `open`, of which Python's audit events say nothing.
UNSEEN = "import ctypes, os; from pathlib import Path; unseen = ctypes.CDLL(None).open\n"
POLICY_BOT = """
from tournament import Action, Bot
class Net(Bot):
    def __init__(self, w: str): pass
    def policy(self, obs): return {Action.call(): 1.0}
"""


@pytest.fixture
def league(cli):
    def league(*words):
        bots = () if any(w.startswith("bots=") for w in words) else ["bots=[ann/net.py,tight]"]
        status, _, err = cli("league", "L", *bots, *KEYS, *words)
        assert status == 0, err
        return tournament.load("L").manifest["hands_added"]

    return league


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "path",
    [
        '"{models}/w1.bin"',
        'Path("{models}") / "w1.bin"',
        'f"{models}/w{{0 + 1}}.bin"',
        'Path("{top}") / "models" / "w1.bin"',
        'Path.home() / "models" / "w1.bin"',
        'os.path.expanduser("~/models/w1.bin")',
        'os.environ["MODELS"] + "/w1.bin"',
        'Path("where.txt").read_text().strip()',
    ],
)
def test_a_file_that_only_a_c_library_opens_is_part_of_its_bot(league, tmp_path, monkeypatch, path):
    write(weights := tmp_path / "models/w1.bin", "1")
    write(tmp_path / "ann/where.txt", str(weights))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MODELS", str(weights.parent))
    path = path.format(models=weights.parent, top=tmp_path)
    write_bot(tmp_path / "ann/net.py", head=f"{UNSEEN}os.close(unseen(os.fsencode({path}), 0))")
    league()
    write(tmp_path / "notes.txt", "no part of it")
    assert league() == 0
    write(weights, "2")
    assert league() == 64


@pytest.mark.slow
def test_a_file_that_is_first_read_in_play_is_part_of_its_bot(league, tmp_path):
    write(weights := tmp_path / "models/w.bin", "1")
    read = f"obs.hand_number == 9 and open({str(weights)[::-1]!r}[::-1]).close()"
    write_bot(tmp_path / "ann/net.py", f"{read}; return Action.call()")
    assert (league(), league()) == (64, 0)
    write(weights, "2")
    assert (league(), league()) == (64, 0)
    write(weights, "1")
    assert league() == 0


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["open(NOTES, 'a')", "NOTES.open('a')", "NOTES.open(mode='a')"])
def test_a_file_that_a_bot_only_writes_is_no_part_of_it(league, tmp_path, opening):
    head = f"import pathlib; NOTES = pathlib.Path({str(tmp_path / 'notes/seen.txt')!r})"
    write(tmp_path / "notes/seen.txt", "")
    head += "; NOTES.parent.mkdir(exist_ok=True)"
    act = f"with {opening} as file: file.write('.')\nreturn Action.call()"
    write_bot(tmp_path / "ann/net.py", act, head)
    assert (league(), league()) == (64, 0)


@pytest.mark.slow
def test_a_path_that_is_written_and_has_another_use_is_part_of_its_bot(league, tmp_path):
    write(weights := tmp_path / "models/w.bin", "1")
    head = f"{UNSEEN}PATH = {str(weights)!r}; os.close(unseen(os.fsencode(PATH), 0))"
    write_bot(tmp_path / "ann/net.py", head=head, members="def save(self): open(PATH, 'wb')")
    league()
    write(weights, "2")
    assert league() == 64


@pytest.mark.slow
def test_a_file_read_in_play_counts_though_another_bot_names_it(league, tmp_path):
    write(weights := tmp_path / "models/w.bin", "1")
    read = f"obs.hand_number == 9 and open({str(weights)[::-1]!r}[::-1]).close()"
    write_bot(tmp_path / "ann/net.py", f"{read}; return Action.call()")
    write_bot(tmp_path / "bob/other.py", head=f"WEIGHTS = {str(weights)!r}")
    bots = "bots=[ann/net.py,bob/other.py,tight]"
    league(bots)
    write(weights, "2")
    assert league(bots) == 3 * 64


@pytest.mark.slow
def test_entries_of_one_file_each_depend_on_their_own_weights(league, tmp_path):
    for name in "ab":
        write(tmp_path / "models" / name, name)
    write_bot(tmp_path / "ann/net.py", members="def __init__(self, w: str): open(w).close()")
    league(first := f"bots.net.w={tmp_path}/models/a")
    both = "bots=[ann/net.py,tight,ann/net.py]", first, f"bots.net_2.w={tmp_path}/models/b"
    assert league(*both) == 2 * 64
    write(tmp_path / "models/b", "changed")
    assert league(*both) == 2 * 64


@pytest.mark.slow
def test_a_file_that_its_target_names_is_part_of_a_local_best_response(cli, tmp_path):
    write(weights := tmp_path / "models/w.bin", "1")
    write(tmp_path / "ann/net.py", POLICY_BOT)
    target = f"{{file: ann/net.py, w: {weights}}}"
    write(tmp_path / "L.yaml", f"bots: {{best: {{local_response: {target}}}, tight: tight}}")
    for content, hands in ("1", 64), ("1", 0), ("2", 64):
        write(weights, content)
        status, _, err = cli("league", "L", "L.yaml", *KEYS)
        assert status == 0, err
        assert tournament.load("L").manifest["hands_added"] == hands


@pytest.mark.slow
def test_a_large_folder_counts_with_its_links_or_is_refused(league, cli, tmp_path, monkeypatch):
    for number in range(2001):
        write(tmp_path / f"tables/{number}", "")
    write(linked := tmp_path / "store/.weights", "1")
    os.symlink(linked.parent, tmp_path / "tables/link")
    write_bot(tmp_path / "ann/net.py", members="def __init__(self, tables: str): pass")
    league(f"bots.net.tables={tmp_path / 'tables'}")
    for file in tmp_path / "tables/77", linked:
        write(file, "changed")
        assert (league(), league()) == (64, 0)
    monkeypatch.setattr(outside_files, "MOST_FILES", 2000)
    status, _, err = cli("league", "L")
    assert (status, "over 2,000 files" in err) == (2, True)
