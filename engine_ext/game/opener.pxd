# Rounds that the up cards open.
from libc.stdint cimport uint32_t

from engine_ext.cards.card cimport Cards
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase, Rules
from engine_ext.game.state cimport Public
from engine_ext.ranking.value cimport hand_value


# Leave `actor` on the seat before the opener, and set up a bring-in or an open pair.
cdef void choose_opener(Dealer* dealer, const Phase* phase) noexcept nogil
# Which of `seats` has the highest card by rank, then suit; for a low ranking, the lowest.
cdef int best_card_holder(
    const Dealer* dealer, const Cards* cards, uint32_t seats, int half
) noexcept nogil


cdef inline uint32_t value_showing(
    const Rules* rules, const Public* public, int seat
) noexcept nogil:
    """What a seat's up cards make, with any common card."""
    return hand_value(&rules.ranking, 0, &public.up[seat], &public.board, public.wild)
