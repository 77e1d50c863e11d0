"""The counts behind `run.leaks`, however the run was played, cut short, added up or damaged."""

import shutil
from itertools import count
from pathlib import Path

import leak_count
import polars as pl
import pytest
from leak_count import cells_of, check_totals, shares_of
from support import ROOT, write_bot
from waiting import ALIKE, answers, waiting_bot

from tournament import load
from tournament.execute import pace
from tournament.store import leaks, ledger
from tournament.store.ledger import segments

BOTS = ["random", "tight", "loose"]
SMALL = {"bots": BOTS, "leaks": True, "hands": 160, "match_length": 4, "max_block": 1}


@pytest.fixture
def little_room(monkeypatch):
    """The earlier rows are added up every few blocks."""
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(pace, "TASK_SECONDS", 1e-6)
    monkeypatch.setattr(leaks, "RECENT_BYTES", 2500)


def is_as_recorded(run, hands=None):
    cells, shares = leak_count.count(run.hands.collect() if hands is None else hands)
    rated = run.standings.drop_nulls("rate")["bot"].to_list()
    assert cells_of(run) == {key: sums for key, sums in cells.items() if key[0] in rated}
    assert shares_of(run) == pytest.approx(shares)


def same(first, second):
    return first.leaks.equals(second.leaks) and first.play.equals(second.play)


def test_adding_up_the_earlier_rows_changes_nothing_and_bounds_the_space(play, cli, request):
    whole = play(**SMALL | {"hands": 400})
    request.getfixturevalue("little_room")
    run = play(**SMALL | {"hands": 400})
    recent = sum(path.stat().st_size for path in leaks.count_files(run.path).values())
    assert recent < sum(path.stat().st_size for path in leaks.count_files(whole.path).values()) / 2
    assert same(run, whole)
    assert cli("verify", run.path)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("step", ["write_counts", "write_sums", "read_counts"])
