"""What earlier releases saved opens and repeats. These files are never written again."""

import json
import shutil

import pytest
from support import GAMES, ROOT, edit

from tournament import InputError, load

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


@pytest.mark.parametrize("version", [1, 2])
def test_a_format_that_was_never_released_is_refused_by_name(cli, tmp_path, version):
    old = shutil.copytree(STORED / "format_3_ring", tmp_path / "old")
    edit(old / "manifest.json", '"format_version": 3', f'"format_version": {version}')
    before = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match=f"format version {version}, which is from before"):
        load(old)
    for command, *words in (["resume"], ["verify"], ["report"], ["show", 5], ["export", "a.csv"]):
        status, _, err = cli(command, "old", *words)
        assert (status, f"old has format version {version}" in err) == (2, True), command
    assert {path: path.read_bytes() for path in old.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("game", [*GAMES, "kuhn", "leduc"])
def test_a_config_gives_the_same_play_in_every_release(play, game):
    """A change here breaks saved runs, unless it corrects a rule or a revision number goes up."""
    seats = 3 if game in GAMES else 2
    assert play(variant=game, seats=seats, hands=90, seed=2026).digest == DIGESTS[game]


def test_stored_moves_keep_their_notes():
    notes = (
        load(STORED / "format_4_ring_moves").hands.select("notes").explode("notes").unnest("notes")
    )
    texts = set(notes.drop_nulls().collect()["text"])
    assert "the first two" in texts
    assert any(" ♠\nis worth " in text for text in texts)
