"""Who opens when cards are showing."""
from engine_ext.cards.bits cimport lowest_bit, several
from engine_ext.cards.card cimport MAX_SEATS, UNKNOWN, ace_low_card, repeats_in
from engine_ext.game.rules cimport BY_BRING_IN
from engine_ext.game.state cimport seat_after
from engine_ext.ranking.value cimport HIGH, aces_are_low, best_seats


cdef int extreme_holder(
    const Cards* cards, uint32_t seats, bint highest, bint aces_low
) noexcept nogil:
    cdef int best = -1, holder = lowest_bit(seats), seat, place, card
    while seats:
        seat = lowest_bit(seats)
        seats &= seats - 1
        for place in range(cards[seat].count):
            card = cards[seat].card[place]
            if card != UNKNOWN:
                card = ace_low_card(card) if aces_low else card
                card = card if highest else UNKNOWN - card
                if card > best:
                    best, holder = card, seat
    return holder


cdef int best_card_holder(
    const Dealer* dealer, const Cards* cards, uint32_t seats, int half
) noexcept nogil:
    cdef bint is_high = dealer.rules.ranking.order[half] == HIGH
    return extreme_holder(cards, seats, is_high, aces_are_low(&dealer.rules.ranking, half))


cdef int best_showing(const Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef uint32_t values[MAX_SEATS]
    cdef uint32_t rest = public.live
    cdef int seat
    while rest:
        seat = lowest_bit(rest)
        rest &= rest - 1
        values[seat] = value_showing(&dealer.rules, public, seat)
    cdef uint32_t best = best_seats(values, public.live) or public.live
    if dealer.rules.opener_by_suit:
        return best_card_holder(dealer, public.up, best, 0)
    return seat_after(best, public.button)


cdef bint pair_is_showing(const Public* public) noexcept nogil:
    cdef int seat
    for seat in range(public.seats):
        if public.live >> seat & 1 and repeats_in(public.up[seat].mask).twice:
            return True
    return False


cdef void choose_opener(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef bint aces_low = aces_are_low(&dealer.rules.ranking, 0)
    if phase.opener == BY_BRING_IN:
        public.actor = extreme_holder(public.up, public.live, dealer.rules.bring_in_high, aces_low)
        if several(public.active):
            public.high = dealer.rules.bring_in
            public.completing = public.high < phase.min_bet
    else:
        public.actor = best_showing(dealer)
        if phase.open_pair_bet and pair_is_showing(public):
            public.big_size = phase.open_pair_bet
    public.actor -= 1
