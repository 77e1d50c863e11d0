# Numbers for hold'em's boards and pairs of hole cards. Renaming the suits changes no hand, so a
# table needs a row only for each *sorted* board: one whose suits are in order of their ranks.
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

from engine_ext.cards.card cimport CARDS

cdef enum:
    PAIRS = 1326


cdef struct Sorted:
    int row
    int renaming                # Two bits for each suit, which give its new name.


cdef uint8_t PAIR_CARDS[PAIRS][2]
cdef uint16_t PAIR_OF[CARDS][CARDS]


cdef class Boards:
    cdef readonly object masks  # Of the sorted boards of one size, in rising order.
    cdef const uint64_t* mask
    cdef readonly int count
    cdef object slots           # A hash table of rows. Row 0 is the one that is not found in it.
    cdef int32_t* slot
    cdef int shift

    cdef Sorted find(self, uint64_t board) noexcept nogil


cdef inline int renamed_pair(int renaming, int first, int second) noexcept nogil:
    first = first & ~3 | renaming >> 2 * (first & 3) & 3
    second = second & ~3 | renaming >> 2 * (second & 3) & 3
    return PAIR_OF[first][second]
