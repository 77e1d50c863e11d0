# Shares of the pot once every card is out.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS, Cards
from engine_ext.ranking.value cimport Ranking

cdef enum:
    WHOLE_POT = 5040            # Either half divides evenly among up to ten winners.


cdef struct Contest:
    int players
    Cards hole[MAX_SEATS]       # The cards that are known.
    Cards board
    int hole_size[MAX_SEATS]    # How many each holds at the showdown.
    int draws[MAX_SEATS]        # How often each then draws, as is usual. Only when sampling.
    int board_size
    uint64_t wild
    uint64_t unseen             # Where the rest come from. There must be enough.


cdef struct Outcomes:
    int64_t count
    int64_t share[MAX_SEATS]    # WHOLE_POT for each pot won alone.
    int64_t wins[MAX_SEATS]     # The whole pot.
    int64_t ties[MAX_SEATS]     # A part of it.


cdef void sample_outcomes(
    const Ranking* ranking, const Contest* contest, uint64_t key, int64_t samples, Outcomes* out
) noexcept nogil
cdef void all_outcomes(const Ranking* ranking, const Contest* contest, Outcomes* out) noexcept nogil
