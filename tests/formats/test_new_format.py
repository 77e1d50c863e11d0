"""A format that the pipeline has never heard of: one class, its YAML, and one registration."""

import ast
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from support import ROOT

import tournament
from tournament.config.checks import whole
from tournament.config.shipped import shipped
from tournament.errors import InputError
from tournament.formats.base import Format
from tournament.formats.keys import Key
from tournament.formats.pairing import Pairing
from tournament.formats.registry import FORMATS
from tournament.formats.ring import RingStacks
from tournament.formats.section import format_keys

BOTS = ["caller", "folder", "raiser", "tight"]


@dataclass(frozen=True)
class Neighbours(Pairing):
    pairs: list[tuple[int, int]]

    @property
    def matchups(self):
        return len(self.pairs)

    def lineups(self, rows):
        return np.array(self.pairs)[rows % self.matchups]


class Ladder(Format):
    name = "ladder"
    keys: ClassVar = {"reach": Key("How many rungs apart two bots may be and meet.", whole(1, 9))}

    def seats(self, config, played):
        return 2

    def pairing(self, config, candidates, field, key):
        reach = config.format["reach"]
        rungs = range(candidates)
        return Neighbours([(low, high) for low in rungs for high in rungs[low + 1 :][:reach]])


@pytest.fixture(autouse=True)
def _ladder(monkeypatch, tmp_path):
    file = tmp_path / "ladder.yaml"
    file.write_text("# Each bot meets its neighbours.\nname: ladder\nreach: 1\n")
    monkeypatch.setitem(shipped("format"), "ladder", file)
    monkeypatch.setitem(FORMATS, "ladder", Ladder())


def meetings(run):
    rows = run.matchups["bot", "opponent", "chips"].rows()
    return {(bot, opponent): chips for bot, opponent, chips in rows if bot < opponent}


def test_its_matchups_are_those_of_a_round_robin_that_it_lists(play):
    everyone = meetings(play(bots=BOTS))
    neighbours = [("caller", "folder"), ("folder", "raiser"), ("raiser", "tight")]
    assert meetings(play(bots=BOTS, format="ladder")) == {
        pair: everyone[pair] for pair in neighbours
    }
    far = play(bots=BOTS, format={"name": "ladder", "reach": 2})
    assert everyone.keys() - meetings(far).keys() == {("caller", "tight")}


def test_it_saves_reports_verifies_and_resumes(cli, play, tmp_path):
    words = "format=ladder", f"bots=[{','.join(BOTS)}]", "seed=1", "cluster=inline"
    status, out, _ = cli("run", *words, "hands=200", "out=out")
    assert (status, "4 bots, 3 matchups of 200 hands" in out) == (0, True)
    run = tournament.load("out")
    assert (run.config["format"], run.manifest["format"]) == (
        {"name": "ladder", "reach": 1},
        "ladder",
    )
    assert play(tmp_path / "out/config.yaml").digest == run.digest

    assert cli("resume", "out", "hands=500")[0] == 0
    assert tournament.load("out").digest == play(bots=BOTS, format="ladder", hands=500).digest
    assert cli("report", "out")[0] == 0
    assert "Ladder" in (tmp_path / "out/report.html").read_text()
    assert "all 1,500 hands repeat exactly" in cli("verify", "out")[1]


def test_its_matchups_stop_once_they_are_decided(play):
    keys = {"bots": ["folder", "raiser"], "hands": 100_000, "stop.decided": True}
    run = play(format="ladder", **keys)
    assert run.manifest["hands_played"] < 100_000
    assert run.digest == play(**keys).digest


def test_it_can_take_another_way_with_stacks(play, monkeypatch):
    class CashLadder(Ladder):
        stacks = RingStacks

    monkeypatch.setitem(FORMATS, "ladder", CashLadder())
    shipped("format")["ladder"].write_text(
        shipped("format")["ring"].read_text().replace("name: ring", "name: ladder\nreach: 1")
    )
    keys = {"bots": ["caller", "raiser"], "format.rake": 0.05}
    ladder, ring = play(format="ladder", **keys), play(format="ring", seats=2, **keys)
    assert ladder.standings["rake"].sum() > 0
    assert ladder.standings.equals(ring.standings)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "ladder", "format.reach": 0}, "format.reach must be a whole number from 1"),
        ({"format.reach": 2}, "format.reach needs format=ladder, and this is round_robin"),
        ({"format": "ladder", "format.rake": 0.1}, "needs format=ring, and this is ladder"),
        ({"format": "ladder", "reach": 2}, "Did you mean 'format.reach'"),
        ({"format": "lader"}, "Did you mean 'ladder'"),
    ],
)
def test_its_keys_are_checked_like_any_other(play, keys, message):
    with pytest.raises(InputError, match=message):
        play(**keys)


def test_it_is_listed_with_its_keys(cli):
    out = cli("list")[1]
    assert "Each bot meets its neighbours." in out
    assert "How many rungs apart" in out.partition("keys: format=ladder\n")[2].splitlines()[0]


def test_it_cannot_change_another_formats_key(monkeypatch):
    monkeypatch.setattr(Ladder, "keys", {"rake": Key("A share.", whole(0, 100))})
    with pytest.raises(TypeError, match=r"two formats define format\.rake"):
        format_keys()


def test_every_format_has_its_file():
    assert FORMATS.keys() == shipped("format").keys()


def test_no_code_compares_with_a_formats_name():
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in (ROOT / "tournament").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Compare)
        and any(isinstance(part, ast.Constant) and part.value in FORMATS for part in ast.walk(node))
    ]
    assert found == []
