import json
import math
import subprocess
import sys

import polars as pl
import pytest
from support import ROOT, edit, write, write_bot

import tournament
from tournament import InputError, load
from tournament.store import ledger

QUICK = ["run", "cluster=inline", "hands=640", "bots=[tight,random,caller]"]


@pytest.fixture
def saved(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", math.inf)  # One segment, however slow the run.
    assert cli(*QUICK, "seed=1", "out=saved")[0] == 0
    return tmp_path / "saved"


def test_each_run_gets_a_new_folder_and_a_fresh_saved_seed(cli, tmp_path):
    assert cli(*QUICK)[0] == cli(*QUICK)[0] == 0
    first, second = map(load, (tmp_path / "runs").iterdir())
    assert first.digest != second.digest
    assert tournament.run(first.path / "config.yaml").digest == first.digest


def test_a_run_never_overwrites(cli, saved):
    before = (saved / "manifest.json").read_text()
    status, _, err = cli(*QUICK, "out=saved")
    assert (status, "already exists" in err) == (2, True)
    assert (saved / "manifest.json").read_text() == before


def test_the_manifest_counts_what_was_played(saved):
    manifest = json.loads((saved / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["status"]) == (4, "complete")
    assert manifest["hands_played"] == 3 * 640 == pl.read_parquet(saved / "blocks")["hands"].sum()
    assert manifest["play_seconds"] > 0
    assert "poker-tournament" in manifest["versions"]


def test_the_digest_tells_apart_runs_with_equal_chips(play):
    digests = {
        play(bots=[bot, bot], seed=seed).digest for bot in ("caller", "raiser") for seed in (1, 2)
    }
    assert len(digests) == 4


def test_verify_passes_a_true_run_whole_or_by_sample(cli, saved):
    assert cli("verify", saved)[:2] == (
        0,
        f"Verified: all 1,920 hands repeat exactly.\nDigest {load(saved).digest}\n",
    )
    assert "576 of 1,920 hands" in cli("verify", saved, "--sample", 3)[1]


@pytest.mark.parametrize("column", ["actions", "chips"])
def test_verify_names_the_first_block_that_differs(cli, saved, column):
    (segment,) = (saved / "blocks").iterdir()
    changed = pl.when(pl.col("block") >= 7).then(pl.col(column) + 1).otherwise(column)
    pl.read_parquet(segment).with_columns(changed).write_parquet(segment)
    status, _, err = cli("verify", saved)
    assert (status, "block 7 (caller, random) differs" in err) == (1, True)
    assert "block 9 " in cli("verify", saved, "--sample", 2)[2]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda run: edit(run / "config.yaml", "seed: 1", "seed: 2"), "block 0 "),
        (lambda run: edit(run / "config.yaml", "hands: 640", "hands: 704"), "block 10 "),
        (lambda run: edit(run / "config.yaml", "hands: 640", "hands: 576"), "block 9 "),
        (lambda run: edit(run / "manifest.json", '"digest": "', '"digest": "0'), "manifest.json"),
        (lambda run: next((run / "blocks").iterdir()).unlink(), "missing from the ledger"),
        (lambda run: next((run / "blocks").iterdir()).write_bytes(b"PAR1"), "damaged"),
        (
            lambda run: load(run).standings.reverse().write_parquet(run / "standings.parquet"),
            "standings.parquet does not follow",
        ),
    ],
)
def test_verify_notices_a_changed_folder(cli, saved, damage, cause):
    damage(saved)
    status, _, err = cli("verify", saved)
    assert status == 1
    assert cause in err


def test_verify_notices_a_bot_that_does_not_repeat(cli, tmp_path):
    act = "return Action.call() if next(CALLS) < 40 else Action.fold()"
    write_bot(tmp_path / "mine.py", act, "import itertools; CALLS = itertools.count(-100)")
    cli(*QUICK, "bots=[mine.py,raiser]", "limit=fixed", "heads_up_cap=true", "out=out")
    edit(tmp_path / "out/bots/mine/mine.py", "-100", "0")
    status, _, err = cli("verify", "out")
    assert (status, "check-bot" in err) == (1, True)


def test_another_revision_of_a_bot_warns_a_run_and_stops_verify(cli, saved):
    edit(saved / "config.yaml", "tight: 1", "tight: 99")
    status, _, err = cli("verify", saved)
    assert (status, "tight was at revision 99" in err) == (2, True)
    status, _, err = cli("run", saved / "config.yaml")
    assert (status, "warning: results will differ" in err) == (0, True)


def test_a_ledger_of_many_segments_reads_the_same_and_a_gap_is_noticed(cli, saved, monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0)
    assert cli(*QUICK, "seed=1", "out=cut")[0] == cli("verify", "cut", "--sample", 4)[0] == 0
    assert load("cut").standings.equals(load(saved).standings)
    sorted((load("cut").path / "blocks").iterdir())[1].unlink()
    status, _, err = cli("verify", "cut")
    assert (status, "the ledger has a gap" in err) == (1, True)


def test_verify_takes_only_cluster_keys(cli, saved):
    assert cli("verify", saved, "seed=2")[0] == 2


def test_load_refuses_what_is_not_a_run_or_is_too_new(saved, tmp_path):
    with pytest.raises(InputError, match="not a run's folder"):
        load(tmp_path)
    edit(saved / "manifest.json", '"format_version": 4', '"format_version": 99')
    with pytest.raises(InputError, match="Upgrade"):
        load(saved)
    write(saved / "manifest.json", "{")
    with pytest.raises(InputError, match="damaged"):
        load(saved)


def test_tables_are_derived_from_the_ledger_if_they_were_never_written(saved):
    standings = load(saved).standings
    (saved / "standings.parquet").unlink()
    assert load(saved).standings.equals(standings)


def test_an_interrupted_run_keeps_its_blocks(cli, tmp_path):
    act = "if next(CALLS) == 5000: raise KeyboardInterrupt\nreturn Action.call()"
    write_bot(tmp_path / "mine.py", act, "import itertools; CALLS = itertools.count()")
    status, out, _ = cli(*QUICK, "bots=[mine.py,caller]", "hands=1e6", "out=out")
    assert (status, "Interrupted after" in out) == (130, True)
    run = load("out")
    assert run.manifest["status"] == "interrupted"
    assert 0 < run.manifest["hands_played"] == run.standings["hands"][0] <= 1250


def test_help_and_the_bot_class_import_nothing_heavy():
    code = """if True:
        import sys
        from tournament import Action, Bot, Observation
        from tournament.cli import main
        main(["--help"])
        sys.exit(", ".join({"ray", "hydra", "polars", "numpy", "scipy"} & set(sys.modules)) or 0)
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "words",
    [
        "variant=stud7",
        "blinds=[5,10]",
        "small_bet=10",
        "limit=fixed",
        f"bots=[tight,loose,{ROOT}/examples/learner.py]",
    ],
)
def test_what_a_saved_run_took_by_default_gives_way_to_overrides(play, words):
    repeat = play(play("bots=[tight,loose]", "check_raise=false").path / "config.yaml")
    direct = play("bots=[tight,loose]", "check_raise=false", words)
    assert play(repeat.path / "config.yaml", words).config == direct.config


def test_a_value_edited_in_a_saved_config_is_no_longer_a_default(play, saved):
    path = saved / "config.yaml"
    path.write_text(path.read_text().replace("\nstack: 200", "\nstack: 500"))
    assert play(path, "blinds=[2,4]").config["stack"] == 500
