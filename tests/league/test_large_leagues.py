"""A large league's update reads no settled matchup, and still comes out as if made at once."""

import os
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support import write_bot

import tournament
from tournament.execute.shown_hands import biggest_pots
from tournament.league import kept_sums, summed_writer
from tournament.store import kept_rows
from tournament.store.ledger import read_ledger

TABLES = ("standings", "matchups", "comparisons", "play", "positions", "games")
KEYS = "hands=128", "seed=5", "cluster=inline", "report=false"
_numbers = count()


@pytest.fixture
def league(cli, monkeypatch):
    """Updates a league that keeps sums however small it is, and gives the hands that it played."""
    monkeypatch.setattr(summed_writer, "FEWEST_BOTS", 2)

    def league(*words, folder="L"):
        first = () if Path(folder).exists() else KEYS
        status, _, err = cli("league", folder, *first, *words)
        assert status == 0, err
        return tournament.load(folder).manifest["hands_added"]

    return league


def assert_as_at_once(league, *words, folder="L"):
    """Exactly as one that keeps sums, and within rounding as one that adds up its whole ledger."""
    summed, whole = f"fresh{next(_numbers)}", f"fresh{next(_numbers)}"
    league(*words, folder=summed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summed_writer, "FEWEST_BOTS", 1000)
        league(*words, "leaks=false", folder=whole)  # That is a large league's default.
    runs = own, summed, whole = list(map(tournament.load, (folder, summed, whole)))
    for name in TABLES:
        assert_frame_equal(getattr(own, name), getattr(summed, name), check_exact=True)
        assert_frame_equal(getattr(own, name), getattr(whole, name), rel_tol=1e-9, abs_tol=1e-9)
    assert_frame_equal(*(run.incidents.filter(kind="disqualified") for run in (own, whole)))
    assert_frame_equal(own.hands.collect(), whole.hands.collect())
    assert own.digest == summed.digest
    assert len({(run.manifest["hands_played"], run.manifest["decisions"]) for run in runs}) == 1


def rows_written(folder="L"):
    return sum(map(len, read_ledger(Path(folder))))


def grid(bots):
    return f"bots.tight.grid.bluff={[n / 100 for n in range(bots)]}".replace(" ", "")


def test_adding_a_bot_reads_and_writes_only_its_own_rows(league, monkeypatch):
    league("bots=[tight,loose,random,caller]", "record=none", "hands=640")
    monkeypatch.setattr(kept_sums, "POTS_SHOWN", 0)  # Or they would be in most of so few rows.
    read, plain = [], kept_rows.read_segment

    def read_segment(path, needs_checksum):
        read.append(path)
        return plain(path, needs_checksum)

    monkeypatch.setattr(kept_rows, "read_segment", read_segment)
    bots = "bots=[tight,loose,random,caller,raiser]"
    assert league(bots) == 4 * 640
    # Four matchups of ten blocks, and the last settled row, for which one file is read.
    assert (rows_written(), len(read)) == (4 * 10 + 1, 1)
    assert_as_at_once(league, bots, "record=none", "hands=640")


@pytest.mark.parametrize("limit", ["fixed", "no_limit"])
@pytest.mark.mostly_slow(1)
def test_the_biggest_pots_of_settled_matchups_are_shown(league, limit):
    keys = "hands=384", f"limit={limit}"
    league("bots=[tight,loose,random,caller]", grid(9), "record=none", *keys)
    league("bots=[tight,loose,caller,raiser]", grid(9))
    league("bots=[tight,loose,caller,raiser]", grid(9), "record=all", *keys, folder="all")
    pots, every = biggest_pots(Path("L")), tournament.load("all").hands.collect()
    assert rows_written() < rows_written("all")
    assert pots.are_the_runs
    assert pots.hands["pot"].to_list() == sorted(every["pot"], reverse=True)[:40]
    assert_frame_equal(pots.hands, biggest_pots(Path("all")).hands)


