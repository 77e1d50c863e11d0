"""The bot that plays is the bot that is saved."""

import os
import shutil
import sys

import pytest
from support import by_bot, write, write_bot

from tournament import InputError, RunError, load
from tournament.bots.files import sources

QUICK = ["cluster=inline", "hands=64", "out=out", "seed=1"]
# No file's name can be told from the code's text.
HEAD = "import importlib, os, subprocess, sys\nfrom multiprocessing.dummy import Pool\n"
HEAD += "from pathlib import Path\nHERE = Path(__file__).resolve().parent\n"
HEAD += "NAME = 'txt.evom'[::-1]\nPART = 'strap'[::-1]"
READS = {
    "open": "(HERE / NAME).read_text()",
    "if it exists": "(HERE / NAME).read_text() if (HERE / NAME).exists() else 'call'",
    "by os.path": "open(NAME).read() if os.path.isfile(NAME) else 'call'",
    "glob": "[*(p.read_text() for p in HERE.glob('m*' + NAME[-2:])), 'call'][0]",
    "listing": "[*((HERE / PART / n).read_text() for n in os.listdir(HERE / PART)), 'call'][0]",
    "import": "importlib.import_module('m' + PART).MOVE",
    "thread": "'fold' if Pool(1).apply(os.path.exists, [HERE / NAME]) else 'call'",
    "script": "subprocess.check_output([sys.executable, HERE / 'ask.py'], text=True)",
    "sys.path": "sys.path.append(str(HERE / ('b' + 'in'))) or __import__(NAME[:4]).MOVE",
}


def reader(folder, how, when="__init__"):
    """A bot that folds if it finds its file."""
    for name in ("move.txt", "parts/only"):
        write(folder / name, "fold")
    write(folder / "bin/move.py", "MOVE = 'fold'")
    write(folder / "mparts.py", "MOVE = 'fold'")
    write(folder / "ask.py", "print(open('move.txt').read(), end='')")
    write(folder / "unread.txt", "")
    if when == "act":
        return write_bot(folder / "mine.py", f"return getattr(Action, {READS[how]})()", HEAD)
    members = f"def __init__(self): self.move = {READS[how]}"
    return write_bot(folder / "mine.py", "return getattr(Action, self.move)()", HEAD, members)


@pytest.mark.mostly_slow(3)
@pytest.mark.parametrize(("how", "isolate"), [*((how, False) for how in READS), ("glob", True)])
def test_the_copy_holds_what_a_bot_reads_as_it_loads(play, tmp_path, how, isolate):
    run = play(bots=[reader(tmp_path / "own", how), "raiser"], isolate=isolate, hands=64)
    shutil.rmtree(tmp_path / "own")
    again = play(run.path / "config.yaml", hands=64)
    assert (by_bot(run, "rate")["mine"], again.digest) == (-75, run.digest)
    assert not list(run.path.rglob("unread.txt"))


@pytest.mark.parametrize("more", [[], ["isolate=true"]])
def test_a_file_that_is_first_wanted_in_play_stops_the_run_until_it_is_listed(cli, tmp_path, more):
    reader(tmp_path, "if it exists", when="act")
    status, _, err = cli("run", "bots=[mine.py,raiser]", *more, *QUICK)
    assert (status, "'bots.mine.files=[move.txt]'" in err) == (1, True)
    assert load("out").manifest["hands_played"] == 0
    status, _, err = cli("resume", "out")
    assert (status, "move.txt" in err) == (2, True)
    shutil.rmtree("out")
    assert cli("run", "bots=[mine.py,raiser]", "bots.mine.files=[move.txt]", *more, *QUICK)[0] == 0
    assert by_bot(load("out"), "rate")["mine"] == -75


@pytest.mark.parametrize(
    ("path", "looked_for", "advice"),
    [
        ("own/.secret", "HERE / '.secret'", "bots.mine.files=[.secret]"),
        ("table.txt", "HERE.parent / 'table.txt'", "must be in that folder"),
        ("w.npy", "load(HERE.parent / 'w.npy')", "must be in that folder"),
        ("own/table.txt", "Path('own/table.txt')", "Path(__file__).parent"),
    ],
)
def test_a_file_that_the_copy_cannot_have_unasked_is_refused(
    cli, tmp_path, path, looked_for, advice
):
    write(tmp_path / path, "")
    head = f"{HEAD}\nfrom numpy import load\ntry: ({looked_for}).exists()\nexcept OSError: pass"
    write_bot(tmp_path / "own/mine.py", head=head)
    status, _, err = cli("run", "bots=[own/mine.py,caller]", *QUICK)
    assert (status, advice in err, (tmp_path / "out").exists()) == (2, True, False)


