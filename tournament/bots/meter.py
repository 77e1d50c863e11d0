"""Measuring each call of each bot. It is slow, and used only where the figures are wanted."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from tournament.bots.base import Bot
from tournament.processes.memory import private_memory

READING = np.dtype(
    [
        ("decisions", "i8"),
        ("seconds", "f8"),  # Of all its decisions.
        ("slowest", "f8"),  # The seconds of one decision.
        ("growth", "i8"),  # In bytes, over all its calls.
        ("began", "i8"),  # The memory as the call in progress began, else 0.
    ]
)


@contextmanager
def weighing(reading: np.void) -> Iterator[None]:
    reading["began"] = private_memory()
    try:
        yield
    finally:
        reading["growth"] += private_memory() - reading["began"]
        reading["began"] = 0


class Metered:
    """Stands in for a bot, and adds to its reading."""

    def __init__(self, factory: Callable[[Rng], Bot], reading: np.void, rng: Rng) -> None:
        self._reading = reading
        self._bot: list[Bot] = []
        self._bot.append(self._weigh(factory, rng))
        self._shares_time = getattr(self._bot[0], "_shares_time", False)
        for name in OPTIONAL_METHODS:
            if getattr(self._bot[0], name, None) is None:
                self.__dict__[name] = None

    def _weigh(self, function: Callable[..., Any], *arguments: object) -> Any:
        with weighing(self._reading):
            return function(*arguments)

    def _time(self, method: Callable[..., Any], obs: object) -> Any:
        started = time.perf_counter()
        try:
            return method(obs)
        finally:
            seconds = time.perf_counter() - started
            self._reading["decisions"] += 1
            self._reading["seconds"] += seconds
            self._reading["slowest"] = max(self._reading["slowest"], seconds)

    def act(self, obs: object) -> Any:
        return self._weigh(self._time, self._bot[0].act, obs)

    def _decide(self, obs: object) -> Any:
        return self._weigh(self._time, self._bot[0]._decide, obs)

    def hand_ended(self, result: object) -> None:
        self._weigh(self._bot[0].hand_ended, result)

    def choose_seat(self, lobby: object) -> Any:
        return self._weigh(self._time, self._bot[0].choose_seat, lobby)

    def choose_buy_in(self, lobby: object) -> Any:
        return self._weigh(self._time, self._bot[0].choose_buy_in, lobby)

    def __del__(self) -> None:
        self._weigh(self._bot.clear)
