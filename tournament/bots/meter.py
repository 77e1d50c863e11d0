"""Weighing each call of each bot. It is slow, and used only to find who took too much memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from engine_ext.bindings.policy import method_of
from engine_ext.bindings.rng import Rng
from tournament.bots.base import Bot
from tournament.processes.memory import private_memory

READING = np.dtype(
    [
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
            return method_of(self._bot[0], name)(question)

    def __del__(self) -> None:
        with weighing(self._reading):
            self._bot.clear()
