"""Saved moves through damage, kills and `resume`. A bot that waits is never asked twice."""

import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import edit, write_bot

import tournament
from tournament import RunError, load
from tournament.execute import pace
from tournament.execute.from_moves import MovePlayer
from tournament.execute.recording import recorded_frames
from tournament.execute.saved_hands import recording_job
from tournament.store import ledger
from tournament.store.clearing import clear_results
from tournament.store.ledger import segments
from tournament.store.moves import move_files, read_moves, write_moves

# It does not repeat itself, and counts its calls where the test can see them.
COSTLY = """
with open(os.environ["CALLS"], "a") as calls:
    calls.write(".")
return Action.call(note="a guess") if os.urandom(1)[0] % 4 else Action.fold()
"""


@pytest.fixture(autouse=True)
def _many_files(monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(pace, "TASK_SECONDS", 1e-6)


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    return lambda: (tmp_path / "calls").stat().st_size


@pytest.fixture
def costly(play, tmp_path, calls):
    file = write_bot(tmp_path / "mine/costly.py", COSTLY, head="import os\nos.environ['CALLS']")
    entry = {"file": str(file), "resources": {"concurrency": 1}}
    return play(bots={"costly": entry, "caller": None}, hands=24, match_length=4, max_block=1)


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def empty(path):
    path.write_bytes(b"")


def swap(path):
    shutil.copy(min(path.parent.iterdir()), path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "cause"),
    [(flip, "checksum"), (Path.unlink, "is missing"), (empty, "damaged"), (swap, "other blocks")],
)
def test_damaged_moves_are_named_and_recorded_again(cli, play, damage, cause):
    run = play(bots=["random", "tight"], record="moves")
    before, path = run.hands.collect(), max(move_files(run.path).values())
    damage(path)
    for command, *words in (["verify"], ["show", 199], ["export", "a.phhs"], ["handout", "h"]):
        status, _, err = cli(command, run.path, *words)
        assert (status, path.name in err, cause in err) == (1, True, True), err
    assert cli("show", run.path, 0)[0] == 0
    assert cli("resume", run.path)[0] == cli("verify", run.path)[0] == 0
    assert load(run.path).hands.collect().equals(before)


@pytest.mark.slow
def test_verify_plays_the_saved_moves_too(cli, play):
    run = play(bots=["random", "caller"], record="moves", hands=64)
    moves = read_moves(run.path, 0)
    write_moves(run.path, 0, replace(moves, logs=[moves.logs[0][::-1]]))
    status, _, err = cli("verify", run.path)
    assert (status, "saved moves of block 0" in err) == (1, True)


@pytest.mark.slow
def test_a_longer_run_has_the_moves_of_one_played_straight_through(cli, play):
    keys = {"bots": ["random", "tight", "caller"], "record": "moves"}
    run = play(hands=70, **keys)
    assert cli("resume", run.path, "hands=140")[0] == cli("verify", run.path)[0] == 0
    assert load(run.path).hands.collect().equals(play(hands=140, **keys).hands.collect())
    clear_results(run.path)
    assert not (run.path / "moves").exists()


class Killed(BaseException):
    """Stands for the end of the process: no file changes after it."""


@pytest.mark.slow
def test_a_run_is_not_cut_down_to_less_than_its_moves_hold(cli, play):
    run = play(bots=["random", "caller"], hands=24, match_length=4, max_block=1, record="moves")
    shutil.rmtree(run.path / "blocks")
    code, _, error = cli("resume", str(run.path), "hands=10")
    assert code == 2
    assert "hands must be at least 24" in error
    assert cli("resume", str(run.path))[0] == 0
    assert load(run.path).digest == run.digest


@pytest.mark.slow
def test_a_kill_before_any_change_to_a_file_loses_nothing(cli, play, tmp_path, monkeypatch):
    keys = {"bots": ["random", "tight", "caller"], "record": "moves"}
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "SEGMENT_SECONDS", 1000)  # So that resuming must cut a file.
        short = play(hands=70, **keys)
    expected = play(hands=130, **keys).hands.collect()
    for allowed in count():
        folder, changes = shutil.copytree(short.path, tmp_path / f"killed{allowed}"), count()

        def dying(real, changes=changes, allowed=allowed):
            def change(path, *arguments, **keys):
                if path.exists() and next(changes) >= allowed:
                    raise Killed
                return real(path, *arguments, **keys)

            return change

        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(Path, "replace", dying(Path.replace))
            patch.setattr(Path, "unlink", dying(Path.unlink))
            cli("resume", folder, "hands=130")
            break
        assert cli("resume", folder, "hands=130")[0] == cli("verify", folder)[0] == 0
        assert load(folder).hands.collect().equals(expected)
    assert allowed > 10


