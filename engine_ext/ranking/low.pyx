"""The lowball rankings."""
from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport ALL_RANKS, RANKS, Repeats, repeats_in, suit_ranks
from engine_ext.ranking.high cimport NO_WHEEL, high_value, repeats_value


cdef inline uint32_t take_lowest(uint32_t ranks, int* wanted) noexcept nogil:
    cdef int count = min(wanted[0], count_bits(ranks))
    wanted[0] -= count
    return lowest_ranks(ace_low(ranks), count) if count else 0


cdef uint32_t ace_to_five_value(uint64_t mask) noexcept nogil:
    # A second card of a rank is taken only when there are too few ranks, and so on.
    cdef Repeats held = repeats_in(mask), five
    cdef int wanted = 5
    five.once = take_lowest(held.once, &wanted)
    five.twice = take_lowest(held.twice, &wanted)
    five.thrice = take_lowest(held.thrice, &wanted)
    five.four_times = take_lowest(held.four_times, &wanted)
    return WORST - repeats_value(five)


cdef uint32_t deuce_to_seven_value(uint64_t mask) noexcept nogil:
    return WORST - high_value(mask, 0, NO_WHEEL, False)


cdef uint32_t best_badugi(uint64_t mask, int suit, uint32_t taken, int size) noexcept nogil:
    """Take at most one card from each suit, from `suit` on."""
    if suit == 4:
        return size << RANKS | (ALL_RANKS ^ taken)
    cdef uint32_t best = best_badugi(mask, suit + 1, taken, size)
    cdef uint32_t rest = ace_low(suit_ranks(mask, suit)) & ~taken
    while rest:
        best = max(best, best_badugi(mask, suit + 1, taken | (rest & -rest), size + 1))
        rest &= rest - 1
    return best


cdef uint32_t badugi_value(uint64_t mask) noexcept nogil:
    return best_badugi(mask, 0, 0, 0)
