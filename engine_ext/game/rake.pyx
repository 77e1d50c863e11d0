"""The house's share of a pot."""
from libc.stdint cimport int64_t

from engine_ext.cards.bits cimport several
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.dealer cimport note
from engine_ext.game.events cimport RAKED
from engine_ext.game.phases.showdown cimport settle
from engine_ext.game.state cimport Public

cdef extern from *:
    ctypedef long long wide "__int128"


cdef inline int64_t share_of(int64_t chips, int64_t part, int64_t whole) noexcept nogil:
    return <int64_t>(<wide>chips * part // whole)


cdef int richest(const Public* public, const int64_t* won) noexcept nogil:
    """Of equals the last from the button, since an odd chip is the first one's."""
    cdef int best = public.button, step, seat
    for step in range(1, public.seats):
        seat = (public.button + public.seats - step) % public.seats
        if won[seat] > won[best]:
            best = seat
    return best


cdef void settle_with_rake(Dealer* dealer) noexcept nogil:
    """The winners bear it in proportion to what they take."""
    cdef Public* public = &dealer.hand.public
    cdef int64_t pot = public.pot, rake, left
    cdef int64_t won[MAX_SEATS]
    cdef int seat
    rake = min(share_of(pot, dealer.rules.rake, 1_000_000), dealer.rules.rake_cap)
    if dealer.rules.no_flop_no_drop and public.round <= 1 and not several(public.live):
        rake = 0
    for seat in range(public.seats):
        won[seat], dealer.raked[seat] = -public.stack[seat], 0
    settle(dealer)
    if not rake:
        return
    left = rake
    for seat in range(public.seats):
        won[seat] += public.stack[seat]
        if won[seat]:
            dealer.raked[seat] = share_of(rake, won[seat], pot)
            left -= dealer.raked[seat]
            won[seat] -= dealer.raked[seat]
    while left:
        seat = richest(public, won)
        dealer.raked[seat] += 1
        won[seat] -= 1
        left -= 1
    for seat in range(public.seats):
        if dealer.raked[seat]:
            public.stack[seat] -= dealer.raked[seat]
            note(dealer, RAKED, seat, dealer.raked[seat])
