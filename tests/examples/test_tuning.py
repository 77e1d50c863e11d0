"""The Hydra app that tunes a bot with Optuna."""

import sys
from importlib.metadata import distributions

import pytest
import yaml
from processes import finish
from support import ROOT

from tournament import load


@pytest.mark.slow
def test_the_sweeper_finds_settings_that_beat_the_usual_ones_on_new_deals(play, tmp_path):
    if not any(distributions(name="hydra-optuna-sweeper")):
        pytest.skip("needs hydra-optuna-sweeper, from requirements-slow.txt")
    app, out = ROOT / "examples/tuning/tune.py", tmp_path / "sweep"
    words = ["-m", "hydra.sweeper.n_trials=15", f"hydra.sweep.dir={out}"]
    status, _, err = finish(tmp_path, sys.executable, app, *words)
    assert status == 0, err
    found = yaml.safe_load((out / "optimization_results.yaml").read_text())
    best = {key.rpartition(".")[2]: value for key, value in found["best_params"].items()}
    runs = [load(out / str(trial) / "run") for trial in range(15)]
    winner = max(runs, key=lambda run: run.standings["rate"][0])
    assert winner.standings["rate"][0] == found["best_value"]
    assert len(best) == 4
    assert best.items() <= winner.config["bots"]["tuned"].items()
    bots = {"tight": None, "tuned": {"builtin": "tight", **best}}
    again = play(format="gauntlet", bots=bots, hands=200_000, seed=2)
    assert again.comparisons["verdict"].to_list() == ["better"]
