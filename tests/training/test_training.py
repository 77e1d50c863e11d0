"""The PettingZoo environment."""

import pickle
import runpy
import sys

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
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


def test_a_flat_observation_is_the_row_of_features():
    env = make_env("stud7", seats=3, flat=True)
    api_test(env, num_cycles=30)
    env.reset(seed=1)
    seen = env.last()[0]
    assert seen.keys() == {"observation", "action_mask"}
    assert np.array_equal(seen["observation"], env.batch().features[0])


def test_an_illegal_action_is_reported_to_its_agent():
    env = make_env()
    env.reset(seed=1)
    reported = []
    for action in [BatchBot.CALL, BatchBot.FOLD, (BatchBot.RAISE, 1), BatchBot.POT, 6]:
        agent = env.agent_selection
        env.step(action)
        reported.append(env.infos[agent]["illegal_action"])
    assert reported == [False, True, True, False, True]
    moves = [e.kind for e in env.hand.history if e.kind in ("fold", "check", "call", "bet")]
    assert moves == ["call", "check", "check", "bet", "fold"]


def test_a_step_after_the_end_and_an_unknown_agent_are_refused():
    env = make_env()
    for action in BatchBot.FOLD, None, None:
        env.step(action)
    with pytest.raises(ResetNeeded):
        env.step(BatchBot.CALL)
    with pytest.raises(InputError, match="player_1"):
        env.observe("player_2")


def test_the_options_of_reset_are_honoured_or_refused():
    env = make_env(seats=3)
    for button in range(3):
        env.reset(options={"button": button, "hole": ["AsAh", None, "7c2d"], "board": "KsQsJs"})
        assert env.agent_selection == f"player_{button}"
        for _ in range(3):
            env.step(BatchBot.CALL)
        assert (env.hand.hole[::2], env.hand.board) == (
            (("As", "Ah"), ("7c", "2d")),
            ("Ks", "Qs", "Js"),
        )
    for options, message in [
        ({"buton": 1}, "Did you mean 'button'"),
        ({"options": 1, "buton": 1}, "unknown option"),
        (np.ones(3), "options must be"),
        ({"button": 3}, "from 0 to 2"),
        ({"hole": ["AsAs"]}, "twice"),
    ]:
        with pytest.raises(InputError, match=message):
            env.reset(options=options)
    assert len(env.hand.board) == 3


@pytest.mark.parametrize("game", ["holdem", "deuce_triple"])
def test_a_pickle_goes_on_alike_from_the_middle_of_a_hand(game):
    def rest_of(env):
        seen = []
        for _ in range(2):
            for _ in env.agent_iter():
                seen.append(env.last())
                env.step(None if seen[-1][2] else BatchBot.CALL)
            env.reset()
        return seen

    env = make_env(game, seats=3)
    env.reset(seed=1)
    env.step(BatchBot.POT)
    other = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(rest_of(other), rest_of(env))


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
