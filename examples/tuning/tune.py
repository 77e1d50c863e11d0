"""Tunes four settings of `tight` with Hydra's Optuna sweeper.

pip install hydra-optuna-sweeper
python examples/tuning/tune.py -m
"""

from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

import tournament


@hydra.main(config_path=".", config_name="tune", version_base="1.3")
def rate(config: DictConfig) -> float:
    """Play one trial, and give the sweeper the rate that it is to raise."""
    out = Path(HydraConfig.get().runtime.output_dir, "run")
    return float(tournament.run(config, out=out).standings["rate"][0])


if __name__ == "__main__":
    rate()
