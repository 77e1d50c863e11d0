"""Measuring each call of each bot. It is slow, and used only where the figures are wanted."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from engine_ext.bindings.rng import Rng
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
    """Add to the reading however much this process grows meanwhile."""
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
        self._bot: list[Bot] = []  # A list, so that the freeing of the bot can be measured.
        with weighing(reading):
            self._bot.append(factory(rng))

    def __getattr__(self, name: str) -> Any:
        """Whatever the bot has, with each of its methods measured."""
        found = getattr(self._bot[0], name)
        return partial(self._call, name) if callable(found) else found

    def _call(self, name: str, question: object) -> Any:
        with weighing(self._reading):
            started = time.perf_counter()
            try:
                return getattr(self._bot[0], name)(question)
            finally:
                if name != "hand_ended":
                    seconds = time.perf_counter() - started
                    self._reading["decisions"] += 1
                    self._reading["seconds"] += seconds
                    self._reading["slowest"] = max(self._reading["slowest"], seconds)

    def __del__(self) -> None:
        with weighing(self._reading):
            self._bot.clear()
