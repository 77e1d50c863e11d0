"""The tree of a small game, with its views as Observations."""
cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.cards.rng cimport subkey
from engine_ext.game.view cimport View, point_view
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.game_tree cimport GameTree

import numpy as np

cdef enum:
    SHOWN_AT_ONCE = 1024
    MATCH_HANDS = 1000


@cython.auto_pickle(False)
cdef class SmallGame(GameTree):
    """A heads-up game that is small enough to hold whole. Raises TooLarge for any other."""

    cdef Game game
    cdef uint8_t* wanted
    cdef uint64_t occasion
    cdef list numbers, shown
    cdef object take

    def __init__(self, Game game not None, stacks, bint literal):
        if self.game is not None:
            raise TypeError("a tree is built only once")
        self.game = game
        self.build(&game.rules, stacks, literal)

    def show_views(self, wanted, uint64_t occasion, take):
        """Call `take(numbers, observations)` with those for which `wanted` is true, some at a time.

        On another `occasion` they have another `hand_number`, and sample other cards.
        """
        wanted = np.array(wanted, np.uint8)
        self.wanted = <uint8_t*>address_of(wanted, "uint8", (self.views,))
        self.occasion, self.take, self.numbers, self.shown = occasion, take, [], []
        self.revisit()
        if self.shown:
            take(self.numbers, self.shown)

    cdef int meet(self, int number) except -1:
        cdef View view
        if not self.wanted[number]:
            return 0
        self.wanted[number] = False
        point_view(&view, &self.dealer, self.dealer.hand.public.actor)
        view.luck = subkey(self.key[number], self.occasion)
        cdef Observation obs = Observation.__new__(Observation)
        point_at(obs, self.game, &view, &self.dealer.log)
        obs.match_hands, obs.time_left = MATCH_HANDS, INFINITY
        obs.hand_number = view.luck % MATCH_HANDS if self.occasion else 0
        obs.keep()
        self.numbers.append(number)
        self.shown.append(obs)
        if len(self.shown) == SHOWN_AT_ONCE:
            self.take(self.numbers, self.shown)
            self.numbers, self.shown = [], []
        return 0
