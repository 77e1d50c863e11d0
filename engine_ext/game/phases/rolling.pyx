"""Each player in turn rolls cards over until they take the lead, with a bet after each change."""
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport bit, several
from engine_ext.cards.card cimport add_card
from engine_ext.game.betting cimport collect_bets, offer_bet, open_round_at
from engine_ext.game.dealer cimport note, note_card
from engine_ext.game.events cimport PENALIZED, TURNED_UP
from engine_ext.game.opener cimport value_showing
from engine_ext.game.phases.up_cards cimport put_out, show_card
from engine_ext.game.state cimport Public, next_pending, seat_after, start_orbit, take_chips
from engine_ext.game.stock cimport next_card
from engine_ext.ranking.high cimport without_kickers


cdef void deal_piles(Dealer* dealer, int size) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat, place
    start_orbit(public)
    while public.pending:
        seat = next_pending(public)
        public.held[seat] = size
        for place in range(size):
            dealer.hand.pile[seat][place] = next_card(dealer, seat)


cdef inline uint32_t showing(const Dealer* dealer, int seat) noexcept nogil:
    cdef uint32_t value = value_showing(&dealer.rules, &dealer.hand.public, seat)
    return value if dealer.rules.kickers else without_kickers(value)


cdef inline bint has_cards_left(const Public* public, int seat) noexcept nogil:
    return public.up[seat].count < public.held[seat]


cdef bint take_turn(Dealer* dealer) noexcept nogil:
    """True if the lead changes."""
    cdef Public* public = &dealer.hand.public
    cdef uint32_t to_beat = 0, others = public.live
    cdef int seat, card, leader = -1
    for seat in range(public.seats):  # No two live hands are equal, since equalling is not beating.
        if public.live & bit(seat) and showing(dealer, seat) > to_beat:
            to_beat, leader, others = showing(dealer, seat), seat, public.live ^ bit(seat)
    public.turn = seat = seat_after(others, public.turn)
    while has_cards_left(public, seat):
        card = dealer.hand.pile[seat][public.up[seat].count]
        add_card(&dealer.hand.hole[seat], card)
        show_card(dealer, seat, card)
        note_card(dealer, TURNED_UP, seat, card)
        if showing(dealer, seat) > to_beat:
            if leader >= 0 and not has_cards_left(public, leader):
                put_out(dealer, leader)
            return True
    put_out(dealer, seat)
    return False


cdef void charge_penalty(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = public.active
    cdef int seat = public.turn
    cdef int64_t paid
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        paid = take_chips(public, seat, dealer.rules.pass_penalty)
        public.paid[seat] += paid
        note(dealer, PENALIZED, seat, paid)
    collect_bets(dealer, dealer.rules.pass_penalty)


cdef bint roll_over(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    if not public.step:
        deal_piles(dealer, phase.cards)
        public.turn = public.button
    elif not public.last_high and dealer.rules.pass_penalty:  # Back from a round with no bet.
        charge_penalty(dealer)
    while several(public.live):
        if take_turn(dealer) and several(public.active):
            open_round_at(dealer, phase, public.turn)
            return offer_bet(dealer)
    return False
