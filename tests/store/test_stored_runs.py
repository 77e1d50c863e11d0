"""What earlier releases saved opens and repeats. These files are never written again."""

import json
import shutil

import pytest
from support import GAMES, ROOT

from tournament import load

STORED = ROOT / "tests/stored_runs"
DIGESTS = json.loads((STORED / "digests.json").read_text())


@pytest.mark.parametrize("stored", sorted(STORED.glob("format_*")), ids=lambda path: path.name)
def test_a_stored_run_opens_verifies_and_repeats(cli, tmp_path, stored):
    shutil.copytree(stored, tmp_path / "old")
    run = load("old")
    assert len(run.standings) == len(run.manifest["bots"]) - run.manifest["field_size"]
    assert cli("report", "old")[0] == cli("compare", "old", "old")[0] == 0
    assert cli("verify", "old")[0] == cli("show", "old", 5)[0] == 0
    assert cli("run", "old/config.yaml", "out=new")[0] == 0
    again = load("new")
    assert again.digest == run.digest
    assert again.matchups["chips"].equals(run.matchups["chips"])
    assert again.standings["rate"].to_list() == pytest.approx(run.standings["rate"].to_list())
    assert again.incidents["bot", "kind", "hand"].equals(run.incidents["bot", "kind", "hand"])
    old_hands = run.hands.collect()
    assert again.hands.select(old_hands.columns).collect().rows() == old_hands.rows()


@pytest.mark.parametrize("game", GAMES)
def test_a_config_gives_the_same_play_in_every_release(play, game):
    """A change here breaks saved runs, unless it corrects a rule or a revision number goes up."""
    assert play(variant=game, seats=3, hands=90, seed=2026).digest == DIGESTS[game]
