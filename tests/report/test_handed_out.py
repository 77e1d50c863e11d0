"""Once hands have been handed out, no changed entry is rated on those deals."""

import shlex

import pytest
from support import edit, write, write_bot

import tournament
from tournament.errors import InputError
from tournament.planning.plan import make_plan

NEW_SEED = "have been handed out, and an entry is new or has changed"


@pytest.fixture
def given(play, cli, tmp_path):
    """A run of seed 1 whose hands have been handed out."""
    run = play(bots=[write_bot(tmp_path / "ann.py"), "tight", "loose"], seats=2, hands=20)
    assert cli("handout", run.path, "handouts")[0] == 0
    return run


def seed_after(cli, *words):
    """The seed of the run that a command makes, and whether it says that the seed is new."""
    status, _, said = cli(*words, "out=next")
    assert status == 0, said
    return tournament.load("next").config["seed"], NEW_SEED in said


def advice(said):
    return shlex.split(said.rpartition("tournament ")[2])


def test_a_marked_run_verifies_resumes_and_repeats(given, cli):
    assert cli("verify", given.path)[0] == 0
    assert seed_after(cli, "run", given.path / "config.yaml") == (1, False)
    assert tournament.load("next").digest == given.digest
    assert cli("resume", given.path, "hands=40")[0] == 0


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "key", ["bots.ann.file=v2/ann.py", "bots=[v2/ann.py,tight]", "bots.tight.play=0.3"]
)
def test_an_override_that_changes_an_entry_gets_new_deals(given, cli, tmp_path, key):
    write_bot(tmp_path / "v2/ann.py", "return obs.default_action()")
    seed, is_said = seed_after(cli, "run", given.path / "config.yaml", key)
    assert (seed != 1, is_said) == (True, True)
    with pytest.raises(InputError, match="cannot be rated on seed=1"):
        tournament.run(given.path / "config.yaml", key, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["bots=[ann,tight]", "bots.tight.play=0.2", "record=all"])
def test_entries_that_are_unchanged_keep_their_deals(given, cli, key):
    assert seed_after(cli, "run", given.path / "config.yaml", key) == (1, False)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("follows_advice", [True, False])
def test_an_edited_copy_gets_new_deals(given, cli, follows_advice):
    edit(given.path / "bots/ann/ann.py", "Action.call()", "obs.default_action()")
    status, _, said = cli("resume", given.path)
    words = advice(said)
    assert (status, words[-1]) == (2, "seed=null")
    assert seed_after(cli, *(words if follows_advice else words[:-1]))[0] != 1


@pytest.mark.slow
def test_a_bot_that_reads_something_new_is_advised_new_deals(play, cli, tmp_path, monkeypatch):
    act = "return obs.default_action() if os.environ.get('SHY') else Action.call()"
    run = play(bots=[write_bot(tmp_path / "ann.py", act, "import os"), "raiser"], hands=20)
    cli("handout", run.path, "handouts")
    monkeypatch.setenv("SHY", "1")
    said = cli("resume", run.path, "hands=400")[2]
    assert "is not the bot that began this run" in said
    assert seed_after(cli, *advice(said))[0] != 1


@pytest.mark.slow
def test_resume_advises_new_deals_for_a_new_setting(given, cli):
    assert advice(cli("resume", given.path, "bots.tight.play=0.3")[2])[-2] == "seed=null"


@pytest.mark.slow
def test_an_edited_config_in_the_folder_gets_new_deals(given, cli):
    text = (given.path / "config.yaml").read_text().replace("play: 0.2", "play: 0.3")
    assert seed_after(cli, "run", write(given.path / "edited.yaml", text))[0] != 1


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("way", ["defaults", "link"])
def test_a_config_that_stands_for_the_marked_one_gets_new_deals(play, cli, tmp_path, way):
    run, mine = play(bots=["tight", "loose"], hands=20), tmp_path / "mine.yaml"
    assert cli("handout", run.path, "handouts")[0] == 0
    if way == "link":
        mine.symlink_to(run.path / "config.yaml")
    else:
        write(mine, f"defaults: [{run.path.resolve().relative_to(tmp_path)}/config, _self_]")
    assert make_plan(mine, {}).is_handed_out
    assert make_plan(mine, {"bots.tight.play": 0.3}).config.seed != 1


@pytest.mark.slow
def test_a_repeat_of_a_marked_run_is_marked(given, cli):
    assert cli("run", given.path / "config.yaml", "out=again")[0] == 0
    assert seed_after(cli, "run", "again/config.yaml", "bots.tight.play=0.3")[0] != 1


@pytest.mark.slow
def test_a_handout_of_one_run_of_a_sweep_marks_them_all(cli):
    keys = "bots=[tight,loose]", "hands=20", "seed=1", "cluster=inline", "out=sweep"
    assert cli("run", "-m", "stack=100,200", *keys)[0] == 0
    assert cli("handout", "sweep/0", "handouts")[0] == 0
    assert seed_after(cli, "run", "sweep/1/config.yaml", "bots.tight.play=0.3")[0] != 1


@pytest.mark.slow
def test_without_a_handout_a_changed_entry_keeps_the_deals(play, cli):
    config = play(bots=["tight", "loose"]).path / "config.yaml"
    assert seed_after(cli, "run", config, "bots.tight.play=0.3") == (1, False)


@pytest.mark.slow
def test_no_hand_leaves_a_folder_that_cannot_be_marked(play, cli, tmp_path):
    run = play(bots=["tight", "loose"])
    (run.path / "handed_out").touch()
    assert cli("handout", run.path, "handouts")[0] == 1
    assert not (tmp_path / "handouts").exists()
