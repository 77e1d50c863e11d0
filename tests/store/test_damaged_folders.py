"""`verify` finds any damage to a run's folder, and `resume` gives back the run as it was."""

import json
import shutil

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, edit, write, write_bot

import tournament
from tournament import RunError, load
from tournament.execute import dispatcher, recording
from tournament.stats.tables.registry import TABLES
from tournament.store import hand_writer, ledger
from tournament.worker import worker

RING = ROOT / "tests/stored_runs/format_3_ring"
EVENTS = ROOT / "tests/stored_runs/format_3_events"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A run with several segments, and files of hands that end in the middle of a block."""
    folder = tmp_path_factory.mktemp("sound")
    flawed = write_bot(folder / "m.py", "return 1 / 0 if obs.hole[0] == 'As' else Action.call()")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "SEGMENT_SECONDS", 0)
        patch.setattr(dispatcher, "MAX_TASK_ROWS", 2)
        patch.setattr(worker, "PIECE_BYTES", 8000)
        patch.setattr(recording, "JOINED_BYTES", 1)
        patch.setattr(hand_writer, "FILE_BYTES", 1)
        keys = {"hands": 128, "seed": 1, "record": "all", "cluster": "inline", "baseline": "m"}
        return tournament.run(bots=["random", "caller", flawed], out=folder / "run", **keys)


@pytest.fixture
def copy(sound, tmp_path):
    return shutil.copytree(sound.path, tmp_path / "copy")


def flip(path, share=0.5):
    content = bytearray(path.read_bytes())
    content[int(share * (len(content) - 1))] ^= 1
    path.write_bytes(content)


def alter(path, column):
    table = pl.read_parquet(path)
    changed = pl.col(column) + ("x" if table[column].dtype == pl.String else 1)
    table.with_columns(changed).write_parquet(path)


def hand_file(folder, index):
    return sorted(folder.glob("hands/*.parquet"))[index]


def segment(folder, index=1):
    return list(ledger.segments(folder).values())[index]


def set_in_manifest(folder, key, value):
    content = json.loads((folder / "manifest.json").read_text())
    write(folder / "manifest.json", json.dumps(content | {key: value}))


def assert_mended(cli, folder, sound):
    assert cli("resume", folder)[0] == 0
    status, _, err = cli("verify", folder)
    assert status == 0, err
    run = load(folder)
    assert run.digest == sound.digest
    assert run.hands.collect().equals(sound.hands.collect())
    for name in (
        table.name for table in TABLES if table.name not in ("decision_times", "partings")
    ):
        ours, theirs = (getattr(r, name).drop("traceback", strict=False) for r in (run, sound))
        assert ours.equals(theirs)


HAND_DAMAGE = {
    "first file": lambda run: hand_file(run, 0).unlink(),
    "last file": lambda run: hand_file(run, -1).unlink(),
    "scattered": lambda run: [flip(hand_file(run, index)) for index in (1, 3, 4, 9)],
    "rewritten": lambda run: alter(hand_file(run, 2), "pot"),
    "swapped": lambda run: shutil.copy(hand_file(run, 0), hand_file(run, 1)),
    "folder": lambda run: shutil.rmtree(run / "hands"),
    "index": lambda run: flip(run / "hands.json"),
    "index and file": lambda run: [(run / "hands.json").unlink(), hand_file(run, 1).unlink()],
}
OTHER_DAMAGE = {
    "stray hands": lambda run: shutil.copy(hand_file(run, 0), run / "hands/9.parquet"),
    "ledger": lambda run: shutil.rmtree(run / "blocks"),
    "luck": lambda run: alter(segment(run), "luck"),
    "no table": lambda run: (run / "play.parquet").unlink(),
    "table's bytes": lambda run: run.joinpath("play.parquet").write_bytes(
        (run / "play.parquet").read_bytes().replace(b"Polars", b"Polart")
    ),
    "seconds": lambda run: set_in_manifest(run, "play_seconds", 9.0),
    "unit": lambda run: set_in_manifest(run, "unit_chips", 1),
    "no checksums": lambda run: (run / "checksums.json").unlink(),
    "checksums": lambda run: flip(run / "checksums.json", 0.1),
    "report": lambda run: write(run / "report.html", "caller won"),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", HAND_DAMAGE)
def test_damaged_hands_are_never_read_and_are_recorded_again(cli, sound, copy, damage):
    HAND_DAMAGE[damage](copy)
    with pytest.raises(RunError, match="tournament resume"):
        load(copy).hands.collect()
    assert cli("verify", copy, "--sample", 1)[0] == cli("export", copy, "out.phhs")[0] == 1
    assert_mended(cli, copy, sound)


@pytest.mark.parametrize("damage", OTHER_DAMAGE)
@pytest.mark.mostly_slow(1)
def test_other_damage_is_found_and_mended(cli, sound, copy, damage):
    OTHER_DAMAGE[damage](copy)
    assert cli("verify", copy)[0] == 1
    assert_mended(cli, copy, sound)


def test_any_flipped_bit_of_a_hand_file_is_noticed(copy):
    @settings(max_examples=30)
    @given(st.integers(0, 9), st.floats(0, 1))
    def check(index, share):
        flip(hand_file(copy, index), share)
        with pytest.raises(RunError, match="checksum"):
            load(copy).hands.collect()
        flip(hand_file(copy, index), share)

    check()


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("standings", "rank"),
        ("standings", "worst_rank"),
        ("standings", "faults"),
        ("matchups", "verdict"),
        ("comparisons", "difference"),
        ("play", "vpip"),
        ("positions", "chips"),
        ("incidents", "message"),
    ],
)
def test_an_altered_table_is_named(cli, copy, table, column):
    alter(copy / f"{table}.parquet", column)
    assert f"{table}.parquet does not follow" in cli("verify", copy, "--sample", 1)[2]


def test_a_slightly_narrower_interval_is_noticed(cli, play):
    run = play(bots=["tight", "loose"], hands=20_000, record="none")
    run.matchups.with_columns(pl.col("ci_low") + 0.001).write_parquet(run.path / "matchups.parquet")
    assert "matchups.parquet does not follow" in cli("verify", run.path)[2]


@pytest.mark.parametrize("column", ["luck", "decisions", "vpip", "chips_1"])
def test_a_ledger_column_is_played_again_even_if_its_checksum_fits(cli, copy, column):
    path = segment(copy)
    batch = ledger.read_segment(path)
    batch.rows[column][0] += 1
    ledger.write_segment(copy, int(path.stem), batch)
    assert f"differs: its {column} was" in cli("verify", copy)[2]


def test_a_change_to_the_bots_is_found_even_if_they_play_the_same(cli, copy):
    extra = write(copy / "bots/m/extra.py", "")
    assert "extra.py was not there" in cli("verify", copy, "--sample", 1)[2]
    extra.unlink()
    edit(copy / "bots/m/m.py", "1 / 0", "2 / 0")
    assert "m.py has changed" in cli("verify", copy, "--sample", 1)[2]


def test_an_altered_report_is_found(cli, copy):
    assert cli("report", copy)[0] == cli("verify", copy, "--sample", 1)[0] == 0
    edit(copy / "report.html", "caller", "random")
    assert "report.html has been changed" in cli("verify", copy, "--sample", 1)[2]


@pytest.mark.slow
def test_hands_that_cannot_be_played_again_are_kept_or_said_to_be_lost(cli, play, tmp_path):
    act = "return Action.call() if os.urandom(1)[0] < 128 else Action.fold()"
    run = play(bots=[write_bot(tmp_path / "m.py", act, "import os"), "raiser"], hands=64)
    before = run.hands.collect()
    (run.path / "hands.json").unlink()
    assert "keep their old hands" in cli("resume", run.path)[2]
    assert load(run.path).hands.collect().equals(before)
    flip(hand_file(run.path, 0))
    assert "their hands are lost" in cli("resume", run.path)[2]
    with pytest.warns(UserWarning, match="lacks some recorded hands"):
        assert load(run.path).hands.collect().is_empty()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("stored", [RING, EVENTS], ids=lambda path: path.name)
def test_format_3_is_checked_as_far_as_it_can_be(cli, tmp_path, stored):
    old = shutil.copytree(stored, tmp_path / "old")
    status, out, _ = cli("verify", old)
    assert (status, "not checked: its intervals" in out) == (0, True)
    alter(old / "standings.parquet", "rank")
    assert "standings.parquet does not follow" in cli("verify", old)[2]
    alter(hand_file(old, 0), "pot")
    assert "does not hold the hands" in cli("verify", old)[2]
    hand_file(old, 0).unlink()
    with pytest.raises(RunError, match="missing"):
        load(old).hands.collect()
    assert cli("resume", old)[0] == 0
    status, out, _ = cli("verify", old)
    assert (status, "not checked: its intervals" in out) == (0, False)
    assert load(old).digest == load(stored).digest
    mended, saved = (load(run).hands.drop("events").collect() for run in (old, stored))
    assert mended.equals(saved)