def test_a_waiting_bots_run_is_verified_and_shown_where_it_does_not_load(cli, costly, monkeypatch):
    monkeypatch.delenv("CALLS")
    status, out, _ = cli("verify", costly.path)
    assert (status, "all 24 hands" in out, "from the run's saved moves" in out) == (0, True, True)
    noted = costly.hands.drop_nulls("notes").collect()["hand"][-1]
    shutil.rmtree(costly.path / "hands")
    assert "| a guess" in cli("show", costly.path, noted)[1]


def test_the_ledger_and_the_hands_are_mended_from_the_moves(cli, costly, calls):
    asked, hands = calls(), costly.hands.collect()
    flip(segments(costly.path)[0])
    shutil.rmtree(costly.path / "hands")
    (costly.path / "checksums.json").unlink()
    assert cli("resume", costly.path)[0] == cli("verify", costly.path)[0] == 0
    again = load(costly.path)
    assert (calls(), again.digest) == (asked, costly.digest)
    assert again.hands.collect().equals(hands)


@pytest.mark.slow
def test_the_moves_show_that_a_config_without_its_checksum_has_changed(cli, costly, calls):
    asked = calls()
    (costly.path / "checksums.json").unlink()
    edit(costly.path / "config.yaml", "seed: 1\n", "seed: 2\n")
    status, _, err = cli("resume", costly.path)
    assert (status, "config.yaml has changed" in err, calls()) == (2, True, asked)


@pytest.mark.slow
def test_a_waiting_bots_lost_moves_are_said_to_be_lost(cli, costly, calls):
    asked, (first, path) = calls(), move_files(costly.path).popitem()
    lost = int(read_moves(costly.path, first).batch.rows["hands"].sum())
    flip(path)
    damaged = path.read_bytes()
    shutil.rmtree(costly.path / "hands")
    with pytest.raises(RunError, match="checksum"):
        _ = costly.hands
    status, _, err = cli("resume", costly.path)
    assert (status, f"the moves of {lost} hands" in err) == (0, True)
    assert (calls(), load(costly.path).digest) == (asked, costly.digest)
    assert path.with_suffix(".damaged").read_bytes() == damaged
    with pytest.warns(UserWarning, match=f"lacks {lost} hands"):
        assert len(load(costly.path).hands.collect()) == 24 - lost
    with pytest.warns(UserWarning, match="lacks some recorded hands"):
        assert f"has lost the moves of {lost} hands" in cli("verify", costly.path)[1]
    assert "hand 23 is lost" in cli("show", costly.path, 23)[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "ring", "variant": "deuce_triple", "match_length": 4, "hands": 12},
        {"format": "sit_and_go", "format.events": 1},
        *({"variant": game, "hands": 3} for game in ("chinese", "craps", "chameleon", "stud7")),
    ],
)
def test_any_log_gives_sound_hands_or_none(tmp_path, keys):
    members = "def choose_buy_in(self, lobby):\n    return None"
    bot = write_bot(tmp_path / "mine/b.py", "return Action.call(note='é')", members=members)
    fixed = {"seats": 3, "seed": 1, "cluster": "inline", "record": "moves", "out": tmp_path / "run"}
    run = tournament.run(bots=[bot, "random"], **fixed | keys)
    job, moves = recording_job(run.path), read_moves(run.path, 0).split(1)[0]
    player, log = MovePlayer(job, run.path), moves.logs[0]
    codes = st.lists(st.integers(0, 20) | st.integers(0, 255), max_size=12).map(bytes)

    @settings(max_examples=200)
    @given(st.integers(0, len(log)), st.integers(0, 3), codes)
    def check(start, dropped, added):
        changed = log[:start] + added + log[start + dropped :]
        played = player.play(replace(moves, logs=[changed]))
        assert played.batch.rows["hands"][0] or changed != log
        for hands in recorded_frames(job, played):
            assert (hands["payouts"].list.sum() == 0).all()

    check()
