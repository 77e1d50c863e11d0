# Chinese poker: thirteen cards in three rows.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.card cimport Cards

cdef enum:
    FRONT, MIDDLE, BACK

cdef enum:
    ROW_CARDS = 13              # A setting is the front's places, and above them the middle's.
    ALL_PLACES = (1 << ROW_CARDS) - 1


cdef struct Rows:
    uint64_t mask[3]
    uint32_t value[3]           # High values, which compare across rows.


cdef inline uint32_t row_places(uint32_t setting, int row) noexcept nogil:
    if row == BACK:
        return ALL_PLACES & ~(setting | setting >> ROW_CARDS)
    return setting >> ROW_CARDS * row & ALL_PLACES


# False unless the rows hold three, five and five cards, and none beats the one behind it.
cdef bint set_rows(const Cards* cards, uint32_t setting, Rows* rows) noexcept nogil
# The points that `mine` takes from `theirs`, or less than 0 for those that it gives.
cdef int points_against(const Rows* mine, const Rows* theirs, bint specials_always) noexcept nogil
