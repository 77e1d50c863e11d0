"""A league follows the user's files wherever they are, and loses none of them."""

import shutil
from pathlib import Path

import pytest
from support import edit, write, write_bot

import tournament

KEYS = "hands=64", "seed=918273645", "cluster=inline", "report=false"


@pytest.fixture
def league(cli):
    """Updates the league `L`, and gives the hands that this played."""

    def league(*words):
        status, _, err = cli("league", "L", *KEYS, *words)
        assert status == 0, err
        return tournament.load("L").manifest["hands_added"]

    return league


@pytest.mark.slow
def test_an_update_deletes_nothing_of_the_users(league, tmp_path):
    write_bot(tmp_path / "ann.py", "print('hi'); return Action.call()")
    league("bots=[ann.py,tight]")
    write(tmp_path / "L/logs/training.log", "mine")
    write(tmp_path / "L/bots/draft.py", "mine")
    write(tmp_path / "L/bots/ann/ann.py", "edited")
    assert Path("L/logs/ann.log").exists()
    league("bots=[loose,tight]")
    assert [path.name for path in Path("L/logs").iterdir()] == ["training.log"]
    kept = [Path("L/bots.1", name).read_text().strip() for name in ("draft.py", "ann/ann.py")]
    assert kept == ["mine", "edited"]


def test_an_edited_config_is_not_overwritten(league):
    league("bots=[tight,loose]")
    edit(Path("L/config.yaml"), "hands: 64", "hands: 5000")
    assert (league(), league()) == (0, 0)
    (spared,) = Path("L").glob("config.*.yaml")
    assert "hands: 5000" in spared.read_text()


@pytest.mark.slow
def test_a_copied_league_reads_the_entries_that_came_with_it(league, cli, tmp_path, monkeypatch):
    write_bot(tmp_path / "old/entries/ann.py")
    monkeypatch.chdir(tmp_path / "old")
    league("bots=[entries/*,tight]")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new")
    edit(tmp_path / "new/entries/ann.py", "call", "fold")
    assert league() == 64
    (tmp_path / "archive").mkdir()
    Path("L").rename(tmp_path / "archive/L")
    monkeypatch.chdir(tmp_path / "archive")
    assert league() == 0
    assert not Path("L/bots.1").exists()
    shutil.rmtree(tmp_path / "new/entries")
    assert f"from an update in {tmp_path / 'new'}" in cli("league", "L")[2]


@pytest.mark.slow
def test_a_checkpoint_that_is_a_folder_elsewhere_is_part_of_its_bot(league, tmp_path):
    write(weights := tmp_path / "models/latest/model.bin", "1")
    write_bot(tmp_path / "ann/net.py", members="def __init__(self, model: str): pass")
    league("bots=[ann/net.py,tight]", f"bots.net.model={weights.parent}")
    write(weights, "2")
    assert (league(), league()) == (64, 0)
    (tmp_path / "models").rename(tmp_path / "moved")
    assert league(f"bots.net.model={tmp_path / 'moved/latest'}") == 0


@pytest.mark.slow
def test_the_reports_show_versions_and_the_public_one_no_secrets(league, cli, tmp_path):
    members = "def __init__(self, hidden_key: str): pass"
    write_bot(tmp_path / "sent_in/ann.py", "return secret_line", members=members)
    write(tmp_path / "sent_in/bad.py", "import secret_module")
    league("bots=[sent_in/*,tight]", "bots.ann.hidden_key=first_value", "on_bad_entry=skip")
    league("bots.ann.hidden_key=second_value", "report=true")
    assert cli("report", "L", "--public", "public.html")[0] == 0
    own, public = Path("L/report.html").read_text(), Path("public.html").read_text()
    for page in own, public:
        assert "as of" in page  # The last column of the table of versions.
    assert "918273645" in own
    secrets = "918273645", "hidden_key", "first_value", "second_value", "secret_", "sent_in"
    assert [word for word in (*secrets, str(tmp_path)) if word in public] == []


def test_a_league_refuses_deals_that_an_included_config_has_handed_out(cli, tmp_path):
    cli("run", "bots=[tight,loose]", "hands=64", "seed=1", "cluster=inline", "out=old")
    cli("handout", "old", "handouts")
    (tmp_path / "new.yaml").write_text("defaults: [old/config]")
    status, _, errors = cli("league", "ladder", "new.yaml", "bots.tight.bluff=0.5")
    assert (status, "handed out" in errors) == (2, True), errors


@pytest.mark.slow
def test_a_league_learns_that_the_run_it_began_from_has_handed_out_since(cli):
    cli("run", "bots=[tight,loose]", "hands=64", "seed=1", "cluster=inline", "out=old")
    assert cli("league", "ladder", "old/config.yaml")[0] == 0
    cli("handout", "old", "handouts")
    status, _, errors = cli("league", "ladder", "bots.tight.bluff=0.5")
    assert (status, "handed out" in errors) == (2, True), errors
    assert cli("league", "ladder", "hands=128")[0] == 0
    assert cli("league", "ladder", "bots.tight.bluff=0.5", "seed=null")[0] == 0


@pytest.mark.slow
def test_a_league_that_has_no_history_yet_shows_the_public_no_cards(league, cli):
    league("bots=[tight,loose]", "seed=null")
    Path("L/history.parquet").unlink()  # As when its first update is stopped.
    status, said, _ = cli("report", "L", "--public", "public.html")
    assert (status, "shows no cards" in said) == (0, True), said
    assert cli("league", "L", "bots.tight.bluff=0.5")[0] == 0


@pytest.mark.slow
def test_a_strategy_is_known_by_its_content_and_not_by_its_name(league, cli):
    assert cli("solve", "variant=kuhn", "iterations=10", "out=solved")[0] == 0
    league("variant=kuhn", "bots=[solved,random,caller]")
    shutil.copy("solved/bot.strategy", "early.strategy")
    assert cli("resume", "solved", "iterations=100")[0] == 0
    assert league() == 2 * 64
    assert league("bots=[early.strategy,random,caller]") == 0
