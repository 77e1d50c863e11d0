# Dealing to the seats and to the board.
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport add_card
from engine_ext.cards.deck cimport set_aside
from engine_ext.game.dealer cimport TO_BOARD, Dealer, note_card
from engine_ext.game.events cimport DEALT_BOARD, DEALT_DOWN, NO_SEAT
from engine_ext.game.state cimport Public, seat_after
from engine_ext.game.stock cimport next_card


cdef inline void deal_to_seat(Dealer* dealer, int seat, int count) noexcept nogil:
    cdef int card, _
    for _ in range(count):
        card = next_card(dealer, seat)
        add_card(&dealer.hand.hole[seat], card)
        note_card(dealer, DEALT_DOWN, seat, card)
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
    cdef int card, _
    for _ in range(count):
        card = next_card(dealer, TO_BOARD)
        add_card(&dealer.hand.public.board, card)
        note_card(dealer, DEALT_BOARD, NO_SEAT, card)
