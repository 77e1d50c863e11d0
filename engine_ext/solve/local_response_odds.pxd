from libc.stdint cimport uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.cards.card cimport CARDS, Cards

cdef enum:
    MAX_HOLDINGS = 1326


cdef class Holdings:
    cdef Game game
    cdef int count
    cdef Cards cards[MAX_HOLDINGS]
    cdef int number[CARDS][CARDS]   # Of the holding with these two cards, in either order.
    cdef bint has_all_suits
    cdef dict before_the_flop       # The shares of each holding that has been asked about.

    # The share of the pot that `hole` takes from each holding, if the hand is checked down.
    cdef int find_shares(
        self, const Cards* hole, const Cards* board, uint64_t key, float* shares
    ) except -1
