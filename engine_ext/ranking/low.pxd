# Low hands. As with high hands the better one has the larger value; 0 is no low.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.card cimport ACE, ranks_in


cdef inline uint32_t low_ranks(uint64_t mask) noexcept nogil:
    """The ranks from ace (bit 0) to eight."""
    cdef uint32_t ranks = ranks_in(mask)
    return (ranks << 1 | ranks >> ACE) & 0xFF


cdef inline uint32_t lowest_ranks(uint32_t ranks, int count) noexcept nogil:
    """The lowest `count` of the ranks, or 0 if there are fewer."""
    cdef uint32_t rest = ranks
    while count > 1:
        rest &= rest - 1
        count -= 1
    return ranks ^ (rest & (rest - 1)) if rest else 0


cdef inline uint32_t eight_or_better_value(uint32_t ranks) noexcept nogil:
    cdef uint32_t five = lowest_ranks(ranks, 5)
    return 256 - five if five else 0
