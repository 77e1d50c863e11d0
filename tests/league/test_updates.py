"""A league plays only what is new, and comes out as if it had been made at once."""

import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support import edit, write, write_bot

import tournament
from tournament.execute.audit_schedule import AuditSchedule

TABLES = ("standings", "matchups", "comparisons", "play", "positions", "incidents")
KEYS = "hands=128", "seed=5", "cluster=inline", "report=false"
RAISES = "return Action.raise_to(obs.min_raise_to) if obs.can_raise else Action.call()"
AUDIT_FOR = AuditSchedule.audit_for  # Most tests are run without it.
_numbers = count()


@pytest.fixture
def league(cli):
    """Updates a league, and gives the hands that this played."""

    def league(*words, folder="L"):
        first = () if Path(folder).exists() else KEYS
        status, _, err = cli("league", folder, *first, *words)
        assert status == 0, err
        return tournament.load(folder).manifest["hands_added"]

    return league


def assert_same_tables(first, second):
    for name in TABLES:
        tables = [getattr(tournament.load(folder), name) for folder in (first, second)]
        assert_frame_equal(*tables, check_exact=True)


def assert_as_at_once(league, *words, folder="L"):
    league(*words, folder=(fresh := f"fresh{next(_numbers)}"))
    assert_same_tables(folder, fresh)
    assert tournament.load(folder).digest == tournament.load(fresh).digest


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_league_plays_only_what_is_new_and_equals_a_run(league, cli):
    assert league("bots=[tight,loose,random]", "baseline=tight") == 3 * 128
    assert league("bots=[tight,loose,random,caller]") == 3 * 128
    assert league("bots.loose.bluff=0.3") == 3 * 128
    assert league("bots=[tight,loose,caller]") == 0
    assert league("hands=256") == 3 * 128
    assert tournament.load("L").manifest["hands_played"] == 3 * 256
    keys = "bots=[tight,loose,caller]", "bots.loose.bluff=0.3", "baseline=tight", "hands=256"
    assert cli("run", *KEYS, *keys, "out=run")[0] == 0
    assert_same_tables("L", "run")


@pytest.mark.slow
def test_a_bot_is_known_by_its_files_and_not_by_their_names(league, tmp_path):
    write_bot(tmp_path / "entries/a.py")
    write_bot(tmp_path / "entries/b.py", RAISES)
    assert league("bots=[entries/*.py,tight]") == 3 * 128
    (tmp_path / "entries/a.py").rename(renamed := tmp_path / "entries/z.py")
    assert league() == 0
    edit(renamed, "Action.call()", "Action.call() if obs.seat else Action.fold()")
    assert league() == 2 * 128
    write_bot(renamed)
    assert league() == 0
    shutil.copy(renamed, tmp_path / "entries/twin.py")
    assert league() == 128


def test_bad_input_changes_nothing(league, cli, tmp_path):
    league("bots=[tight,loose]")
    before = files_in("L")
    write(tmp_path / "broken.py", "import no_such_module")
    for word, cause in [
        ("bots=[tight,broken.py]", "no_such_module"),
        ("hands=-1", "hands"),
        ("format=gauntlet", "round robin"),
        ("share_deals=false", "share_deals"),
        ("out=x", "no out"),
    ]:
        status, _, err = cli("league", "L", word)
        assert (status, cause in err, files_in("L")) == (2, True, before)
    assert cli("league", "new", "hands=-1")[0] == 2
    assert not Path("new").exists()
    assert "tournament league L" in cli("resume", "L")[2]


def test_no_changed_entry_is_rated_on_deals_that_were_handed_out(league, cli):
    league("bots=[tight,loose]")
    assert cli("handout", "L", "out")[0] == 0
    assert league("hands=192") == 64
    for words in ["bots.loose.bluff=0.3"], ["bots=[tight,loose,random]"]:
        assert "handed out" in cli("league", "L", *words)[2]
    assert league("bots.loose.bluff=0.3", "seed=6") == 192
    assert "handed out" in cli("league", "L", "seed=5")[2]
    assert league("seed=5", "bots.loose.bluff=null") == 0


