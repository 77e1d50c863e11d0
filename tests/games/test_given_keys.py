"""A table key that is given holds for every game, even if it is given its default value."""

import pytest
from support import write

from tournament.planning.plan import make_plan

# Each key, its default, its other value, and the engine's name for that.
KEYS = [
    ("ante_by", "all", "big_blind", "big_blind_ante"),
    ("heads_up_cap", False, True, "heads_up_cap"),
    ("check_raise", True, False, "check_raise"),
    ("show_all", False, True, "show_all"),
]
MIX = [{"game": "holdem", "ante_by": "big_blind", "ante": 5}, "omaha"]


def first_stakes(file=None, **keys):
    return make_plan(file, {"cluster": "inline", **keys}).job.structure.first.stakes


@pytest.mark.parametrize(("key", "default", "own", "rule"), KEYS)
def test_it_overrides_a_game_of_a_mix(key, default, own, rule):
    mix = [{"game": "holdem", key: own}, "omaha"]
    assert getattr(first_stakes(variant=mix), rule) is bool(own)
    assert getattr(first_stakes(variant=mix, **{key: default}), rule) is not bool(own)


def test_it_overrides_the_game_of_an_event(tmp_path):
    game = """
        phases: [blinds, deal_down: 5, bet: small, showdown]
        usual: {ante_by: big_blind}
    """
    write(tmp_path / "five.yaml", game)
    keys = {"variant": str(tmp_path / "five.yaml"), "format": "sit_and_go"}
    assert first_stakes(**keys).big_blind_ante
    assert not first_stakes(**keys, ante_by="all").big_blind_ante


def test_saved_configs_repeat_and_can_be_overridden(play):
    keys = {"variant": MIX, "bots": ["folder", "raiser"], "hands": 32}
    own, given = play(**keys), play(**keys, ante_by="all")
    assert own.config["ante_by"] == given.config["ante_by"] == "all"
    assert first_stakes(own.path / "config.yaml").big_blind_ante
    assert not first_stakes(given.path / "config.yaml").big_blind_ante
    assert not first_stakes(own.path / "config.yaml", ante_by="all").big_blind_ante
