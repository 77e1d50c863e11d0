"""Trains sb3-contrib's MaskablePPO against `random` and `caller`, for `ppo.py` to play.

pip install sb3-contrib
python examples/ppo/train_ppo.py examples/ppo/model.zip [STEPS]
"""

import sys
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from tournament import make_vector_env


class Tables(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 takes its own kind of vector environment, and not Gymnasium's."""

    def __init__(self, variant: str, **keys: Any) -> None:
        self.env = env = make_vector_env(variant, autoreset_mode="SameStep", **keys)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        rows, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return rows

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        rows, rewards, ended, _, _ = self.env.step(self.actions)
        return rows, rewards.astype(np.float32), ended, [{} for _ in ended]

    def env_method(self, name: str, *_: Any, **__: Any) -> Any:
        return getattr(self.env, name)()  # The trainer asks for `action_masks`.

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.env, name)] * self.num_envs

    def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
        setattr(self.env, name, value)

    def env_is_wrapped(self, *_: Any, **__: Any) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.env.close()


def train(steps: int) -> Any:
    torch.set_num_threads(1)  # A network this small gains nothing from more.
    tables = Tables("holdem", tables=1024, opponents=["random", "caller"])
    # Only rewards are scaled, so that a run gives the network the rows that it has learned on.
    env = VecNormalize(tables, norm_obs=False, gamma=1)
    settings = {"n_steps": 16, "batch_size": 2048, "n_epochs": 3, "learning_rate": 0.002}
    model = MaskablePPO("MlpPolicy", env, gamma=1, ent_coef=0.01, seed=1, device="cpu", **settings)
    return model.learn(steps)


if __name__ == "__main__":
    train(int(sys.argv[2]) if sys.argv[2:] else 1_000_000).save(sys.argv[1])