@pytest.mark.slow
def test_keys_and_entries_are_kept_as_they_were_given(league, tmp_path, monkeypatch):
    members = "def __init__(self, n: int = 0): pass"
    write_bot(tmp_path / "ann/bot.py", members=members)
    write(tmp_path / "ann/bot.yaml", "file: bot.py\nn: 1")
    write_bot(tmp_path / "bob.py", RAISES, members=members)
    write(tmp_path / "league.yaml", "stack: 50\nbots:\n  ann: ann\n  mine: {file: bob.py, n: 2}")
    assert league("league.yaml") == 128
    edit(tmp_path / "ann/bot.yaml", "n: 1", "n: 3")
    (tmp_path / "league.yaml").unlink()
    monkeypatch.chdir(tmp_path / "ann")
    assert league(folder="../L") == 128
    monkeypatch.chdir(tmp_path)
    assert league("bots=[ann,mine,tight,loose]") == 5 * 128
    assert league("~bots.loose") == league() == 0
    config = tournament.load("L").config
    assert (list(config["bots"]), config["stack"]) == (["ann", "mine", "tight"], 50)
    assert (config["bots"]["ann"]["n"], config["bots"]["mine"]["n"]) == (3, 2)


@pytest.mark.slow
def test_a_changed_rule_mixes_no_results_and_loses_none(league):
    league("bots=[tight,loose]")
    digest = tournament.load("L").digest
    for word, back in (
        ("stack=40", "stack=null"),
        ("seed=6", "seed=5"),
        ("variant=omaha", "variant=holdem"),
    ):
        assert league(word) == 128
        assert_as_at_once(league, "bots=[tight,loose]", word)
        assert (league(back), tournament.load("L").digest) == (0, digest)
    assert league("seed=null") == 128
    assert league() == 0


@pytest.mark.slow
def test_another_checkpoint_of_a_grid_plays_only_its_own_matchups(league, tmp_path):
    write_bot(tmp_path / "net.py", members="def __init__(self, w: str): open(w).read()")
    for step in range(3):
        write(tmp_path / f"ckpt/{step}.pt", str(step))
    assert league("bots=[net.py]", "bots.net.grid.w=ckpt/*.pt") == 3 * 128
    write(tmp_path / "ckpt/3.pt", "3")
    assert league() == 3 * 128
    write(tmp_path / "ckpt/0.pt", "trained again")
    assert league() == 3 * 128


@pytest.mark.slow
def test_a_file_that_a_bot_reads_from_elsewhere_is_part_of_it(league, tmp_path):
    write(weights := tmp_path / "models/weights.txt", "1")
    write_bot(tmp_path / "ann/net.py", head=f"open({str(weights)!r}).read()")
    league("bots=[ann/net.py,tight]")
    write(weights, "2")
    assert (league(), league()) == (128, 0)


POOL = {
    "tight": "tight",
    "loose": "loose",
    "random": "random",
    "ann": "ann.py",
    "faulty": "faulty.py",
    "broken": "broken.py",
}
STEPS = st.lists(
    st.tuples(
        st.sets(st.sampled_from(sorted(POOL)), min_size=2, max_size=5),
        st.sampled_from([100, 128, 300, 640]),
        st.sampled_from(
            ["Action.call()", "Action.call() if self.rng.random() < 0.8 else Action.fold()"]
        ),
    ),
    min_size=2,
    max_size=4,
)


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3])
@settings(max_examples=8)
@given(steps=STEPS)
def test_any_history_ends_as_a_league_made_at_once(league, cli, tmp_path, seats, steps):
    write_bot(tmp_path / "faulty.py", "return None if self.rng.random() < 0.03 else Action.call()")
    write_bot(tmp_path / "broken.py", "return None if self.rng.random() < 0.5 else Action.call()")
    folder = f"L{next(_numbers)}"
    for names, hands, move in steps:
        write_bot(tmp_path / "ann.py", f"return {move}")
        words = (
            f"bots=[{','.join(POOL[n] for n in sorted(names))}]",
            f"hands={hands}",
            f"seats={seats}",
        )
        league(*words, folder=folder)
    assert_as_at_once(league, *words, folder=folder)
    assert league(folder=folder) == 0
    if seats == 2:
        assert cli("run", *KEYS, *words, f"out={folder}-run")[0] == 0
        standings = [
            tournament.load(each).standings.drop("faults") for each in (folder, f"{folder}-run")
        ]
        assert_frame_equal(*standings)


@pytest.mark.slow
def test_matchups_stop_as_in_a_run(league, cli):
    keys = "hands=20000", "stop.decided=true"
    league("bots=[tight,random]", *keys)
    league(bots := "bots=[tight,random,loose,caller]")
    assert cli("run", *KEYS, *keys, bots, "out=run")[0] == 0
    assert_same_tables("L", "run")
    assert tournament.load("L").manifest["hands_played"] < 6 * 20000
    assert league() == 0


