"""With luck=fitted too, a league plays only what is new, and comes out as if made at once."""

import json
import os
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from programs import json_bot
from support import write, write_bot

import tournament
from tournament.league import fitting, summed_writer
from tournament.league.kept_sums import KeptSums
from tournament.records.rows import Results, joined
from tournament.store.ledger import read_segment, write_segment
from tournament.store.settled import whole_ledger

TABLES = ("standings", "matchups", "comparisons", "play", "positions", "worth")
KEYS = "hands=384", "seed=5", "cluster=inline", "report=false", "luck=fitted"
FAULTY = "return None if self.rng.random() < {} else Action.call()"
_numbers = count()


@pytest.fixture
def league(cli):
    """Updates a league, and gives the hands that this played."""

    def league(*words, folder="L"):
        given = [word.partition("=")[0] for word in words]
        first = [key for key in KEYS if key.partition("=")[0] not in given]
        status, _, err = cli("league", folder, *([] if Path(folder).exists() else first), *words)
        assert status == 0, err
        return tournament.load(folder).manifest["hands_added"]

    return league


def rows_in(folder):
    return joined([batch.rows for batch in whole_ledger(Path(folder))])


def assert_as_at_once(league, *words, folder="L"):
    league(*words, folder=(fresh := f"fresh{next(_numbers)}"))
    assert np.array_equal(rows_in(folder), rows_in(fresh))
    for name in TABLES:
        tables = [getattr(tournament.load(each), name) for each in (folder, fresh)]
        assert_frame_equal(*tables, check_exact=True)


def assert_verifies(cli, *words, folder="L"):
    status, _, err = cli("verify", folder, *words)
    assert status == 0, err


def scored_matchups(folder="L"):
    rows, names = rows_in(folder), tournament.load(folder).manifest["bots"]
    lineups = rows["bots"][(rows["trial"] != rows["luck"]).any(axis=1)].tolist()
    return {frozenset(names[bot] for bot in lineup) for lineup in lineups}


def test_a_fitted_league_plays_only_what_is_new(league, cli):
    assert league("bots=[tight,loose]", "hands=300") == 300
    bots = "bots=[caller,tight,loose]"
    assert league(bots, "hands=384") == 2 * 384 + 128
    assert len(scored_matchups()) == 3
    assert_as_at_once(league, bots)
    assert_verifies(cli, "--sample", "2")
    assert league("luck=true") == league("luck=fitted") == 0


@pytest.mark.slow
def test_one_matchup_is_scored_as_in_a_run(league, cli, tmp_path):
    """A run numbers its bots by name and a league by fingerprint, so one order is the same."""
    league("bots=[tight,loose]", "hands=2000")
    found = []
    for one, other in "ab", "ba":
        bots = write(tmp_path / "run.yaml", f"bots: {{{one}: tight, {other}: loose}}")
        assert cli("run", str(bots), *KEYS[1:], "hands=2000", f"out={one}")[0] == 0
        found.append(np.array_equal(rows_in(one)["fitted"], rows_in("L")["fitted"]))
    assert any(found)


@pytest.mark.slow
@pytest.mark.parametrize(("record", "again"), [("none", 384), ("sample", 0), ("moves", 0)])
def test_switching_plays_only_the_blocks_whose_moves_were_not_kept(league, cli, record, again):
    keys = "bots=[tight,loose]", f"record={record}"
    league(*keys, "luck=true")
    plain = tournament.load("L")
    digest, standings = plain.digest, plain.standings
    assert league("luck=fitted") == again
    assert tournament.load("L").digest == digest
    assert_as_at_once(league, *keys)
    assert_verifies(cli)
    assert league("luck=true") == 0
    assert_frame_equal(tournament.load("L").standings, standings)


@pytest.mark.slow
def test_a_program_that_joins_has_only_its_own_matchups_fitted(league, cli, tmp_path):
    write_bot(
        tmp_path / "ann.py", "return Action.call() if obs.hole[0].rank > 6 else Action.fold()"
    )
    league("bots=[ann.py,tight]", "luck=auto", "record=none")
    before = tournament.load("L").matchups
    bots = {"ann": "ann.py", "tight": "tight", "far": json_bot(tmp_path)}
    words = str(write(tmp_path / "more.yaml", json.dumps({"bots": bots}))), "record=none"
    assert league(*words) == 2 * 384
    assert scored_matchups() == {frozenset({"far", "ann"}), frozenset({"far", "tight"})}
    after = tournament.load("L").matchups.join(before["bot", "opponent"], ["bot", "opponent"])
    assert sorted(after["rate"]) == sorted(before["rate"])
    assert_as_at_once(league, *words, "luck=auto")
    assert_verifies(cli)
    assert league("~bots.far") == 0


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "fewest"), [(2, 2), (2, 32), (3, 32)])
@settings(max_examples=3, phases=[Phase.generate])
@given(data=st.data())
def test_any_history_ends_as_a_league_made_at_once(league, cli, tmp_path, seats, fewest, data):
    for name, share in {"ann": 0, "twin": 0, "faulty": 0.01, "broken": 0.5}.items():
        write_bot(tmp_path / f"{name}.py", FAULTY.format(share))
    pool = st.sampled_from(["ann.py", "twin.py", "faulty.py", "broken.py", "tight"])
    folder, names = f"L{next(_numbers)}", set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summed_writer, "FEWEST_BOTS", fewest)
        patch.setattr(fitting, "HANDS_IN_A_BUNCH", 1000)
        for step in range(3):
            names = names ^ data.draw(st.sets(pool, min_size=1, max_size=2)) | {"loose", "random"}
            hands = data.draw(st.sampled_from([400, 400, 700]))
            luck = data.draw(st.sampled_from(["fitted", "true"])) if step < 2 else "fitted"
            words = f"bots=[{','.join(sorted(names))}]", f"hands={hands}", f"seats={seats}"
            league(*words, f"luck={luck}", "record=none", folder=folder)
        assert league(folder=folder) == 0
        patch.setattr(fitting, "HANDS_IN_A_BUNCH", 1 << 22)
        assert_as_at_once(league, *words, "record=none", folder=folder)
    assert_verifies(cli, folder=folder)


