"""`tournament.run` with OmegaConf's configs, as a Hydra app has them."""

import pytest
from omegaconf import OmegaConf

import tournament

APP = """
bluff: 0.3
rivals: [caller, raiser]
poker:
  cluster: inline
  hands: 2
  seed: ${.hands}
  bots: {hero: {builtin: tight, bluff: '${bluff}'}, caller: caller}
"""


def test_a_node_is_resolved_in_its_own_tree(tmp_path):
    app = OmegaConf.create(APP)
    config = tournament.run(app.poker, out=tmp_path / "out").config
    assert (config["seed"], config["bots"]["hero"]["bluff"]) == (2, 0.3)
    assert app == OmegaConf.create(APP)


def test_a_keyword_may_be_a_node(play):
    assert list(play(bots=OmegaConf.create(APP).rivals).config["bots"]) == ["caller", "raiser"]


@pytest.mark.parametrize("value", ["???", "${nowhere}"])
def test_a_value_that_is_lacking_is_named(value):
    with pytest.raises(tournament.InputError, match=r"^cannot resolve poker\.hands: [^\n]*$"):
        tournament.run(OmegaConf.create({"poker": {"hands": value}}).poker)
