"""Draws and discards."""
from engine_ext.cards.bits cimport bit, count_bits
from engine_ext.cards.card cimport Cards, keep_cards
from engine_ext.cards.deck cimport set_aside
from engine_ext.game.dealer cimport note, note_both
from engine_ext.game.events cimport DISCARDED
from engine_ext.game.phases.dealing cimport deal_to_seat
from engine_ext.game.state cimport DISCARDING, DRAWING, Public, ask, next_pending, start_orbit


cdef uint64_t give_up(Dealer* dealer, int kind, uint32_t places) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat = public.actor, count = count_bits(places), place
    cdef Cards* cards = &dealer.hand.hole[seat]
    cdef uint64_t before = cards.mask
    if not count:
        note(dealer, kind, seat, 0)
    elif dealer.log.enabled:
        for place in range(cards.count):
            if places & bit(place):
                note_both(dealer, kind, seat, count, cards.card[place])
    keep_cards(cards, ~places)
    public.held[seat] = cards.count
    return before ^ cards.mask


cdef bint offer_draw(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat
    if not public.step:
        start_orbit(public)
    while public.pending:
        seat = next_pending(public)
        if public.live & bit(seat):
            ask(public, DRAWING, seat, 0)
            return True
        set_aside(&dealer.deck, public.held[seat])
    return False


cdef void apply_draw(Dealer* dealer, uint32_t places) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat = public.actor, count = count_bits(places)
    dealer.just_thrown = give_up(dealer, DISCARDED, places)
    deal_to_seat(dealer, seat, count)
    dealer.just_thrown = 0
    set_aside(&dealer.deck, public.held[seat] - count)
    public.drawn[seat] = count


cdef bint offer_discard(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat
    if not public.step:
        start_orbit(public)
    while public.pending:
        seat = next_pending(public)
        if public.live & bit(seat) and public.held[seat] > phase.cards:
            ask(public, DISCARDING, seat, public.held[seat] - phase.cards)
            return True
    return False


cdef void deal_up_to(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat, count
    start_orbit(public)
    while public.pending:
        seat = next_pending(public)
        count = max(phase.cards - public.held[seat], 0) if public.live & bit(seat) else 0
        deal_to_seat(dealer, seat, count)
        set_aside(&dealer.deck, phase.cards - count)
