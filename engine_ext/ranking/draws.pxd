# Which cards a sound player lets go. Each answer is a mask of places in the list of cards.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.card cimport Cards
from engine_ext.ranking.value cimport Ranking


# `draws` counts this one and those to come.
cdef uint32_t usual_draw(
    const Ranking* ranking, const Cards* cards, uint64_t wild, int draws
) noexcept nogil
cdef uint32_t worst_cards(
    const Ranking* ranking, const Cards* cards, const Cards* board, uint64_t wild, int count
) noexcept nogil
