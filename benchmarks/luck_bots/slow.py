"""Bots that compute for a millisecond over each decision."""

import time

from mixer import Mixer

from tournament import Action, Bot, Observation, load_bot


def _think() -> None:
    until = time.thread_time() + 0.001
    while time.thread_time() < until:
        pass


class SlowLoose(Bot):
    def __init__(self) -> None:
        self.loose = load_bot("loose")

    def act(self, obs: Observation) -> Action:
        _think()
        return self.loose.act(obs)


class SlowMixer(Mixer):
    def act(self, obs: Observation) -> Action:
        _think()
        return super().act(obs)
