"""A saved config holds the values that its run took by default."""

import pytest
from support import ROOT, edit

from tournament.planning.merge import merge
from tournament.planning.plan import make_plan

TWO = {"bots": ["caller", "raiser"], "hands": 6}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, {"acpc_rules": False, "flush_beats_full_house": False}),
        ({"variant": "razz", "small_bet": 10}, {"big_bet": 20, "bring_in": 5}),
        ({"variant": "chameleon", "small_bet": 10}, {"swap_fee": 10}),
        ({"variant": "horse"}, {"small_bet": 2, "big_bet": 4, "bring_in": 1, "max_raises": 3}),
        ({"format": "ring"}, {"min_buy_in": 40, "max_buy_in": 200, "max_matchups": 100}),
        ({"format": "gauntlet"}, {"max_matchups": 100}),
    ],
)
def test_the_manuals_defaults_are_written(play, keys, expected):
    run = play(**TWO, **keys)
    assert expected.items() <= (run.config | run.config["format"]).items()
    assert play(run.path / "config.yaml", hands=6).config == run.config


@pytest.mark.parametrize(
    "words", ["small_bet=10", "stack=1000", "format=round_robin", "variant=holdem", "seats=2"]
)
def test_they_give_way_to_overrides(play, words):
    first = ["variant=razz", "format=ring", "bots=[caller,raiser]", "cluster=inline"]
    saved = play(*first, hands=6).path / "config.yaml"
    key, value = words.split("=")
    overrides = {key: value, "seed": 1, "hands": 6, "out": "x", "cluster": "inline"}
    direct = make_plan(None, TWO | {"variant": "razz", "format": "ring"} | overrides).config
    assert make_plan(saved, overrides).config == direct


@pytest.mark.parametrize("name", ["format_3_ring", "format_3_events"])
def test_the_defaults_that_format_3_left_out_are_no_difference(cli, name):
    stored = ROOT / "tests/stored_runs" / name
    assert cli("run", stored / "config.yaml", "out=again")[0] == 0
    assert "The configs are the same." in cli("compare", stored, "again")[1]


def test_a_config_of_a_later_format_is_refused(cli, play):
    saved = play(**TWO).path / "config.yaml"
    assert merge(saved, {})[0].config_version == 4
    edit(saved, "config_version: 4", "config_version: 5")
    assert "Upgrade poker-tournament" in cli("run", saved)[2]
