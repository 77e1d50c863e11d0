# Cutting the chips into a main pot and side pots, and paying them.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport bit, clamp, count_bits, lowest_bit, several
from engine_ext.game.dealer cimport Dealer, note
from engine_ext.game.events cimport WON
from engine_ext.game.opener cimport best_card_holder
from engine_ext.game.state cimport Public, seat_after


cdef inline int64_t chips_between(const Public* public, int64_t low, int64_t high) noexcept nogil:
    """What all seats paid above one level and up to the next."""
    cdef int64_t chips = 0
    cdef int seat
    for seat in range(public.seats):
        chips += clamp(public.paid[seat], low, high) - low
    return chips


cdef inline int64_t least_paid(const Public* public, uint32_t seats) noexcept nogil:
    cdef int64_t least = public.base
    while seats:
        least = min(least, public.paid[lowest_bit(seats)])
        seats &= seats - 1
    return least


cdef inline uint32_t paid_above(const Public* public, int64_t level) noexcept nogil:
    cdef uint32_t seats = 0
    cdef int seat
    for seat in range(public.seats):
        seats |= <uint32_t>(public.paid[seat] > level) << seat
    return seats


cdef inline void pay(Dealer* dealer, int seat, int64_t chips) noexcept nogil:
    dealer.hand.public.stack[seat] += chips
    dealer.hand.public.pot -= chips
    if dealer.log.enabled and chips:
        note(dealer, WON, seat, chips)


cdef inline void split(Dealer* dealer, int half, uint32_t winners, int64_t chips) noexcept nogil:
    """Share out chips. The odd ones go one each, from the button's left or the best card."""
    if not several(winners):
        pay(dealer, lowest_bit(winners), chips)
        return
    cdef int ways = count_bits(winners), seat = dealer.hand.public.button
    cdef int64_t share = chips // ways, odd = chips % ways
    if dealer.rules.odd_chips_by_suit:
        seat = best_card_holder(dealer, dealer.hand.hole, winners, half) - 1
    while winners:
        seat = seat_after(winners, seat)
        winners ^= bit(seat)
        pay(dealer, seat, share + (odd > 0))
        odd -= 1


cdef inline void pay_deserted_pots(Dealer* dealer, int64_t level) noexcept nogil:
    """Pots above `level` have no live player. Each was won by the last of its players to leave."""
    cdef Public* public = &dealer.hand.public
    cdef int index, seat
    for index in range(public.departures - 1, -1, -1):
        seat = public.departed[index]
        if public.paid[seat] > level:
            pay(dealer, seat, chips_between(public, level, public.paid[seat]))
            level = public.paid[seat]
