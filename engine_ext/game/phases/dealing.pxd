# Dealing to the seats and to the board.
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport add_card
from engine_ext.cards.deck cimport draw_card
from engine_ext.game.dealer cimport TO_BOARD, Dealer, next_card, note_card
from engine_ext.game.events cimport DEALT_BOARD, DEALT_DOWN, NO_SEAT
from engine_ext.game.state cimport Public, seat_after


cdef inline void deal_down(Dealer* dealer, int count) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = public.seated
    cdef int seat = public.button, card, _
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        for _ in range(count):
            if public.live & bit(seat):
                card = next_card(dealer, seat)
                add_card(&dealer.hand.hole[seat], card)
                note_card(dealer, DEALT_DOWN, seat, card)
            else:
                draw_card(&dealer.deck)  # So that no other card depends on who folded.


cdef inline void deal_board(Dealer* dealer, int count) noexcept nogil:
    cdef int card, _
    for _ in range(count):
        card = next_card(dealer, TO_BOARD)
        add_card(&dealer.hand.public.board, card)
        note_card(dealer, DEALT_BOARD, NO_SEAT, card)
