# Antes, blinds and straddles.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport bit, count_bits
from engine_ext.game.dealer cimport Dealer, note
from engine_ext.game.events cimport POSTED_ANTE, POSTED_BLIND
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Public, Setup, seat_after, take_chips


cdef inline void assign_posts(const Rules* rules, Setup* setup) noexcept nogil:
    """Fill in the usual posts, from a setup's seats and button."""
    cdef int players = count_bits(setup.seated), seat, index
    cdef int64_t largest = 0
    for seat in range(setup.seats):
        setup.dead[seat] = setup.live[seat] = 0
    setup.ante = 0 if rules.big_blind_ante else rules.ante
    setup.last_blind = seat = setup.button
    if rules.button_blind:
        setup.live[seat] = rules.blind[0]
        setup.dead[seat] = rules.ante * rules.big_blind_ante
        return
    if players == 2:
        seat = seat_after(setup.seated, seat)  # So that the button posts the small blind.
    for index in range(min(rules.blind_count, players)):
        seat = seat_after(setup.seated, seat)
        setup.live[seat] = rules.blind[index]
        if rules.blind[index] >= largest:
            largest = rules.blind[index]
            setup.last_blind = seat
        if index == 1 and rules.big_blind_ante:
            setup.dead[seat] = rules.ante


cdef inline void post_antes(Dealer* dealer, const Setup* setup) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = setup.seated
    cdef int seat
    cdef int64_t dead = setup.ante
    public.base = setup.ante
    for seat in range(setup.seats):
        dead |= setup.dead[seat]
    if not dead:
        return
    seat = setup.button
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        if setup.ante or setup.dead[seat]:
            public.paid[seat] = take_chips(public, seat, setup.ante)
            dead = take_chips(public, seat, setup.dead[seat])
            public.dead += dead
            note(dealer, POSTED_ANTE, seat, public.paid[seat] + dead)


cdef inline void post_blinds(Dealer* dealer, const Setup* setup) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef uint32_t rest = 0
    cdef int seat
    cdef int64_t posted
    for seat in range(setup.seats):
        rest |= <uint32_t>(setup.live[seat] != 0) << seat
    seat = setup.last_blind
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        posted = take_chips(public, seat, setup.live[seat])
        public.paid[seat] += posted
        public.high = max(public.high, setup.live[seat])
        if posted:
            note(dealer, POSTED_BLIND, seat, posted)
    public.last_blind = setup.last_blind
