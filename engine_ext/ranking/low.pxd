# Low hands. As with high hands the better one has the larger value; 0 is no low.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.card cimport ace_low, ranks_in

cdef enum:
    WORST = (1 << 24) - 1       # A lowball value is this less a high one.


cdef uint32_t ace_to_five_value(uint64_t mask) noexcept nogil
cdef uint32_t deuce_to_seven_value(uint64_t mask) noexcept nogil  # Of five cards at most.
cdef uint32_t badugi_value(uint64_t mask) noexcept nogil  # The set's size above 13 bits of ranks.


cdef inline uint32_t low_ranks(uint64_t mask) noexcept nogil:
    """The ranks from ace (bit 0) to eight."""
    return ace_low(ranks_in(mask)) & 0xFF


cdef inline uint32_t lowest_ranks(uint32_t ranks, int count) noexcept nogil:
    """The lowest `count` of the ranks, or 0 if there are fewer."""
    cdef uint32_t rest = ranks
    while count > 1:
        rest &= rest - 1
        count -= 1
    return ranks ^ (rest & (rest - 1)) if rest else 0


cdef inline uint32_t eight_or_better_value(uint32_t ranks, int wilds) noexcept nogil:
    cdef int _
    for _ in range(wilds):      # Each is the lowest rank missing.
        ranks |= ranks + 1
    cdef uint32_t five = lowest_ranks(ranks, 5)
    return 256 - five if five else 0
