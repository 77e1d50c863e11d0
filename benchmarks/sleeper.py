"""A bot that takes a steady time for each hand, and no processor."""

import os
import time
from contextlib import suppress

from tournament import Action, Bot, HandResult, Observation

SLOWDOWN = 20


class Sleeper(Bot):
    """Calls. The first process that makes the folder `slow_mark`, if one is named, is slow."""

    slowdown = 1

    def __init__(self, seconds: float = 0.01, slow_mark: str = "") -> None:
        self.seconds, self.slow_mark = seconds, slow_mark

    def act(self, obs: Observation) -> Action:
        return Action.call()

    def hand_ended(self, result: HandResult) -> None:
        if mark := self.slow_mark:
            self.slow_mark = ""
            with suppress(OSError):
                os.mkdir(mark)
                Sleeper.slowdown = SLOWDOWN
        time.sleep(self.seconds * self.slowdown)
