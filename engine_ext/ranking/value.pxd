# How a game ranks hands: the one entry that showdowns, equity and bots share.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport lowest_bit
from engine_ext.cards.card cimport Cards
from engine_ext.ranking.high cimport TABLE_CARDS, table_value

cdef enum:
    HIGH, EIGHT_OR_BETTER, ACE_TO_FIVE, DEUCE_TO_SEVEN, BADUGI


cdef struct Ranking:
    int halves                  # 2 where pots are split.
    int order[2]                # Every hand qualifies for the first half.
    bint by_table[2]            # The ordinary high ranking of a full deck.
    bint two_and_three          # Exactly two hole cards play, as in Omaha.
    int lowest_rank
    bint flush_beats_full_house


cdef uint32_t any_value(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board, uint64_t wild
) noexcept nogil


cdef inline uint32_t hand_value(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board, uint64_t wild
) noexcept nogil:
    """Larger is better, and 0 does not qualify. `wild` is a mask of the cards that are wild."""
    cdef uint64_t mask = hole.mask | board.mask
    if ranking.by_table[half] and hole.count + board.count <= TABLE_CARDS and not mask & wild:
        return table_value(hole.key + board.key, mask)
    return any_value(ranking, half, hole, board, wild)


cdef inline bint aces_are_low(const Ranking* ranking, int half) noexcept nogil:
    return ranking.order[half] != HIGH and ranking.order[half] != DEUCE_TO_SEVEN


cdef inline uint32_t with_challenger(
    uint32_t winners, uint32_t* best, int seat, uint32_t value
) noexcept nogil:
    """Arithmetic, because a branch on who wins cannot be predicted. `best` starts at 1."""
    winners = (winners & -<uint32_t>(value <= best[0])) | <uint32_t>(value >= best[0]) << seat
    best[0] = max(best[0], value)
    return winners


cdef inline uint32_t best_seats(const uint32_t* values, uint32_t seats) noexcept nogil:
    """Those of `seats` that hold the best value; none if no hand qualifies."""
    cdef uint32_t best = 1, winners = 0
    cdef int seat
    while seats:
        seat = lowest_bit(seats)
        seats &= seats - 1
        winners = with_challenger(winners, &best, seat, values[seat])
    return winners
