"""A trainer from PyPI, on the vector environment."""

import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import ROOT

import tournament


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("sb3_contrib"), reason="it is in requirements-slow.txt")
def test_what_maskable_ppo_trains_beats_random_and_caller(tmp_path):
    """Each command has a process of its own, so that no other test has PyTorch loaded."""
    shutil.copytree(ROOT / "examples/ppo", tmp_path / "examples/ppo")
    keys = ["cluster=inline", "hands=20000", "seed=1", "out=run"]
    for command in (
        ["examples/ppo/train_ppo.py", "examples/ppo/model.zip"],
        ["-m", "tournament", "run", "bots=[random,caller,examples/ppo/ppo.py]", *keys],
    ):
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    run = tournament.load(tmp_path / "run")
    results = run.matchups.filter(bot="ppo")
    assert sorted(results["opponent"]) == ["caller", "random"]
    assert results["ci_low"].min() > 0
    assert run.incidents.is_empty()
