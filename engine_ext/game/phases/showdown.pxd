# The end of a hand.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport lowest_bit, rarely, several
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport wants_cards
from engine_ext.game.pots cimport (
    chips_between, least_paid, paid_above, pay, pay_deserted_pots, split
)
from engine_ext.game.showing cimport Values, show_hands
from engine_ext.game.state cimport HAND_OVER, Public
from engine_ext.ranking.value cimport best_seats, hand_value


cdef inline void rank_hands(const Dealer* dealer, Values* values) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef uint32_t rest
    cdef int half, seat
    for half in range(dealer.rules.ranking.halves):
        rest = public.live
        while rest:
            seat = lowest_bit(rest)
            rest &= rest - 1
            values.of[half][seat] = hand_value(
                &dealer.rules.ranking, half, &dealer.hand.hole[seat], &public.board, public.wild
            )


cdef inline void award_pot(
    Dealer* dealer, const Values* values, uint32_t eligible, int64_t chips
) noexcept nogil:
    cdef uint32_t low = 0
    if not several(eligible):
        pay(dealer, lowest_bit(eligible), chips)
        return
    if dealer.rules.ranking.halves == 2:
        low = best_seats(values.of[1], eligible)
    split(dealer, 0, best_seats(values.of[0], eligible), chips - (chips >> 1) if low else chips)
    if low:
        split(dealer, 1, low, chips >> 1)


cdef inline void settle(Dealer* dealer) noexcept nogil:
    """Pay every pot, main pot first. Only a live seat's all-in starts a new one."""
    cdef Public* public = &dealer.hand.public
    cdef uint32_t eligible = public.live
    cdef int64_t below = 0, level, dead = public.dead
    cdef Values values
    public.decision = HAND_OVER
    if rarely(dealer.log.enabled) and dealer.log.count:
        # Closing the last round has counted on to one that is never played.
        public.round = dealer.log.entry[dealer.log.count - 1].round
    if several(eligible):
        rank_hands(dealer, &values)
        if wants_cards(&dealer.log):
            show_hands(dealer, &values)
    while eligible:
        level = least_paid(public, eligible)
        if level == public.base:
            award_pot(dealer, &values, eligible, public.pot)
            return
        award_pot(dealer, &values, eligible, dead + chips_between(public, below, level))
        eligible &= paid_above(public, level)
        below, dead = level, 0
    pay_deserted_pots(dealer, below)
