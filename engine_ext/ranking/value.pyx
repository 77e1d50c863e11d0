"""Picks the evaluator for a hand that the tables do not cover."""
from engine_ext.cards.bits cimport count_bits
from engine_ext.ranking.high cimport high_value
from engine_ext.ranking.low cimport (
    ace_to_five_value, badugi_value, deuce_to_seven_value, eight_or_better_value, low_ranks
)
from engine_ext.ranking.omaha cimport omaha_high, omaha_low


cdef uint32_t any_value(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board, uint64_t wild
) noexcept nogil:
    cdef int order = ranking.order[half]
    # Until there is a flop, an Omaha hand is judged on its own cards.
    if ranking.two_and_three and board.count >= 3:
        return omaha_high(hole, board) if order == HIGH else omaha_low(hole, board)
    cdef uint64_t mask = hole.mask | board.mask
    cdef int wilds = count_bits(mask & wild)
    if order == HIGH:
        return high_value(mask & ~wild, wilds, ranking.lowest_rank, ranking.flush_beats_full_house)
    if order == EIGHT_OR_BETTER:
        return eight_or_better_value(low_ranks(mask & ~wild), wilds)
    if order == ACE_TO_FIVE:
        return ace_to_five_value(mask)
    return deuce_to_seven_value(mask) if order == DEUCE_TO_SEVEN else badugi_value(mask)
