"""`init`, `list`, and what a newcomer's slips are answered with."""

import re
from pathlib import Path

import pytest
from support import all_keys, write, write_bot

from tournament import load
from tournament.formats.section import format_keys

SHORT = "hands=4", "cluster=inline", "report=false"


def test_what_init_writes_runs_as_it_is(cli):
    status, out, _ = cli("init", "my/first bot")
    assert (status, "tournament run 'my/first bot/config.yaml'" in out) == (0, True)
    assert cli("run", "my/first bot/config.yaml", "hands=200", "out=out")[0] == 0
    assert load("out").manifest["bots"] == ["caller", "my_bot", "tight"]
    assert load("out").incidents.is_empty()


def test_init_never_overwrites(cli, tmp_path):
    write(tmp_path / "config.yaml", "mine")
    status, _, err = cli("init", ".")
    assert (status, "config.yaml already exists" in err) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"config.yaml": "mine"}
    assert "cannot make the folder" in cli("init", "config.yaml")[2]


def test_list_says_what_each_key_means(cli):
    explained = re.findall(r"^  (\S+) +\S.*\.$", cli("list")[1], re.MULTILINE)
    keys = [*all_keys(), *(f"format.{key}" for key in format_keys())]
    assert [key for key in keys if key not in explained] == []


@pytest.mark.parametrize("command", [("run", "out=old"), ("league", "old")])
def test_a_folder_of_results_is_not_taken_for_the_bot_that_played_in_it(cli, command):
    write_bot(Path("mine.py"))
    assert cli(*command, "bots=[mine.py,caller]", *SHORT)[0] == 0
    for words in (("run", "bots=[old,caller]"), ("exploit", "old")):
        status, _, err = cli(*words, "cluster=inline", "hands=4")
        assert (status, "holds the results of a run" in err) == (2, True)
    assert cli("run", "bots=[old/bots/mine,caller]", *SHORT)[0] == 0


@pytest.mark.parametrize("entry", ["mine", "mine/bot.c"])
def test_source_code_is_refused_with_the_way_to_build_it(cli, entry):
    write(Path("mine/bot.c"), "")
    status, _, err = cli("run", f"bots=[{entry},caller]")
    assert (status, "tournament --include" in err) == (2, True)
    write(Path("other/notes.txt"), "")
    assert "--include" not in cli("run", "bots=[other,caller]")[2]


@pytest.mark.parametrize("bot", ["tight", "mine"])
def test_a_list_for_one_number_is_answered_with_a_grid_that_works(cli, bot):
    write_bot(Path("mine.py"), members="def __init__(self, bluff: float = 0): pass")
    status, _, err = cli("run", "bots=[mine.py,tight]", f"bots.{bot}.bluff=[0,0.5]")
    assert status == 2
    grid = re.findall(r"give a grid: '(.*)'", err)[0].replace("A,B", "0,0.5")
    assert cli("run", "bots=[mine.py,tight]", grid, "out=out", *SHORT)[0] == 0
    assert f"{bot}(bluff=0.5)" in load("out").manifest["bots"]
    assert "grid" not in cli("run", "bots=[mine.py,tight]", f"bots.{bot}.bluff=much")[2]


def test_a_league_says_how_a_bot_that_was_left_out_comes_back(cli):
    cli("league", "L", "bots=[tight,loose]", *SHORT)
    assert "list it in bots again" in cli("league", "L", "bots=[tight,caller]")[1]
    assert "list it in bots again" not in cli("league", "L", "bots=[tight,loose,caller]")[1]
    assert load("L").manifest["hands_added"] == 4  # Only loose against caller is new.


def test_export_points_out_the_table_that_the_file_is_named_after(cli):
    cli("run", "bots=[tight,loose]", "out=out", *SHORT)
    assert "add --table matchups" in cli("export", "out", "matchups.csv")[1]
    assert "opponent" not in Path("matchups.csv").read_text()
    assert "--table" not in cli("export", "out", "standings.csv")[1]
    assert "--table" not in cli("export", "out", "matchups.md", "--table", "matchups")[1]
