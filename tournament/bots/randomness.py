"""The global generators of `random` and NumPy, which bots may use in place of their own."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def seed_globals(key: int) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)


def state_of_globals() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


@contextmanager
def fixed_globals() -> Iterator[None]:
    """Both start from one fixed seed, and afterwards the calling program gets its own back."""
    states = random.getstate(), np.random.get_state()
    seed_globals(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
