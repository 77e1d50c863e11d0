"""Runs that stopped under another revision of the stopping rules."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

from tournament import load
from tournament.records.rows import DIGEST_COLUMNS, LedgerTotals, joined, table_of
from tournament.stats.stopping import Stopper
from tournament.store.ledger import read_ledger, segments, write_segment

STORED = ROOT / "tests/stored_runs/stopped_in_format_3"
RUNS = ["stop", "gauntlet", "race", "disqualified"]
RULINGS = ["status", "digest", "hands_played", "winner", "confirmed_from", "cut", "unanswered"]


def answer_all(monkeypatch, answer):
    """A later rule, which finds that every question is answered or that none is."""
    monkeypatch.setattr(
        Stopper, "_is_answered", lambda _, evidence, tests: np.full(evidence.mean.shape, answer)
    )


def copied(name, tmp_path):
    return Path(shutil.copytree(STORED / name, tmp_path / "old"))


def rulings(run):
    saved = json.loads((run / "manifest.json").read_text())
    return {key: saved[key] for key in RULINGS}


def ledger(run):
    return joined([batch.rows for batch in read_ledger(run)])


def last_blocks(run):
    rows = ledger(run)
    return dict(rows[["matchup", "block"]].tolist())


def interrupt(run, rows):
    """Leave the folder as format 3 did when it was interrupted after so many rows."""
    batches, totals = list(read_ledger(run)), LedgerTotals()
    for path in segments(run).values():
        path.unlink()
    for batch in batches:
        if len(kept := batch.split(rows - totals.rows)[0]):
            write_segment(run, totals.rows, kept)
            totals.add(kept.rows)
    saved = json.loads((run / "manifest.json").read_text())
    saved |= {"status": "interrupted", "digest": totals.digest, "hands_played": totals.hands}
    if totals.last[0] + 1 < (saved["confirmed_from"] or 0):
        saved |= {"winner": None, "confirmed_from": None}
    (run / "manifest.json").write_text(json.dumps(saved))


@pytest.mark.parametrize(("name", "answer"), [*((name, False) for name in RUNS), ("stop", True)])
@pytest.mark.mostly_slow(1)
def test_a_finished_run_verifies_and_stays_finished(cli, tmp_path, monkeypatch, name, answer):
    answer_all(monkeypatch, answer)
    run = copied(name, tmp_path)
    out = load(run).standings.filter("disqualified")["bot"].to_list()
    assert out == (["deuces"] if name == "disqualified" else [])
    for words in ["verify", run, "--sample", 2], ["resume", run], ["verify", run, "--sample", 2]:
        status, _, err = cli(*words)
        assert status == 0, err
        assert rulings(run) == rulings(STORED / name)
    assert load(run).standings.filter("disqualified")["bot"].to_list() == out


def test_in_a_longer_run_only_what_had_not_stopped_plays_on(cli, tmp_path, monkeypatch):
    answer_all(monkeypatch, False)
    run = copied("gauntlet", tmp_path)
    before = rulings(run)
    assert cli("resume", run, "hands=9000")[0] == 0
    assert rulings(run) == before

    shutil.rmtree(run)
    run = copied("disqualified", tmp_path)
    # With 32 hands in a block, 4,000 hands end with block 124, and 4,096 with block 127.
    expected = {matchup: 127 if last == 124 else last for matchup, last in last_blocks(run).items()}
    assert cli("resume", run, "hands=4096")[0] == cli("verify", run, "--sample", 2)[0] == 0
    assert last_blocks(run) == expected
    assert 0 < list(expected.values()).count(127) < 3


@pytest.mark.parametrize("rows_before_the_end", [1, 2, 7])
@pytest.mark.mostly_slow(1)
def test_an_interrupted_run_goes_on_under_todays_rule(
    cli, tmp_path, monkeypatch, rows_before_the_end
):
    answer_all(monkeypatch, False)
    run = copied("gauntlet", tmp_path)
    was, kept = last_blocks(run), ledger(run)[:-rows_before_the_end]
    interrupt(run, len(kept))
    assert cli("resume", run)[0] == cli("verify", run, "--sample", 2)[0] == 0
    rows = ledger(run)
    assert (table_of(rows[: len(kept)], DIGEST_COLUMNS) == table_of(kept, DIGEST_COLUMNS)).all()
    for matchup, last in last_blocks(run).items():
        if was[matchup] < max(was.values()):
            assert last == was[matchup]
        else:
            assert rows["hands"][rows["matchup"] == matchup].sum() == 6000


@pytest.mark.parametrize("rows_past_the_pick", [-20, 0, 3])
@pytest.mark.mostly_slow(1)
def test_an_interrupted_race_keeps_its_drops_and_its_pick(cli, tmp_path, rows_past_the_pick):
    run = copied("race", tmp_path)
    before, was = rulings(run), last_blocks(run)
    picked_at = int(ledger(run)["block"].searchsorted(before["confirmed_from"]))
    interrupt(run, picked_at + rows_past_the_pick)
    assert cli("resume", run)[0] == cli("verify", run, "--sample", 2)[0] == 0
    assert [last_blocks(run)[dropped] for dropped in (2, 4)] == [was[2], was[4]]
    assert rulings(run)["winner"] == "loose"
    if rows_past_the_pick >= 0:
        assert rulings(run) == before


def test_a_longer_race_is_the_race_that_a_new_run_would_be(cli, play, tmp_path):
    run = copied("race", tmp_path)
    assert cli("resume", run, "hands=8200")[0] == 0
    assert load(run).digest == play(run / "config.yaml", hands=8200).digest


def test_a_lost_ledger_is_played_again_under_todays_rule(cli, play, tmp_path):
    run = copied("stop", tmp_path)
    segments(run)[0].write_bytes(b"lost")
    assert cli("verify", run)[0] == 1
    assert cli("resume", run)[0] == cli("verify", run, "--sample", 2)[0] == 0
    assert load(run).digest == play(run / "config.yaml", hands=4000).digest


def test_a_run_of_todays_rule_is_held_to_it(cli, play, monkeypatch):
    run = play(STORED / "stop/config.yaml", hands=4000)
    answer_all(monkeypatch, True)
    status, _, err = cli("verify", run.path)
    assert (status, "does not follow" in err) == (1, True)


def test_a_run_that_rated_its_disqualified_bot_verifies_and_loses_the_rate(cli, tmp_path):
    run = copied("one_left", tmp_path)
    assert cli("verify", run)[0] == cli("resume", run)[0] == cli("verify", run)[0] == 0
    assert rulings(run) == rulings(STORED / "one_left")
    assert load(run).standings["rate"].is_null().to_list() == [False, True]


def test_a_saved_config_keeps_its_counts_of_faults(play):
    run = play(STORED / "one_left/config.yaml", hands=4000)
    assert run.digest == rulings(STORED / "one_left")["digest"]
