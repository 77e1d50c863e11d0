# Dealing to the seats and to the board.
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit
from engine_ext.cards.deck cimport set_aside
from engine_ext.game.dealer cimport TO_BOARD, Dealer
from engine_ext.game.state cimport Public, seat_after
from engine_ext.game.stock cimport deal_cards


cdef inline void deal_to_seat(Dealer* dealer, int seat, int count) noexcept nogil:
    deal_cards(dealer, seat, &dealer.hand.hole[seat], count)
    dealer.hand.public.held[seat] += count


cdef inline void deal_down(Dealer* dealer, int count) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = public.seated
    cdef int seat = public.button
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        if public.live & bit(seat):
            deal_to_seat(dealer, seat, count)
        else:
            set_aside(&dealer.deck, count)


cdef inline void deal_board(Dealer* dealer, int count) noexcept nogil:
    deal_cards(dealer, TO_BOARD, &dealer.hand.public.board, count)