MOVES = {
    "ann.py": "return Action.call()",
    "twin.py": "return Action.call()",
    "faulty.py": "return None if self.rng.random() < 0.01 else Action.call()",
    "broken.py": "return None if self.rng.random() < 0.5 else Action.call()",
    "timid.py": "return None if obs.to_call > 60 else Action.call()",  # Only against some.
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["variant=holdem", "variant=horse"])
@settings(max_examples=3, phases=[Phase.generate])
@given(data=st.data())
def test_any_history_ends_as_a_league_made_at_once(league, cli, tmp_path, rule, data):
    for name, move in MOVES.items():
        write_bot(tmp_path / name, move)
    pool = st.sampled_from([*MOVES, "tight", "loose", "random", "caller"])
    folder, names = f"L{next(_numbers)}", data.draw(st.sets(pool, min_size=5, max_size=7))
    for _ in range(4):
        names ^= data.draw(st.sets(pool, max_size=2))
        names |= {"caller", "loose"}
        hands = data.draw(st.sampled_from([400, 400, 400, 500]))
        words = f"bots=[{','.join(sorted(names))}]", f"hands={hands}", rule, "baseline=caller"
        league(*words, folder=folder)
    assert league(folder=folder) == 0
    assert_as_at_once(league, *words, folder=folder)
    status, _, err = cli("verify", folder, "--sample", "2")
    assert status == 0, err


@pytest.mark.slow
def test_a_settled_bots_first_faults_are_judged_by_all_its_hands(league, tmp_path):
    write_bot(tmp_path / "timid.py", MOVES["timid.py"])
    keys = "hands=1280", "record=none"
    league("bots=[timid.py,caller,folder,tight]", "bots.tight.bluff=0", *keys)
    league(bots := "bots=[timid.py,caller,folder,tight,random]")
    assert len(tournament.load("L").incidents)
    assert_as_at_once(league, bots, "bots.tight.bluff=0", *keys)


@pytest.mark.slow
def test_every_command_reads_the_settled_matchups(league, cli):
    league("bots=[tight]", grid(32), "hands=640", "report=true")
    assert league(grid(33)) == 32 * 640
    assert rows_written() < 33 * 32 // 2 * 10 / 4
    assert cli("run", *KEYS, "bots=[tight]", grid(33), "hands=640", "out=run")[0] == 0
    assert_frame_equal(tournament.load("L").standings, tournament.load("run").standings)
    for words in ["verify"], ["show", "300000"], ["export", "x.phhs"], ["compare", "run"]:
        status, _, err = cli(words[0], "L", *words[1:])
        assert status == 0, err
    page = Path("L/report.html").read_bytes()
    assert (cli("report", "L")[0], Path("L/report.html").read_bytes()) == (0, page)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["sums.npz", "blocks/*0.parquet", "moves/*0.moves"])
def test_damage_costs_only_time(league, cli, pattern):
    league("bots=[tight,loose,random]", "hands=2560")
    league(bots := "bots=[tight,loose,random,caller]")
    (file,) = Path("L/results").glob(f"*/{pattern}")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 255
    file.write_bytes(content)
    assert league() == (0 if pattern == "sums.npz" else 3 * 2560)
    assert_as_at_once(league, bots, "hands=2560")
    assert cli("verify", "L")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_update_that_is_cut_short_goes_on_from_what_was_saved(league, cli, tmp_path, how):
    wait = "time.sleep(0.0005 * os.path.exists(os.environ.get('SLOW', ''))); return Action.call()"
    write_bot(tmp_path / "slow.py", wait, "import os, time")
    keys = grid(32), "hands=640", "luck=true"
    league("bots=[tight]", *keys)
    saved = set(Path("L/results").glob("*/blocks/*.parquet"))
    command = [sys.executable, "-m", "tournament", "league", "L", bots := "bots=[tight,slow.py]"]
    with subprocess.Popen(command, env=os.environ | {"SLOW": "/"}) as process:
        while process.poll() is None and set(Path("L/results").glob("*/blocks/*.parquet")) == saved:
            time.sleep(0.05)
        process.send_signal(how)
    manifest = tournament.load("L").manifest
    assert manifest["status"] != "complete"
    # On a busy machine, the signal may come before every matchup has a block that counts.
    if how == signal.SIGINT and manifest["hands_played"]:
        status, _, err = cli("verify", "L")
        assert status == 0, err
    assert 0 < league() < 32 * 640
    assert_as_at_once(league, bots, *keys)
