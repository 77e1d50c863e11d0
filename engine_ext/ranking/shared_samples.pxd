# Sampled shares that a worker has worked out already. A block's deals come up in every seating and
# matchup, and so do the same questions about them. An answer is found by the whole of its question.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.ranking.equity cimport Contest
from engine_ext.ranking.value cimport Ranking

cdef enum:
    MOST_RANKINGS = 16


cdef struct Slot:
    uint32_t hash
    uint32_t start              # Of a question among the words, counted from 1. A free slot has 0.


cdef struct SharedSamples:      # All zero, it keeps nothing.
    uint64_t* word              # Each question, and then its answer.
    Slot* slot                  # A hash table, with open addressing.
    size_t used, capacity       # In words.
    size_t most_bytes           # When full it takes no more, so that what it has stays of use.
    int64_t found               # How many answers it has saved working out.
    int rankings
    Ranking ranking[MOST_RANKINGS]


# Each player's `share` by `sample_outcomes`. `shared` may be NULL.
cdef void sample_shares(
    SharedSamples* shared, const Ranking* ranking, const Contest* contest, uint64_t key,
    int64_t samples, int64_t* shares,
) noexcept nogil
cdef void forget_samples(SharedSamples* shared) noexcept nogil
cdef void free_samples(SharedSamples* shared) noexcept nogil