def test_a_run_that_dies_at_any_step_and_is_made_longer_has_the_same(
    play, cli, tmp_path, monkeypatch, little_room, step
):
    whole, real, calls = play(**SMALL), getattr(leaks, step), count()

    def dying(*args):
        result = real(*args)
        if next(calls) == 1:  # What a kill would leave.
            shutil.copytree(tmp_path / "short", tmp_path / "killed")
        return result

    monkeypatch.setattr(leaks, step, dying)
    play(**SMALL | {"hands": 125, "out": tmp_path / "short"})
    for name in "killed", "short":
        assert cli("resume", name, "hands=160")[0] == cli("verify", name)[0] == 0
        assert same(load(name), whole)


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 :] = bytes(byte ^ 1 for byte in content[len(content) // 2 :])
    path.write_bytes(content)


@pytest.mark.slow
@pytest.mark.parametrize("damage", [flip, Path.unlink])
@pytest.mark.parametrize("part", ["sums", "counts", "segment"])
def test_verify_finds_damage_and_resume_mends_it(play, cli, little_room, damage, part):
    whole, run = play(**SMALL), play(**SMALL)
    paths = {
        "sums": leaks.sums_path(run.path),
        "counts": max(leaks.count_files(run.path).values()),
        "segment": list(segments(run.path).values())[2],
    }
    damage(paths[part])
    status, _, err = cli("verify", run.path)
    assert (status, "`tournament resume`" in err) == (1, True)
    assert cli("resume", run.path)[0] == cli("verify", run.path)[0] == 0
    assert same(load(run.path), whole)


@pytest.mark.slow
def test_verify_finds_counts_and_sums_that_are_of_other_hands(play, cli, little_room):
    run, other = play(**SMALL), play(**SMALL, seed=2)
    first = max(leaks.count_files(run.path))
    keys, counts = leaks.read_counts(run.path, first)
    leaks.write_counts(run.path, first, keys, [b""] * len(counts))
    assert "are wrong" in cli("verify", run.path)[2]
    leaks.write_counts(run.path, first, keys, counts)
    saved = leaks.read_sums(run.path, 3)
    saved.sums.sums[:] = leaks.read_sums(other.path, 3).sums.sums
    leaks.write_sums(run.path, saved)
    assert "does not have the sums of the run's hands" in cli("verify", run.path)[2]


def test_hands_whose_counts_are_lost_are_shown_as_such_and_the_totals_stand(play):
    run = play(**SMALL)
    shutil.rmtree(run.path / "leaks")
    (run.path / "leaks.parquet").unlink()
    check_totals(run)
    assert set(run.leaks["value"]) == {"not counted"}


def faulty(play, tmp_path, faults, **keys):
    act = "if self.rng.random() < 0.1:\n    raise ValueError\nreturn Action.call()"
    bots = [write_bot(tmp_path / "mine/faulty.py", act), *BOTS]
    keys = SMALL | {"bots": bots, "record": "all", "disqualify.faults": faults} | keys
    run = play(**keys)
    assert run.standings.filter("disqualified")["bot"].to_list() == ["faulty"]
    return run, run.hands.filter(~pl.col("bots").list.contains("faulty")).collect()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("seats", [2, 3])
def test_a_disqualified_bots_tables_count_for_nobody(play, tmp_path, seats):
    run, hands = faulty(play, tmp_path, 20, seats=seats, hands=240)
    is_as_recorded(run, hands)
    assert "faulty" not in {*run.leaks["bot"], *run.leaks["value"]}


@pytest.mark.slow
def test_sums_that_hold_a_bot_that_is_disqualified_later_are_given_up(
    play, cli, tmp_path, monkeypatch, little_room
):
    run, hands = faulty(play, tmp_path, 40, hands=320)
    check_totals(run)
    lost = run.leaks.filter(value="not counted")["hands"].unique().item()
    assert 0 < lost < 320
    counted = {key: sums for key, sums in cells_of(run).items() if key[2] != "not counted"}
    assert counted == leak_count.count(hands.filter(pl.col("block") >= lost // 16))[0]
    assert cli("verify", run.path)[0] == 0
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 1000)  # So all is added up at the end.
    assert same(faulty(play, tmp_path, 40, hands=320)[0], run)
    shutil.rmtree(run.path / "leaks")
    assert cli("resume", run.path)[0] == cli("verify", run.path)[0] == 0
    is_as_recorded(load(run.path), hands)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "race", "field": ["caller"], "hands": 6000},
        {"format": "gauntlet", "field": ["caller", "tight"], "hands": 400},
        {"stop.decided": True, "limit": "fixed", "hands": 4000},
    ],
    ids=["race", "gauntlet", "stop"],
)
def test_the_hands_are_those_that_the_standings_count(play, cli, monkeypatch, keys):
    whole = play(**SMALL | keys)
    check_totals(whole)
    monkeypatch.setattr(leaks, "RECENT_BYTES", 3000)
    run = play(**SMALL | keys)
    assert leaks.sums_path(run.path).exists()
    assert run.leaks.equals(whole.leaks)
    assert cli("verify", run.path)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys", [{}, {"luck": "fitted"}, {"cluster": "local", "cluster.workers": 2}]
)
def test_a_batched_bot_and_a_plain_one_are_counted_wherever_they_play(play, keys):
    bots = [ROOT / "benchmarks/vectorised.py", ROOT / "benchmarks/plain.py", "tight"]
    is_as_recorded(play(bots=bots, hands=600, record="all", **keys))


@pytest.mark.slow
def test_a_waiting_bots_hands_are_counted_again_without_asking_it(play, cli, tmp_path):
    run = play(bots=[waiting_bot(tmp_path), "tight"], hands=64, record="all", **ALIKE)
    is_as_recorded(run)
    asked = answers(tmp_path)
    shutil.rmtree(run.path / "leaks")
    assert cli("resume", run.path)[0] == cli("verify", run.path)[0] == 0
    is_as_recorded(load(run.path))
    assert answers(tmp_path) == asked


@pytest.mark.slow
@pytest.mark.parametrize("luck", ["true", "fitted"])
def test_a_league_counts_the_rows_that_it_kept(cli, tmp_path, luck):
    mine = write_bot(tmp_path / "mine/mine.py")
    keys = ["cluster=inline", "seed=1", "hands=2400", f"luck={luck}"]
    assert cli("league", "L", "bots=[tight,loose,random]", *keys)[0] == 0
    assert cli("league", "L", f"bots=[{mine},tight,loose]")[0] == 0
    assert load("L").manifest["hands_added"] == 2 * 2400
    assert cli("league", "new", f"bots=[{mine},tight,loose]", "record=all", *keys)[0] == 0
    is_as_recorded(load("L"), load("new").hands.collect())
    assert cli("verify", "L")[0] == 0