@pytest.mark.slow
def test_audits_do_not_depend_on_the_order_of_joining(league, tmp_path, monkeypatch):
    monkeypatch.setattr(AuditSchedule, "audit_for", AUDIT_FOR)
    move = "return Action.call() if {} else Action.fold()"
    write_bot(tmp_path / "dice.py", move.format("random.random() < 0.8"), "import random")
    write_bot(tmp_path / "coin.py", move.format("random.random() < 0.5"), "import random")
    write_bot(tmp_path / "notes.py", "N.append(1); " + move.format("len(N) % 3"), "N = []")
    write_bot(tmp_path / "ann.py")
    assert league("bots=[dice.py,ann.py]") == 128
    assert league("bots=[dice.py,ann.py,coin.py]") == 2 * 128
    bots = "bots=[dice.py,ann.py,coin.py,notes.py]"
    assert league(bots) == 3 * 128
    assert list(tournament.load("L").manifest["isolated"]) == ["notes"]
    assert_as_at_once(league, bots)


@pytest.mark.slow
@pytest.mark.parametrize("record", ["sample", "moves", "all"])
def test_a_league_is_a_runs_folder(league, cli, tmp_path, record):
    write_bot(tmp_path / "faulty.py", "return None if self.rng.random() < 0.03 else Action.call()")
    league("bots=[tight,loose]", f"record={record}", "report=true")
    league("bots=[tight,loose,faulty.py]", "hands=1000")
    assert tournament.load("L").hands.collect().height == (2000 if record == "sample" else 3000)
    for words in ["verify", "cluster=inline"], ["show", "7"], ["export", "x.phhs"], ["report"]:
        status, _, err = cli(words[0], "L", *words[1:])
        assert status == 0, err


@pytest.mark.slow
def test_damaged_results_are_played_again(league):
    league("bots=[tight,loose]")
    for pattern in "blocks/*", "moves/*":
        (file,) = Path("L/results").glob(f"*/{pattern}")
        file.write_bytes(file.read_bytes()[:-20])
        assert league() == 128
        for orphan in sorted(Path("L/results").glob("*/moves/*"))[:-1]:
            orphan.unlink()
    assert_as_at_once(league, "bots=[tight,loose]")


@pytest.mark.slow
@pytest.mark.parametrize("cluster", ["inline", "local"])
def test_a_killed_update_goes_on_from_what_was_saved(league, tmp_path, cluster):
    wait = "time.sleep(0.003 * os.path.exists(os.environ.get('SLOW', ''))); return Action.call()"
    write_bot(tmp_path / "slow.py", wait, "import os, time")
    league("bots=[tight,loose]", "hands=3200")
    saved = set(Path("L/results").glob("*/blocks/*.parquet"))
    words = "league", "L", "bots=[tight,loose,slow.py]", f"cluster={cluster}"
    environment = os.environ | {"SLOW": "/"}
    with subprocess.Popen([sys.executable, "-m", "tournament", *words], env=environment) as process:
        while process.poll() is None and set(Path("L/results").glob("*/blocks/*.parquet")) == saved:
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < league("cluster=inline") < 2 * 3200
    assert_as_at_once(league, words[2], "hands=3200")


@pytest.mark.slow
def test_the_first_bot_that_learns_plays_only_its_own_matchups(league, cli, tmp_path):
    write_bot(tmp_path / "ann.py", members="def hand_ended(self, result): pass")
    league("bots=[tight,loose,random]")
    bots = "bots=[tight,loose,random,ann.py]"
    assert "match_length=1000 gives it" in cli("league", "L", bots)[2]
    assert tournament.load("L").manifest["hands_added"] == 3 * 128
    assert_as_at_once(league, bots)
    assert cli("verify", "L")[0] == 0
    assert league("~bots.ann") == 0


@pytest.mark.slow
def test_a_waiting_bot_is_refused_or_skipped(league, cli, tmp_path):
    edit(write_bot(tmp_path / "ann.py"), "def act", "async def act")
    league("bots=[tight,loose]")
    bots = "bots=[ann.py,tight,loose]"
    assert "waiting bot" in cli("league", "L", bots)[2]
    assert league(bots, "on_bad_entry=skip") == 0
    assert "waiting bot" in tournament.load("L").manifest["skipped"]["ann"]
    assert league() == 0
