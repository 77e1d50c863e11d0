"""A run's moves give back what `record=all` keeps, with no bot."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from support import GAMES, edit, write, write_bot

from tournament import RunError, load
from tournament.execute import from_moves
from tournament.execute.from_moves import MovePlayer
from tournament.execute.shown_hands import biggest_pots
from tournament.store.moves import move_files

ERRATIC = """
roll = self.rng.random()
if roll < 0.02:
    raise ValueError
if roll < 0.3 and obs.can_raise:
    return Action.raise_to(self.rng.randint(obs.min_raise_to, obs.max_raise_to), note=roll)
return Action.fold() if roll < 0.5 else Action.call()
"""
RESTLESS = """
def choose_seat(self, lobby):
    return "sit_out" if self.rng.random() < 0.1 else "post"

def choose_buy_in(self, lobby):
    return self.rng.randint(lobby.min_buy_in, lobby.max_buy_in)
"""
RUNS = {
    "ring": {"format": "ring", "seats": 3, "match_length": 20, "format.rake": 0.05},
    "multi_table": {"format": "multi_table", "format.entrants": 12, "format.events": 3, "seats": 6},
    "gauntlet": {"format": "gauntlet", "duplicate": False},
    "race": {"format": "race", "hands": 2000},
    "sit_and_go": {"format": "sit_and_go", "format.events": 4, "seats": 3},
    "stop": {"stop.decided": True, "hands": 6000},
    "mix": {"variant": "horse", "seats": 3},
    **{game: {"variant": game, "seats": 3, "hands": 60} for game in GAMES},
}


@pytest.fixture
def bots(tmp_path):
    return [write_bot(tmp_path / "mine/erratic.py", ERRATIC, members=RESTLESS), "random", "tight"]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("name", RUNS)
def test_the_moves_give_the_hands_that_record_all_keeps(play, bots, name):
    whole = play(bots=bots, record="all", **RUNS[name])
    moves = play(bots=bots, record="moves", **RUNS[name])
    shutil.rmtree(moves.path / "bots")
    assert (moves.digest, (moves.path / "hands").exists()) == (whole.digest, False)
    hands = load(moves.path).hands.collect()
    assert len(hands) == whole.manifest["hands_played"]
    assert hands.equals(whole.hands.collect())


BATCHED = """
import numpy as np
from tournament import BatchBot
class Mine(BatchBot):
    def act(self, batch):
        return np.where(batch.random[:, 0] < 0.8, self.CALL, self.FOLD)
"""
LATE = "time.sleep(5 if self.rng.random() < 0.03 else 0)\nreturn Action.call()"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "keys"),
    [
        (None, {}),
        (None, {"format": "ring"}),
        (LATE, {"on_timeout": "all_in_protection", "clock.seconds": 0.5, "hands": 30}),
        ("raise ValueError", {"disqualify.faults": 100}),
        ("return Action.call(note='on a worker')", {"cluster": "local", "cluster.workers": 1}),
    ],
    ids=["batches", "interleaved", "protection", "disqualified", "ray"],
)
def test_the_moves_are_kept_however_a_block_was_played(cli, play, tmp_path, act, keys):
    file = tmp_path / "mine/b.py"
    bot = write(file, BATCHED) if act is None else write_bot(file, act, "import time")
    whole, moves = (play(bots=[bot, "random", "tight"], record=r, **keys) for r in ("all", "moves"))
    assert len(whole.incidents) if act in (LATE, "raise ValueError") else whole.incidents.is_empty()
    assert moves.hands.collect().equals(whole.hands.collect())
    assert cli("verify", moves.path, "cluster=inline")[0] == 0


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_command_gives_the_same_from_the_moves_and_needs_no_bot(cli, play, bots):
    outputs = []
    for record in ("all", "moves"):
        run = play(bots=bots, record=record, hands=40)
        shutil.rmtree(run.path / "bots")
        assert cli("export", run.path, f"{record}.phhs")[0] == 0
        assert cli("handout", run.path, record)[0] == 0
        shown = cli("show", run.path, 119)
        exported, pots = Path(f"{record}.phhs").read_bytes(), biggest_pots(run.path).hands.rows()
        outputs.append([shown, exported, files_in(Path(record)), pots])
    assert outputs[0] == outputs[1]
    assert exported.count(b"variant") == 120
    assert (shown[1].startswith("Hand 119"), len(pots)) == (True, 40)
    assert "there is no hand 120" in cli("show", run.path, 120)[2]


def test_a_query_plays_only_as_far_as_it_reads(play, monkeypatch):
    monkeypatch.setattr(from_moves, "HANDS_AT_A_TIME", 64)
    hands = play(bots=["random", "random"], record="moves", hands=6400).hands
    plays, real = [], MovePlayer.play
    monkeypatch.setattr(MovePlayer, "play", lambda *given: plays.append(1) or real(*given))
    assert len(hands.head(70).collect()) == 70
    assert len(plays) == 2
    monkeypatch.undo()
    every, is_big = hands.collect(), pl.col("pot") == 400
    for query in (
        lambda frame: frame.select(pl.len()),
        lambda frame: frame.filter(is_big).select("hand").head(5),
        lambda frame: frame.head(100).filter(is_big).select("board", "hand"),
        lambda frame: frame.slice(100, 3),
        lambda frame: frame.tail(2),
        lambda frame: frame.head(3).with_row_index().select("index"),
        lambda frame: frame.select("pot", "hand"),
        lambda frame: frame.filter(pl.col("board") == "").select("hand", "events"),
    ):
        assert query(hands).collect().equals(query(every))


@pytest.mark.slow
def test_a_hand_of_two_random_bots_takes_under_ten_bytes(play):
    run = play(bots=["random", "random"], limit="no_limit", record="moves", hands=20_000)
    assert 0 < sum(path.stat().st_size for path in move_files(run.path).values()) < 10 * 20_000


@pytest.mark.slow
def test_moves_are_not_played_with_another_seed(cli, play):
    run = play(bots=["random", "caller"], record="moves")
    edit(run.path / "config.yaml", "seed: 1\n", "seed: 2\n")
    with pytest.raises(RunError, match=r"config\.yaml has changed"):
        _ = load(run.path).hands
    status, _, err = cli("show", run.path, 5)
    assert (status, "do not give its results" in err) == (1, True)


@pytest.mark.slow
def test_the_names_of_a_grid_and_a_field_come_back(play, tmp_path):
    members = "def __init__(self, tag: str, size: float):\n    pass"
    entry = {"file": str(write_bot(tmp_path / "mine/b.py", members=members))}
    (tmp_path / "run.yaml").write_text(
        f"bots:\n  z: {json.dumps(entry)[:-1]}, grid: {{tag: [1.10, NO], size: [0.50, 2]}}}}\n"
        "  tight: {grid: {play: [0.10, 0.2]}}\n  loose:\nformat: gauntlet\nfield: [loose, caller]\n"
    )
    whole, moves = (play(tmp_path / "run.yaml", record=each, hands=8) for each in ("all", "moves"))
    assert moves.hands.collect().equals(whole.hands.collect())