@pytest.mark.slow
def test_line_ups_that_a_disqualification_makes_are_fitted_too(league, cli, tmp_path):
    write_bot(tmp_path / "faulty.py", FAULTY.format(0.02))
    words = "bots=[faulty.py,tight,loose]", "seats=3", "disqualify.faults=30", "hands=1500"
    league(*words)
    (block,) = tournament.load("L").incidents.filter(kind="disqualified")["block"]
    assert 2 < block < 14
    assert frozenset({"tight", "loose"}) in scored_matchups()
    assert league() == 0
    assert_verifies(cli)


@pytest.mark.slow
def test_a_large_league_reads_no_settled_matchup(league, cli, monkeypatch):
    monkeypatch.setattr(summed_writer, "FEWEST_BOTS", 2)
    # In so small a league, every row has one of the biggest pots.
    monkeypatch.setattr(KeptSums, "rows_with_biggest_pots", lambda _: np.empty(0, np.int64))
    league("bots=[tight,loose,random]", "record=none")
    bots = "bots=[tight,loose,random,caller]"
    assert league(bots) == 3 * 384
    assert sum(len(read_segment(path)) for path in Path("L/blocks").iterdir()) == 3 * 6 + 1
    assert_as_at_once(league, bots, "record=none")
    assert_verifies(cli)
    monkeypatch.setattr(summed_writer, "FEWEST_BOTS", 32)
    league(bots, "record=none", folder="whole")
    for name in TABLES:
        assert_frame_equal(*(getattr(tournament.load(each), name) for each in ("L", "whole")))


@pytest.mark.slow
def test_matchups_stop_as_in_a_league_made_at_once(league, cli):
    keys = "hands=12000", "stop.precision=22"
    league("bots=[tight,loose]", *keys)
    league(bots := "bots=[tight,loose,folder]")
    assert tournament.load("L").manifest["hands_played"] < 3 * 12000
    assert_as_at_once(league, bots, *keys)
    assert league() == 0


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["blocks/*", "moves/*", "fitted*/blocks/*"])
def test_damage_costs_only_time(league, cli, pattern):
    league("bots=[tight,loose]", "record=none")
    file = sorted(Path("L/results").glob(f"*/{pattern}"))[1]
    file.write_bytes(file.read_bytes()[:-20])
    assert f"{file} " in cli("verify", "L")[2] or pattern == "moves/*"
    assert cli("verify", "L")[0] == 1
    league("hands=700")
    assert_as_at_once(league, "bots=[tight,loose]", "record=none", "hands=700")
    assert_verifies(cli)


@pytest.mark.slow
def test_verify_finds_a_score_that_does_not_follow_from_the_moves(league, cli):
    league("bots=[tight,loose]")
    folder = next(Path("L/results").glob("*/fitted*"))
    path = max((folder / "blocks").iterdir())
    rows = read_segment(path).rows
    rows["fitted"][-1] += 1000, -1000
    write_segment(folder, int(path.stem), Results(rows, []))
    league()
    assert "its fitted was" in cli("verify", "L")[2]


@pytest.mark.slow
@pytest.mark.parametrize("cluster", ["inline", "local"])
def test_a_killed_update_goes_on_from_what_was_saved(league, cli, tmp_path, cluster):
    wait = "time.sleep(0.002 * os.path.exists(os.environ.get('SLOW', ''))); return Action.call()"
    write_bot(tmp_path / "slow.py", wait, "import os, time")
    league("bots=[tight,loose]", "hands=1280")

    def files():
        return len(list(Path("L/results").glob("*/fitted*/blocks/*.parquet")))

    enough, bots = files() + 3, "bots=[tight,loose,slow.py]"
    command = [sys.executable, "-m", "tournament", "league", "L", bots, f"cluster={cluster}"]
    with subprocess.Popen(command, env=os.environ | {"SLOW": "/"}) as process:
        while process.poll() is None and files() < enough:
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < league() < 2 * 1280
    assert_as_at_once(league, bots, "hands=1280")
    assert_verifies(cli, "--sample", "3")
