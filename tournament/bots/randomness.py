"""The generators that bots may use in place of `self.rng`: those of `random` and of NumPy."""

import ctypes
import gc
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from engine_ext.bindings.policy import method_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS

_GLOBAL: Any = random.seed.__self__  # type: ignore[attr-defined]
# Its state lies after the object's header. Copying that takes 0.1 µs, and getstate takes 8.
_SIZE = random.Random.__mro__[1].__basicsize__ - object.__basicsize__
_ADDRESS = id(_GLOBAL) + object.__basicsize__
_STATE = memoryview((ctypes.c_char * _SIZE).from_address(_ADDRESS)).cast("B")
_NUMPY_SIZE = 625 * 4  # The words of NumPy's Mersenne Twister, and its place among them.


@dataclass
class _Turns:
    """Which bot has the global generators, and what the others' states are, since the last seed."""

    key: int
    holder: int | None = None
    others: dict[int, tuple[bytes, float | None, Any]] = field(default_factory=dict)


_turns = _Turns(0)


def seed_globals(key: int) -> None:
    global _turns
    _turns = _Turns(key)
    random.seed(key)
    np.random.seed(key % 2**32)


def hand_globals_to(entrant: int) -> None:
    """Each bot finds them as it left them. No two start with the same numbers."""
    turns = _turns
    if turns.holder == entrant:
        return
    if turns.holder is not None:
        turns.others[turns.holder] = bytes(_STATE), _GLOBAL.gauss_next, get_bit_generator()
        if entrant in turns.others:
            _STATE[:], _GLOBAL.gauss_next, numpys = turns.others[entrant]
            set_bit_generator(numpys)
        else:
            set_bit_generator(np.random.MT19937([turns.key, len(turns.others)]))
            random.seed(f"{turns.key}:{len(turns.others)}")
    turns.holder = entrant


class WithOwnGlobals:
    """Stands in for a bot, and hands it the global generators before each call."""

    def __init__(self, factory: Callable[[Rng], Any], entrant: int, rng: Rng) -> None:
        bot = _in_turn(entrant, factory, rng)
        self._shares_time = getattr(bot, "_shares_time", False)
        for name in ("act", "_decide", *OPTIONAL_METHODS):
            method = method_of(bot, name)
            setattr(self, name, method and partial(_in_turn, entrant, method))


def _in_turn(entrant: int, method: Callable[[Any], Any], argument: object) -> Any:
    hand_globals_to(entrant)
    return method(argument)


def state_of_globals() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def mark_of_globals() -> tuple[object, ...]:
    """What changes with any use of either. It is much quicker to make than their states."""
    numpys = get_bit_generator()
    if not isinstance(numpys, np.random.MT19937):
        return bytes(_STATE), pickle.dumps(numpys.state)
    return bytes(_STATE), ctypes.string_at(numpys.ctypes.state_address, _NUMPY_SIZE)


@contextmanager
def fixed_globals() -> Iterator[None]:
    """Both start from one fixed seed, and afterwards the calling program gets its own back."""
    global _turns
    turns, state, numpys = _turns, random.getstate(), get_bit_generator()
    numpys_state = np.random.get_state(legacy=False)
    if not isinstance(numpys, np.random.MT19937):
        set_bit_generator(np.random.MT19937(0))
    seed_globals(0)
    try:
        yield
    finally:
        _turns = turns
        random.setstate(state)
        set_bit_generator(numpys)
        np.random.set_state(numpys_state)


def live_generators() -> list[Any]:
    """Every generator in this process, such as one that a bot's module holds."""
    kinds = random.Random, np.random.BitGenerator
    return [each for each in gc.get_objects() if issubclass(type(each), kinds)]


def renew_generators(generators: list[Any], key: int) -> None:
    """Seed each from the key and its own next number, so that their order does not matter."""
    for generator in generators:
        with suppress(Exception):  # A subclass may do as it likes.
            if isinstance(generator, random.Random):
                generator.seed(f"{key}:{generator.random()}")
            else:
                generator.state = type(generator)([key, generator.random_raw()]).state
    if generators and (torch := sys.modules.get("torch")):
        torch.manual_seed(key)