def test_a_missing_file_is_named_by_the_users_own_path(play, tmp_path):
    bot = write_bot(tmp_path / "mine.py", head=f"{HEAD}\n(HERE / NAME).read_text()")
    with pytest.raises(InputError, match=f"No such file or directory: '{tmp_path}/move.txt'"):
        play(bots=[bot, "caller"])


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("largest", [2, 1000])
def test_a_file_that_is_replaced_in_mid_run_changes_nothing(play, tmp_path, monkeypatch, largest):
    monkeypatch.setattr(sources, "MAX_COPIED_BYTES", largest)
    bot = reader(tmp_path / "own", "open")
    swap = f"lambda *_: [Path('{tmp_path}/own', name).write_text('call') for name in (NAME, 'new')]"
    bot.write_text(f"{bot.read_text()}    hand_ended = {swap}\n")
    run = play(bots=[bot, "raiser"], match_length=5)
    assert (tmp_path / "own/move.txt").read_text() == "call"
    assert by_bot(run, "rate")["mine"] == -75


def test_a_write_to_a_large_file_reaches_no_other_copy(play, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_COPIED_BYTES", 2)
    bot = reader(tmp_path / "own", "open")
    bot.write_text(
        f"{bot.read_text()}    hand_ended = lambda *_: (HERE / NAME).write_text('call')\n"
    )
    run = play(bots=[bot, "raiser"], hands=40, match_length=5)
    assert (tmp_path / "own/move.txt").read_text() == "fold"
    assert by_bot(run, "rate")["mine"] == -75


def test_a_run_leaves_the_calling_program_as_it_was(play, tmp_path):
    bot = reader(tmp_path / "own", "sys.path")
    before = os.getcwd(), os.stat, list(sys.path)
    play(bots=[bot, "raiser"], hands=64)
    assert (os.getcwd(), os.stat, sys.path, "move" in sys.modules) == (*before, False)


def test_a_setting_that_names_a_file_beside_the_bot_in_full_means_its_copy(play, tmp_path):
    members = "def __init__(self, path): self.move = open(path).read()"
    bot = write_bot(tmp_path / "own/mine.py", "return getattr(Action, self.move)()", "", members)
    entry = {"file": bot, "path": str(write(tmp_path / "own/move.txt", "fold"))}
    run = play(bots={"mine": entry, "raiser": None}, hands=64)
    shutil.rmtree(tmp_path / "own")
    assert by_bot(play(run.path / "config.yaml"), "rate")["mine"] == -75


def test_a_file_outside_the_copy_that_changes_between_readings_stops_the_run(play, tmp_path):
    notes = write(tmp_path / "notes.txt", "")
    members = f"""
        def __init__(self): self.notes = open('{notes}').read()
        def hand_ended(self, result): print(result.hole, file=open('{notes}', 'a'))
    """
    with pytest.raises(RunError, match=r"reads .*notes\.txt, which has changed since"):
        play(bots=[write_bot(tmp_path / "own/m.py", members=members), "caller"], match_length=10)


def test_a_bot_may_make_a_folder_that_the_user_has_too(cli, tmp_path):
    write(tmp_path / "logs/old.log", "")
    act = "os.path.exists('logs') or os.makedirs('logs')\nreturn Action.call()"
    write_bot(tmp_path / "m.py", act, "import os")
    assert cli("run", "bots=[m.py,caller]", *QUICK)[0] == 0


def test_the_source_files_of_a_traceback_are_not_the_bots(cli, tmp_path):
    write(tmp_path / "elsewhere.py", "1 / 0")
    act = """
        try: eval(compile("1 / 0", "elsewhere" + ".py", "eval"))
        except ZeroDivisionError: traceback.format_exc()
        return Action.call()
    """
    write_bot(tmp_path / "own/m.py", act, "import traceback")
    assert cli("run", "bots=[own/m.py,caller]", *QUICK)[0] == 0


def test_removing_a_folder_asks_for_none_of_the_users_files(cli, tmp_path):
    write(tmp_path / "inner/file", "")
    act = """
        with tempfile.TemporaryDirectory() as folder: os.mkdir(folder + "/inner")
        return Action.call()
    """
    write_bot(tmp_path / "own/m.py", act, "import os, tempfile")
    assert cli("run", "bots=[own/m.py,caller]", *QUICK)[0] == 0
