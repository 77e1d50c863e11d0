"""A bot given as a class from a notebook or a script."""

import sys
import textwrap
from pathlib import Path

import pytest
from processes import COMMAND, finish
from support import by_bot, write

from tournament import InputError, RunError
from tournament.bots import class_files

CELL = """
    from dataclasses import dataclass
    from enum import Enum

    import numpy as np
    from tournament import Action, Bot

    LIMITS = np.array([0])

    class Mood(Enum):
        CALM = 1

    def is_cheap(obs, extra):
        return obs.to_call <= LIMITS[0] + extra

    @dataclass
    class Mine(Bot):
        extra: int = 0
        mood = Mood.CALM

        def act(self, obs):
            is_calm = self.mood is Mood.CALM
            return Action.call() if is_calm and is_cheap(obs, self.extra) else Action.fold()
"""


@pytest.fixture
def cell():
    """Runs code as a notebook does, with no file behind it. Gives the notebook's names."""
    names = {"__name__": "__main__"}

    def cell(text):
        exec(textwrap.dedent(text), names)
        return names

    return cell


@pytest.fixture
def chips(play):
    """What a bot wins from `raiser` in a deal. One that always folds loses both blinds."""
    return lambda bot, **keys: by_bot(
        play(bots={"it": bot, "raiser": None}, hands=2, report=False, **keys), "chips"
    )["it"]


def test_a_class_plays_with_its_settings_and_its_globals_as_they_are_now(cell, chips):
    mine, calling = cell(CELL)["Mine"], chips("caller")
    assert chips(mine) == -3 != calling
    assert chips({"file": mine, "extra": 200}) == calling
    cell("LIMITS = np.array([200])")
    assert chips(mine) == calling
    assert (
        chips(cell("class Mine(Bot):\n    def act(self, obs): return Action.fold()")["Mine"]) == -3
    )


def test_cached_functions_and_properties_are_saved_with_the_class(cell, chips):
    names = cell("""
        from functools import cache, cached_property, lru_cache
        from tournament import Action, Bot

        @cache
        def total(n):
            return n and n + total(n - 1)

        class Mine(Bot):
            @cached_property
            def most(self):
                return total(20)

            @lru_cache(8)
            def calls(self, amount):
                return amount <= self.most

            def act(self, obs):
                return Action.call() if self.calls(obs.to_call) else Action.fold()
    """)
    assert chips(names["Mine"], on_fault="raise") == chips("caller") != -3


def test_the_users_own_class_is_left_as_it_was(cell, chips):
    names = cell(CELL)
    act = names["Mine"].act
    chips(names["Mine"])
    assert names["Mine"].act is act


def test_what_cannot_be_saved_is_refused(cell, chips, monkeypatch):
    names = cell(CELL)
    with monkeypatch.context() as patch:
        patch.setattr(class_files, "MAX_BYTES", 100)
        with pytest.raises(InputError, match="they are over"):
            chips(names["Mine"])
    cell("import threading; LIMITS = threading.Lock()")
    with pytest.raises(InputError, match=r"class Mine cannot be saved .*_thread\.lock.*writefile"):
        chips(names["Mine"])


def test_a_fault_names_the_line_in_the_helper(cell, chips):
    cell(CELL)
    with pytest.raises(RunError, match="line 2, in is_cheap"):
        chips(cell("def is_cheap(*_):\n    return 1 / 0")["Mine"], on_fault="raise")


def test_no_temporary_file_outlasts_the_call(cell):
    with class_files.keeping_class_files():
        file = Path(class_files.home_of(cell(CELL)["Mine"]).rpartition(":")[0])
        assert file.exists()
    assert not file.exists()


SCRIPT = """
    import sys

    import numpy as np
    import tournament
    from helpers import is_cheap

    TABLE = np.full(3_000_000, 5)  # Larger than a file that a run's folder would copy.

    class Mine(tournament.Bot):
        def __init__(self, extra=0):
            self.most = TABLE[-1] + extra

        def act(self, obs):
            return tournament.Action.call() if is_cheap(obs, self.most) else obs.default_action()

    for cluster in ("inline", "local"):
        keys = {"bots.Mine.extra": 3, "cluster": cluster, "cluster.workers": 1, "seed": 1}
        run = tournament.run(keys, bots=[Mine, "loose"], hands=200, out=f"{sys.argv[1]}/{cluster}")
        assert run.standings["faults"].sum() == 0
        print(run.digest)
"""


@pytest.mark.slow
def test_its_run_repeats_resumes_and_verifies_without_the_script(tmp_path):
    files = [
        write(tmp_path / "code/script.py", SCRIPT),
        write(tmp_path / "code/helpers.py", "def is_cheap(obs, most): return obs.to_call <= most"),
    ]
    status, out, err = finish(tmp_path, sys.executable, files[0], tmp_path)
    assert status == 0, err
    inline, local = out.split()
    assert inline == local
    for file in files:
        file.unlink()
    folder = tmp_path / "inline"
    assert (
        inline[:16] in finish(tmp_path, *COMMAND, "run", folder / "config.yaml", "isolate=true")[1]
    )
    for words in ["resume", folder, "hands=400"], ["verify", folder]:
        status, _, err = finish(tmp_path, *COMMAND, *words)
        assert status == 0, err
