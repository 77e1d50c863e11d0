"""Opponents that are given as the items of `bots` are."""

import gc
import os
import pickle
import sys

import numpy as np
import pytest
from support import write, write_bot

from tournament import BatchBot, InputError, load_bot, make_vector_env

BOT = """
    import numpy as np
    from tournament import BatchBot
    class Mine(BatchBot):
        def __init__(self, name="pot"):
            self.name = name
        def act(self, batch):
            from helper import where_legal
            with open(f"moves/{self.name}.{'txt'}") as file:
                return where_legal(batch, int(file.read()))
"""
HELPER = """
    import numpy as np
    def where_legal(batch, action):
        return np.where(batch.legal[:, action], action, 1)
"""


class Same(BatchBot):
    def __init__(self, action=BatchBot.POT):
        self.action = action

    def act(self, batch):
        return np.where(batch.legal[:, self.action], self.action, self.CALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A bot that imports a module and opens a file only once it plays."""
    (tmp_path / "mine/moves").mkdir(parents=True)
    files = {"bot.py": BOT, "helper.py": HELPER, "moves/pot.txt": "4", "moves/least.txt": "2"}
    for name, text in files.items():
        write(tmp_path / "mine" / name, text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def started(opponents):
    env = make_vector_env(tables=16, opponents=opponents)
    env.reset(seed=1)
    return env


def rewards_of(env):
    return [env.step(np.full(16, BatchBot.CALL))[1].tolist() for _ in range(12)]


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("mine/bot.py", Same()),
        ("mine/bot.py:Mine", Same()),
        ("mine", Same()),
        (["tight", "*/bot.py"], ["tight", Same()]),
        ({"file": "mine/bot.py", "name": "least"}, Same(2)),
        ({"file": "mine/bot.py", "grid": {"name": ["least", "pot"]}}, [Same(2), Same()]),
        ({"equity": {"samples": 3}}, load_bot("equity", samples=3)),
        (Same, Same()),
    ],
)
def test_an_entry_plays_as_its_object_does(folder, given, meant):
    assert rewards_of(started(given)) == rewards_of(started(meant))
    assert os.getcwd() == str(folder)


def test_a_pickle_loads_the_file_from_any_folder(folder, monkeypatch):
    env = started("mine/bot.py")
    saved = pickle.dumps(env)
    monkeypatch.chdir(folder.parent)
    assert rewards_of(pickle.loads(saved)) == rewards_of(env)


def test_its_modules_outlast_a_run_of_the_same_file_and_go_with_the_environment(folder, play):
    def modules():
        gc.collect()
        return {name for name in sys.modules if name.startswith("bot_")}

    before = modules()
    env = make_vector_env(tables=16, opponents="mine")
    play(bots=[folder / "mine", "caller"], hands=4)
    env.reset(seed=1)
    assert rewards_of(env) == rewards_of(started(Same()))
    del env
    assert modules() <= before


def test_a_file_that_is_no_batched_bot_is_refused(folder):
    with pytest.raises(InputError, match="plain must be a BatchBot"):
        started(write_bot(folder / "plain.py"))
    with pytest.raises(InputError, match=r"broken.*ZeroDivisionError"):
        started(write(folder / "broken.py", "1 / 0"))
    with pytest.raises(InputError, match="Did you mean 'name'"):
        started({"file": "mine/bot.py", "nmae": "pot"})
    assert os.getcwd() == str(folder)
