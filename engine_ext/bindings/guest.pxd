from libc.stdint cimport uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.rng cimport Rng
from engine_ext.play.table cimport Table


cdef class Guest:
    # A Python bot in one seat, for one sitting.
    cdef Game game
    cdef Table* table
    cdef int seat
    cdef Rng rng
    cdef object bot, act
    cdef object hand_ended      # None if the bot has no use for results.

    cdef int decide(self) except -1
    cdef object observation(self)
    cdef int report_hand(self) except -1


cdef Guest seat_guest(object factory, Game game, Table* table, int seat, uint64_t key)
