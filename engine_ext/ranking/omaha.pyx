"""Ranks hands under Omaha's rule of two and three."""
from engine_ext.cards.bits cimport bit, several
from engine_ext.cards.card cimport CARD_KEY, suit_ranks
from engine_ext.ranking.high cimport FLUSH_VALUE, suit_with, unsuited_value
from engine_ext.ranking.low cimport low_ranks, lowest_ranks


cdef inline uint32_t best_flush(uint32_t hole, uint32_t board) noexcept nogil:
    """From the ranks of one suit."""
    cdef uint32_t best = 0, first = hole, second, three = board
    while three:
        if lowest_ranks(three, 3) == three:
            first = hole
            while first:
                second = first & (first - 1)
                while second:
                    best = max(best, FLUSH_VALUE[three | (first & -first) | (second & -second)])
                    second &= second - 1
                first &= first - 1
        three = (three - 1) & board
    return best


cdef uint32_t omaha_high(const Cards* hole, const Cards* board) noexcept nogil:
    cdef uint32_t threes[10]
    cdef uint32_t best = 0, two
    cdef int i, j, k, count = 0
    for i in range(2, board.count):
        for j in range(1, i):
            two = CARD_KEY[board.card[i]] + CARD_KEY[board.card[j]]
            for k in range(j):
                threes[count] = two + CARD_KEY[board.card[k]]
                count += 1
    for i in range(1, hole.count):
        for j in range(i):
            two = CARD_KEY[hole.card[i]] + CARD_KEY[hole.card[j]]
            for k in range(count):
                best = max(best, unsuited_value(two + threes[k]))
    cdef int suit = suit_with(board.key, 3)
    if suit >= 0 and several(suit_ranks(hole.mask, suit)):
        best = max(best, best_flush(suit_ranks(hole.mask, suit), suit_ranks(board.mask, suit)))
    return best


cdef uint32_t omaha_low(const Cards* hole, const Cards* board) noexcept nogil:
    cdef uint32_t shared = low_ranks(board.mask), first = low_ranks(hole.mask)
    cdef uint32_t second, two, three, best = bit(8)
    if not lowest_ranks(shared, 3):
        return 0
    while first:
        second = first & (first - 1)
        while second:
            two = (first & -first) | (second & -second)
            three = lowest_ranks(shared & ~two, 3)
            if three:
                best = min(best, two | three)
            second &= second - 1
        first &= first - 1
    return 256 - best
