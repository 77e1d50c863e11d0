"""The PettingZoo environment."""

import runpy
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import BETTING_GAMES, ROOT, write

from engine_ext.bindings.layout import FIELDS, MATCH_FIELDS
from tournament import BatchBot, InputError, make_env


@pytest.mark.filterwarnings("ignore::UserWarning")  # Of advice, such as to flatten observations.
@pytest.mark.parametrize("game", BETTING_GAMES)
def test_pettingzoos_own_tests(game):
    api_test(make_env(game, seats=3), num_cycles=30)
    seed_test(lambda: make_env(game), num_cycles=30)


def test_the_actions_and_the_rewards():
    env = make_env(seats=3)
    env.reset(seed=1)
    totals = []
    for action in [BatchBot.POT, BatchBot.HALF_POT, BatchBot.RAISE, (2, 40), BatchBot.ALL_IN]:
        env.step(action)
        totals.append(env.hand.history[-1].amount)
    assert totals == [7, 15, 23, 40, 200]
    env.step(BatchBot.POT)  # There is no raising that, and so it folds.
    env.step(BatchBot.FOLD)
    assert sorted(env.rewards.values()) == [-20, -11.5, 31.5]
    assert all(env.terminations.values())


def test_an_observation_is_a_row_of_what_a_run_gives(play, tmp_path):
    text = """
    from tournament import BatchBot
    class Mine(BatchBot):
        randoms = 3
        def act(self, batch):
            arrays = {name: getattr(batch, name) for name in dir(batch) if name != "games"}
            print({name: (each.shape[1:], str(each.dtype)) for name, each in arrays.items()})
            return batch.seat * 0
    """
    run = play(bots=[write(tmp_path / "b.py", text)], variant="stud7", seats=5, hands=5)
    env = make_env("stud7", seats=5, randoms=3)
    env.reset(seed=1)
    seen = env.last()[0]
    assert (env.batch().hand_number.tolist(), env.batch().match_length.tolist()) == ([0], [1])
    seen |= {name: getattr(env.batch(), name)[0] for name in (*MATCH_FIELDS, "features")}
    shapes = {name: (seen[name].shape, str(seen[name].dtype)) for name in sorted(FIELDS)}
    assert (run.path / "logs/b.log").read_text().splitlines()[0] == repr(shapes)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": "chinese"}, "no betting"),
        ({"variant": "horse"}, "a mix"),
        ({"sets": 3}, "seats"),
    ],
)
def test_bad_input_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        make_env(**keys)


def test_what_the_example_trains_is_entered_unchanged(play, tmp_path, monkeypatch):
    (bot := tmp_path / "network.py").write_bytes((ROOT / "examples/network.py").read_bytes())
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "argv", ["train.py", str(tmp_path / "network.npz"), "200"])
    runpy.run_path(ROOT / "examples/train.py", run_name="__main__")
    assert np.load(tmp_path / "network.npz")["inner"].shape == (9, 32)
    assert play(bots=[bot, "random"]).incidents.is_empty()
