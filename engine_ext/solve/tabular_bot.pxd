from libc.stdint cimport int64_t

from engine_ext.cards.card cimport Cards
from engine_ext.game.state cimport CHOOSE, SWAPPING, Move, Public


cdef inline Move at_own_places(const Public* public, const Cards* hole, Move move) noexcept nogil:
    """Views with one key may hold their cards in any order, so a table counts them lowest first."""
    cdef int64_t places = 0
    cdef int place, other, lower
    if move.kind != CHOOSE or public.decision == SWAPPING:
        return move
    for place in range(hole.count):
        lower = 0
        for other in range(hole.count):
            lower += hole.card[other] < hole.card[place]
        places |= (move.amount >> lower & 1) << place
    return Move(CHOOSE, places)
