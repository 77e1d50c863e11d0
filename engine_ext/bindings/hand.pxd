from libc.stdint cimport uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.game.dealer cimport Dealer, Script
from engine_ext.game.state cimport Move, Setup


cdef class Hand:
    cdef Game game
    cdef Dealer dealer
    cdef Setup setup
    cdef Script script
    cdef uint64_t luck

    cdef int set_up(self, Game game, stacks, int button, dict given) except -1
    cdef void begin(self) noexcept
    cdef void make(self, Move move) noexcept
