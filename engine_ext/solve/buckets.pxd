# The card abstraction: in each round, hands that are alike share a *bucket*, and so a strategy.
from libc.stdint cimport uint8_t

from engine_ext.cards.card cimport Cards
from engine_ext.solve.boards cimport Boards

cdef enum:
    ROUNDS = 4
    RIVER = 3


cdef class Buckets:
    cdef readonly tuple counts  # By round. It is 0 for a round that has no table.
    cdef Boards flops, turns, rivers
    cdef object tables          # Held, since `table` points into them.
    cdef const uint8_t* table[ROUNDS]
    cdef int bins[ROUNDS]
    cdef int textures

    cdef int of(self, int round, const Cards* hole, const Cards* board) noexcept nogil
