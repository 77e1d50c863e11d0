"""`resume` goes on only with the bots that the run began with."""

from pathlib import Path

import pytest
from support import write_bot

from tournament import load
from tournament.execute import resume, same_bots

MOODY = "return Action.fold() if os.environ.get('MOOD') else Action.call()"


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr(same_bots, "PAUSE_SECONDS", 0)


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files}


@pytest.mark.slow
def test_a_bot_that_now_plays_otherwise_is_named_and_nothing_changes(
    play, cli, tmp_path, monkeypatch
):
    bots = [write_bot(tmp_path / "calm.py"), write_bot(tmp_path / "moody.py", MOODY, "import os")]
    run = play(bots=[*bots, "raiser"], hands=64, limit="fixed")
    before = contents(run.path)
    monkeypatch.setenv("MOOD", "bad")
    status, _, err = cli("resume", run.path, "hands=128")
    assert (status, "moody is not the bot that began" in err, "calm" in err) == (2, True, False)
    assert contents(run.path) == before
    monkeypatch.delenv("MOOD")
    assert cli("resume", run.path, "hands=128")[0] == 0


@pytest.mark.slow
def test_a_bot_that_does_not_repeat_itself_goes_on_with_a_note(play, cli, tmp_path):
    act = "return Action.call() if os.urandom(1)[0] < 128 else Action.fold()"
    run = play(bots=[write_bot(tmp_path / "m.py", act, "import os"), "raiser"], hands=64)
    status, _, err = cli("resume", run.path, "hands=128")
    assert (status, "m does not repeat itself" in err) == (0, True)
    assert load(run.path).manifest["hands_played"] == 128


def test_the_proof_is_made_only_when_there_is_something_to_play(play, cli, tmp_path, monkeypatch):
    run, proofs = play(bots=[write_bot(tmp_path / "m.py"), "raiser"], hands=64), []
    monkeypatch.setattr(resume, "prove_same_bots", lambda *arguments: proofs.append(arguments))
    (run.path / "standings.parquet").unlink()
    assert (cli("resume", run.path)[0], len(proofs)) == (0, 0)
    next(run.path.glob("hands/*")).unlink()
    assert (cli("resume", run.path)[0], len(proofs)) == (0, 1)


def test_without_checksums_a_changed_seed_is_still_refused(play, cli):
    run = play(bots=["random", "caller"])
    (run.path / "checksums.json").unlink()
    config = run.path / "config.yaml"
    config.write_text(config.read_text().replace("seed: 1", "seed: 2"))
    assert cli("resume", run.path, "hands=400")[0] == 2


HURRIED = """
from tournament import Action, Bot

class Hurried(Bot):
    def act(self, obs):
        return Action.call() if obs.time_left >= 1000 else Action.fold()
"""


@pytest.mark.slow
def test_a_bot_that_goes_by_its_bank_is_not_isolated_and_is_told_why_it_differs(cli):
    Path("p.py").write_text(HURRIED)
    words = "bots=[p.py,raiser]", "clock.bank=1000", "hands=256", "cluster=inline"
    status, out, errors = cli("run", *words, "out=run")
    assert (status, "isolated" in out + errors) == (0, False)
    status, _, errors = cli("verify", "run")
    assert (status, "goes by obs.time_left" in errors) == (1, True)
    assert cli("resume", "run", "hands=512")[0] == 0


@pytest.mark.slow
def test_a_bot_that_only_looks_at_its_bank_verifies(cli):
    Path("p.py").write_text(HURRIED.replace(">= 1000", "< 2000"))
    bots = "bots=[p.py,raiser]"
    assert cli("run", bots, "clock.bank=1000", "hands=64", "cluster=inline", "out=run")[0] == 0
    assert cli("verify", "run")[0] == 0
