"""A newcomer's likely slips, and what the command says to them."""

import pytest
from support import edit, write_bot

QUICK = ["cluster=inline", "seed=1", "hands=400"]
SETTING = "def __init__(self, bluff=0.1): pass"


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["run", "shark.py"], "'bots=[tight,shark.py]'"),
        (["run", "bots=[tight,shark.py]", "shark.bluff=0"], "'bots.shark.bluff'"),
        (["run", "bots=[tight,shark.py]", "bluffing_rate=0"], "bots.NAME.KEY"),
        (["run", "--hands", "1000"], "hands=1000"),
        (["report", "nowhere"], "does not exist"),
    ],
)
def test_a_slip_is_told_what_to_write(cli, tmp_path, words, hint):
    write_bot(tmp_path / "shark.py", members=SETTING)
    status, _, err = cli(*words)
    assert status == 2
    assert hint in err


def test_a_saved_config_says_when_it_plays_the_old_code(cli, tmp_path):
    write_bot(tmp_path / "shark.py")
    bots = "bots=[tight,shark.py]"
    assert "own copies" not in cli("run", bots, *QUICK, "out=old")[2]
    edit(tmp_path / "shark.py", "call()", "fold()")
    assert "own copies" in cli("run", "old/config.yaml", "out=same")[2]
    assert "own copies" not in cli("run", "old/config.yaml", bots, "out=new")[2]
    same, new = (cli("compare", "old", other)[1] for other in ("same", "new"))
    assert "played alike" in same
    assert "too few" not in same.lower()
    assert "played alike" not in new


def test_an_unfinished_run_is_offered_for_resuming(cli, tmp_path):
    words = ["run", "bots=[tight,loose]", *QUICK, "out=old"]
    assert cli(*words)[0] == 0
    assert "resume" not in cli(*words)[2]
    assert "give the run's folder" in cli("resume", "old/config.yaml")[2]
    edit(tmp_path / "old/manifest.json", '"complete"', '"interrupted"')
    assert "tournament resume old" in cli(*words)[2]


def test_a_lone_bot_is_told_to_find_an_opponent(cli):
    assert "add an opponent" in cli("run", "bots=[tight]", *QUICK)[1]


def test_a_short_run_says_once_how_many_hands_it_needs(cli):
    out = cli("run", "format=ring", "bots=[tight,loose,caller]", *QUICK)[1]
    assert out.count("told apart") == 1
    assert "Raise hands to 6,000" in out  # Five matches of 200 deals in six seatings.
