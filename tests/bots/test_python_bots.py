import importlib
import shutil
import sys

import pytest
from support import ROOT, by_bot, write, write_bot

from tournament import InputError, load
from tournament.bots.files import sources

QUICK = ["cluster=inline", "hands=64", "out=out", "seed=1"]


def test_a_traceback_points_at_the_users_line(cli, tmp_path):
    bot = write_bot(tmp_path / "mine.py", "pot = obs.pot\nreturn pot / 0")
    status, _, err = cli("run", "bots=[caller,mine.py]", "on_fault=raise", *QUICK)
    assert status == 1
    assert f'Traceback (most recent call last):\n  File "{bot}", line 7, in act\n' in err
    assert "the bot mine raised an exception in hand 0:" in err
    assert "ZeroDivisionError: division by zero\nIt was given Observation(seat=1, hole=" in err
    assert load("out").manifest["status"] == "failed"


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ("return Action.raise_to(3)", "cannot raise to 3. Legal: fold, call 1, raise to 4-200"),
        ("return 'call'", "must give an Action"),
        ("return Action.raise_to(4.5)", "chips are whole numbers"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_wrong_answer_is_explained(cli, tmp_path, act, cause):
    bot = write_bot(tmp_path / "mine.py", act)
    status, _, err = cli("run", "bots=[caller,mine.py]", "on_fault=raise", *QUICK)
    assert status == 1
    assert cause in err
    assert str(bot) in err


@pytest.mark.parametrize(
    ("parts", "words", "cause"),
    [
        ({"act": "return ("}, [], "mine.py, line 6: SyntaxError"),
        ({"head": "import no_such_module"}, [], "mine.py, line 2: ModuleNotFoundError"),
        ({"members": "def __init__(self): 1 / 0"}, [], "line 4: ZeroDivisionError"),
        ({"members": "def __init__(self, k): pass"}, [], "add bots.mine.k=VALUE"),
        ({"members": "def __init__(self, bluff=0): pass"}, ["bots.mine.bluf=1"], "mean 'bluff'"),
        ({}, ["bots.mine.build=1"], "reserved"),
        ({}, ["bots=[mine.py:Mien]"], "Did you mean 'Mine'"),
        ({}, ["bots=[mien.py]"], "Did you mean 'mine.py'"),
        ({"head": "class Other(Bot):\n    def act(self, obs): pass"}, [], "several bots"),
    ],
)
def test_a_bot_that_cannot_play_is_refused_before_the_run(cli, tmp_path, parts, words, cause):
    write_bot(tmp_path / "mine.py", **parts)
    status, _, err = cli("run", "bots=[caller,mine.py]", *words, *QUICK)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err
    assert not (tmp_path / "out").exists()


def test_what_a_bot_prints_stays_out_of_the_results(cli, tmp_path):
    write_bot(tmp_path / "mine.py", "print('thinking')\nreturn Action.call()", "print('loading')")
    _, out, err = cli("run", "bots=[caller,mine.py]", *QUICK)
    assert [word in out for word in ("thinking", "loading")] == [False, False]
    assert [word in err for word in ("thinking", "loading")] == [True, True]


def test_each_seating_of_each_match_gets_a_fresh_object_and_settings(play, tmp_path):
    members = """
        def __init__(self, seen):
            self.seen = seen

        def hand_ended(self, result):
            assert result.hole + result.board not in self.seen
            self.seen.append(result.hole + result.board)
            assert len(self.seen) <= 5
    """
    bot = {"file": write_bot(tmp_path / "mine.py", members=members), "seen": []}
    assert play(bots={"a": bot, "b": bot}, match_length=5).manifest["status"] == "complete"


def test_a_bot_that_learns_gets_long_matches_and_profits_from_them(play):
    bots = [ROOT / "examples/learner.py", "folder"]
    patient, forgetful = play(bots=bots, hands=4000), play(bots=bots, hands=4000, match_length=1)
    assert patient.config["match_length"] == 1000
    assert by_bot(patient, "rate")["learner"] > 70 > by_bot(forgetful, "rate")["learner"]


def test_the_simple_example_beats_a_caller(play):
    run = play(bots=[ROOT / "examples/cautious.py", "caller"], hands=4000)
    assert run.config["match_length"] == 32
    assert by_bot(run, "ci_low")["cautious"] > 0


def write_family(folder, answer):
    """A bot with a sibling module, a package and a data file."""
    write(folder / "utils.py", "from parts.reader import read")
    write(
        folder / "parts/reader.py",
        """
        from pathlib import Path
        def read(): return (Path(__file__).parent.parent / "data" / "answer.txt").read_text()
        """,
    )
    write(folder / "data/answer.txt", answer)
    write(folder / "notes.txt", "not the bot's")
    return write_bot(folder / "bot.py", "import utils\nreturn getattr(Action, utils.read())()")


def test_two_bots_with_modules_of_one_name_keep_them_apart(play, tmp_path):
    bots = {"caller": write_family(tmp_path / "a", "call")}
    bots["folder"] = write_family(tmp_path / "b", "fold")
    run = play(bots=bots)
    assert run.digest == play(bots=["caller", "folder"]).digest
    assert not list(run.path.rglob("notes.txt"))


def test_a_copied_run_repeats_with_the_original_bot_gone(cli, tmp_path):
    write_family(tmp_path / "work", "fold")
    assert cli("run", "bots=[tight,work/bot.py]", *QUICK)[0] == 0
    digest = load("out").digest
    shutil.rmtree("work")
    shutil.move("out", "elsewhere")
    assert cli("run", "elsewhere/config.yaml", "out=again")[0] == 0
    shutil.rmtree("elsewhere")
    assert load("again").digest == digest
    assert cli("verify", "again")[0] == 0


def test_folders_and_globs(play, tmp_path):
    write_family(tmp_path / "entries/ann", "call")
    write_bot(tmp_path / "entries/random.py", head="import random; random.Random")
    assert set(by_bot(play(bots=[f"{tmp_path}/entries/*"]), "rate")) == {"ann", "random"}


def test_a_large_file_is_hashed_and_a_mismatch_named(play, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_COPIED_BYTES", 2)
    run = play(bots=[write_family(tmp_path / "work", "call"), "tight"])
    assert play(run.path / "config.yaml").digest == run.digest
    write(tmp_path / "work/data/answer.txt", "fold")
    with pytest.raises(InputError, match=r"answer\.txt is not the file that the run used"):
        play(run.path / "config.yaml")
    shutil.rmtree(tmp_path / "work")
    with pytest.raises(InputError, match=r"answer\.txt is missing"):
        play(run.path / "config.yaml")


def test_an_edited_bot_is_loaded_afresh(play, tmp_path):
    bots = [tmp_path / "mine.py", "raiser"]
    write_bot(bots[0])
    assert by_bot(play(bots=bots), "rate")["mine"] == 0
    write_bot(bots[0], "return Action.fold()")
    assert by_bot(play(bots=bots), "rate")["mine"] == -75


def test_loading_a_run_runs_none_of_its_code(play, tmp_path):
    run = play(bots=[write_bot(tmp_path / "mine.py"), "caller"])
    write(run.path / "bots/mine/mine.py", "raise RuntimeError")
    opened = load(run.path)
    assert (len(opened.standings), len(opened.matchups), opened.config["seed"]) == (2, 2, 1)


def test_settings_take_the_constructors_types(cli, tmp_path):
    members = """
        def __init__(self, on: bool, n: int, rate: float, flag=True, size=1):
            assert repr([on, n, rate, flag, size]) == "[False, 1000, 2.0, False, 0.5]"
    """
    write_bot(tmp_path / "m.py", members=members)
    words = ["bots=[m.py]", *(f"bots.m.{w}" for w in ("on=no", "n=1e3", "flag=off", "size=0.5"))]
    assert "bots.m.rate must be a number" in cli("run", *words, "bots.m.rate=abc", *QUICK)[2]
    assert cli("run", *words, "bots.m.rate=2", *QUICK)[0] == 0


def test_a_bot_unpickles_a_class_from_its_own_sibling(play, tmp_path):
    head = """
        import importlib, pickle
        def load(): return pickle.loads(b"cmodel\\nModel\\n)R.")
        import model
        assert importlib.import_module("model").Model is type(load()) is model.Model
    """
    members = "def __init__(self): self.model = load()"
    for name, answer in (("caller", "call"), ("folder", "fold")):
        write(tmp_path / name / "model.py", f"class Model: answer = {answer!r}")
        write_bot(
            tmp_path / name / "bot.py", "return getattr(Action, self.model.answer)()", head, members
        )
    run = play(bots=[f"{tmp_path}/*/bot.py"])
    assert set(by_bot(run, "rate")) == {"caller", "folder"}
    assert (run.digest, "model" in sys.modules) == (play(bots=["caller", "folder"]).digest, False)


def test_a_misspelt_method_gets_a_warning(cli, tmp_path):
    write_bot(tmp_path / "m.py", members="def hand_end(self, r): pass\ndef choose_size(self): pass")
    err = cli("run", "bots=[m.py]", *QUICK)[2]
    assert (err.count("warning"), "Did you mean hand_ended?" in err) == (1, True)


def test_a_class_is_entered_from_its_file(play, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    cautious = importlib.import_module("cautious").Cautious
    assert set(by_bot(play(bots=[cautious, {"other": cautious}]), "rate")) == {"Cautious", "other"}


def test_a_bot_may_change_the_working_folder(cli, tmp_path):
    write_bot(tmp_path / "m.py", "os.chdir('/')\nreturn Action.call()", "import os")
    assert cli("run", "bots=[m.py]", *QUICK)[0] == 0
    assert load(tmp_path / "out").manifest["status"] == "complete"
