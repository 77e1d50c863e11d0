# How a game ranks hands: the one entry that showdowns, equity and bots share.
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit, lowest_bit
from engine_ext.cards.card cimport Cards
from engine_ext.ranking.high cimport TABLE_CARDS, high_value, table_value
from engine_ext.ranking.low cimport eight_or_better_value, low_ranks
from engine_ext.ranking.omaha cimport omaha_high, omaha_low

cdef enum:
    HIGH, EIGHT_OR_BETTER


cdef struct Ranking:
    int halves                  # 2 where pots are split.
    int order[2]                # Every hand qualifies for the first half.
    bint two_and_three          # Exactly two hole cards play, as in Omaha.


cdef inline uint32_t hand_value(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board
) noexcept nogil:
    """Larger is better, and 0 does not qualify."""
    if ranking.order[half] == HIGH:
        if ranking.two_and_three:
            return omaha_high(hole, board)
        if hole.count + board.count <= TABLE_CARDS:
            return table_value(hole.key + board.key, hole.mask | board.mask)
        return high_value(hole.mask | board.mask)
    if ranking.two_and_three:
        return omaha_low(hole, board)
    return eight_or_better_value(low_ranks(hole.mask | board.mask))


cdef inline uint32_t best_seats(const uint32_t* values, uint32_t seats) noexcept nogil:
    """Those of `seats` that hold the best value; none if no hand qualifies."""
    cdef uint32_t best = 1, winners = 0, value
    cdef int seat
    while seats:
        seat = lowest_bit(seats)
        seats &= seats - 1
        value = values[seat]
        # Arithmetic, because a branch on who wins cannot be predicted.
        winners = winners * (value <= best) | bit(seat) * (value >= best)
        best = max(best, value)
    return winners
