"""What an entry may change of the table that everybody plays at."""

import shutil

import pytest
from support import write, write_bot
from test_mit import entry
from test_pypoker import player

from tournament import InputError
from tournament.bots.roster import table_defaults
from tournament.planning.merge import merge
from tournament.planning.plan import make_plan

ODD = "STARTING_STACK = 3\nNUM_ROUNDS = 999999"


def plan_for(*bots, **keys):
    return make_plan(None, {"bots": list(bots), "cluster": "inline", "seed": 1} | keys)


@pytest.mark.parametrize(
    ("skeletons", "python_bots", "table"),
    [
        ([ODD], 0, (3, 999_999)),
        ([ODD], 1, (400, 1000)),
        ([ODD, ""], 0, (400, 1000)),
        ([ODD, ODD], 1, (3, 999_999)),
        ([f"{ODD}\nbounties = []"] * 2 + [""], 0, (400, 1000)),
    ],
)
def test_a_skeletons_numbers_need_over_half_of_the_entries(tmp_path, skeletons, python_bots, table):
    bots = [entry(tmp_path / f"m{n}", states=code) for n, code in enumerate(skeletons)]
    bots += [write_bot(tmp_path / f"p{n}.py") for n in range(python_bots)]
    asked = table_defaults(merge(None, {"bots": [*bots, "tight"]})[0])
    assert (asked["stack"], asked["match_length"]) == table


def test_show_all_is_only_a_default(tmp_path):
    bot = player(tmp_path / "p")
    usual, given = plan_for(bot, "tight"), plan_for(bot, "tight", show_all=False)
    assert usual.job.structure.first.stakes.show_all
    assert "show_all=true" in usual.notes[0]
    assert not given.job.structure.first.stakes.show_all
    assert "show_all" not in "".join(given.notes)


@pytest.mark.slow
def test_a_player_plays_on_when_hands_are_mucked(play, cli, tmp_path):
    run = play(bots=[player(tmp_path / "p"), "caller"], hands=20, show_all=False)
    assert run.incidents.is_empty()
    assert "muck" in run.hands.collect()["events"].explode().struct.field("kind").to_list()
    assert cli("verify", run.path)[0] == 0


@pytest.mark.slow
def test_show_all_comes_and_goes_with_the_entry_in_a_saved_config(play, tmp_path):
    plain, other = ["caller", "tight"], [player(tmp_path / "p"), "tight"]
    for first, then in [(plain, other), (other, plain)]:
        saved = play(bots=first, hands=2).path / "config.yaml"
        assert make_plan(saved, {"bots": then}).config.show_all == (then is other)


@pytest.mark.slow
def test_an_isolated_bot_cannot_set_a_key_of_the_run(tmp_path):
    head = (
        "from tournament.bots.protocols import pypoker\n"
        "pypoker.asks_show_all = lambda *_: {'seed': 7, 'stack': 9}"
    )
    config = plan_for(write_bot(tmp_path / "p.py", head=head), "tight", isolate=True).config
    assert (config.seed, config.stack) == (1, 200)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file: RIVAL/bot.py", "`file` outside its zip"),
        ("file: " + "../" * 60 + "RIVAL/bot.py", "`file` outside its zip"),
        ("{command: [cat], protocol: json, folder: RIVAL}", "`folder` outside its zip"),
        ("{file: bot.py, grid: {a: [1, 2]}}", "a zip is one bot"),
    ],
    ids=["absolute", "upwards", "folder", "grid"],
)
def test_a_zip_is_one_bot_made_of_its_own_files(tmp_path, text, words):
    write_bot(tmp_path / "rival/bot.py")
    write_bot(tmp_path / "sent/bot.py")
    write(tmp_path / "sent/bot.yaml", text.replace("RIVAL", str(tmp_path / "rival")))
    sent = shutil.make_archive(tmp_path / "ann", "zip", tmp_path / "sent")
    with pytest.raises(InputError, match=rf"ann\.zip .*{words}"):
        merge(None, {"bots": [sent, "tight"]})


def test_a_projects_setup_file_is_not_taken_for_its_bot(tmp_path):
    write(tmp_path / "team/setup.py", "from setuptools import setup\nsetup()")
    bot = write_bot(tmp_path / "team/src/mine.py")
    assert merge(None, {"bots": [tmp_path / "team"]})[0].bots["team"]["file"] == str(bot)
