# What one seat may see. Nothing is copied, so a view is true only until the next move.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport Cards
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport HAND_OVER, Public


cdef struct View:
    const Rules* rules
    const Public* public
    const Cards* hole
    int seat
    uint64_t luck               # The key of the seat's randomness. It tells nothing of the deck.


cdef inline void point_view(View* view, const Dealer* dealer, int seat) noexcept nogil:
    view.rules = &dealer.rules
    view.public = &dealer.hand.public
    view.hole = &dealer.hand.hole[seat]
    view.seat = seat


cdef inline uint64_t seat_luck(uint64_t deal_luck, int seat) noexcept nogil:
    return deal_luck + seat * 0xA0761D6478BD642FULL


cdef inline bint is_to_act(const View* view) noexcept nogil:
    return view.public.decision != HAND_OVER and view.public.actor == view.seat


cdef inline int opponents_of(const View* view) noexcept nogil:
    return count_bits(view.public.live & ~(<uint32_t>1 << view.seat))
