# A decision's keys: what the seat can see of it, at several levels of detail.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.bots.tables cimport Tables
from engine_ext.game.view cimport View

cdef enum:
    LEVELS = 6                  # From the roughest.
    KNOWN_HOLDINGS = 1 << 14    # With few, two of one deal would often keep replacing each other.


cdef struct Holding:            # A seat's cards, as they stand with those that are on show.
    uint64_t key
    int strength                # From 0 to 23.
    int shape                   # The kind of made hand, and what the board threatens.
    int kind                    # Its hand class.


cdef struct Holdings:           # The latest that were worked out, since sampling one is slow.
    Holding known[KNOWN_HOLDINGS]


cdef struct Keys:               # None is 0.
    uint64_t at[LEVELS]


cdef const Holding* holding_of(
    const View* view, const Tables* tables, Holdings* holdings
) noexcept nogil
cdef void find_keys(
    Keys* keys, const View* view, uint32_t story, const Tables* tables, Holdings* holdings
) noexcept nogil
