"""A bot that the engine plays itself, as Python holds it."""
cimport cython

from engine_ext.bots.builtin cimport make_strategy
from engine_ext.bots.choices cimport choose_by_default
from engine_ext.bots.simple cimport folder


@cython.auto_pickle(False)
cdef class NativeBot:
    """A built-in bot with its settings. A subclass has an `__init__` that fills in its strategy."""

    def __cinit__(self):
        self.strategy.decide, self.strategy.choose = folder, choose_by_default

    def __init__(self, str name, dict settings, stacks_carry):
        make_strategy(&self.strategy, name, settings, stacks_carry)

    @property
    def states_policy(self):
        return self.strategy.policy != NULL
