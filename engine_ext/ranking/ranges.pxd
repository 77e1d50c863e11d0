# Equity where players hold ranges. Every way to give each a holding that shares no card with
# another is as likely as any other.
from libc.stdint cimport int64_t, uint8_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.ranking.equity cimport Contest, Outcomes
from engine_ext.ranking.value cimport Ranking

cdef enum:
    LARGEST_RANGE = 1326
    SUIT_ORDERS = 24


cdef struct Ranges:
    int size[MAX_SEATS]         # 0 for a player whose cards are in the contest.
    uint8_t holding[MAX_SEATS][LARGEST_RANGE][2]
    # All the ways to rename the suits that change no range and no known card.
    int renamings
    uint8_t suit_for[SUIT_ORDERS][4]


# The count is 0 if the ranges do not fit together, or when sampling, if they very seldom do.
cdef void sample_range_outcomes(
    const Ranking* ranking, const Contest* contest, const Ranges* ranges, uint64_t key,
    int64_t samples, Outcomes* out,
) noexcept nogil
cdef void all_range_outcomes(
    const Ranking* ranking, const Contest* contest, const Ranges* ranges, Outcomes* out
) noexcept nogil
