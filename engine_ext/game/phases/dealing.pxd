# Dealing to the seats and to the board.
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit
from engine_ext.cards.deck cimport pull_cards, set_aside
from engine_ext.cards.rng cimport Stream
from engine_ext.game.dealer cimport TO_BOARD, Dealer
from engine_ext.game.state cimport Public, seat_after
from engine_ext.game.stock cimport deal_cards, needs_care


cdef inline void deal_to_seat(Dealer* dealer, int seat, int count) noexcept nogil:
    deal_cards(dealer, seat, &dealer.hand.hole[seat], count)
    dealer.hand.public.held[seat] += count


cdef inline void pull_for_all(Dealer* dealer, int count) noexcept nogil:
    cdef Stream stream = dealer.deck.stream
    cdef int seats = dealer.hand.public.seats, seat = dealer.hand.public.button, _
    cdef int left = dealer.deck.left
    for _ in range(seats):
        seat = seat + 1 if seat + 1 < seats else 0
        pull_cards(dealer.deck.card, left, &stream, &dealer.hand.hole[seat], count)
        left -= count
    dealer.deck.stream, dealer.deck.left = stream, left


cdef inline void deal_to_all(Dealer* dealer, int count) noexcept nogil:
    """From a deck that has enough. The public part is not told."""
    if count == 2:              # With a constant, the compiler drops a loop.
        pull_for_all(dealer, 2)
    else:
        pull_for_all(dealer, count)


cdef inline void deal_down(Dealer* dealer, int count) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = public.seated
    cdef int seat = public.button
    if public.live == rest and not needs_care(dealer, count * public.seats):
        deal_to_all(dealer, count)
        for seat in range(public.seats):
            public.held[seat] += count
        return
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        if public.live & bit(seat):
            deal_to_seat(dealer, seat, count)
        else:
            set_aside(&dealer.deck, count)


cdef inline void deal_board(Dealer* dealer, int count) noexcept nogil:
    deal_cards(dealer, TO_BOARD, &dealer.hand.public.board, count)
