"""The order of showing, and mucking."""
from engine_ext.cards.bits cimport bit, lowest_bit, several
from engine_ext.game.dealer cimport note, note_card
from engine_ext.game.events cimport MUCKED, SHOWED
from engine_ext.game.state cimport Public, seat_after


cdef bint can_win(
    const Dealer* dealer, const Values* values, int seat, uint32_t shown
) noexcept nogil:
    """Whether no shown hand beats this one for some half of its last pot, the least contested."""
    cdef const Public* public = &dealer.hand.public
    cdef uint32_t rest, to_beat
    cdef int half, other
    for half in range(dealer.rules.ranking.halves):
        rest, to_beat = shown, 1
        while rest:
            other = lowest_bit(rest)
            rest &= rest - 1
            if public.paid[other] >= public.paid[seat]:
                to_beat = max(to_beat, values.of[half][other])
        if values.of[half][seat] >= to_beat:
            return True
    return False


cdef void show_hands(Dealer* dealer, const Values* values) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef bint all_show = dealer.rules.show_all or not several(public.active)
    cdef uint32_t rest = public.live, shown = 0
    cdef int seat = public.first_to_show - 1, index
    while rest:
        seat = seat_after(rest, seat)
        rest ^= bit(seat)
        if all_show or not public.active & bit(seat) or can_win(dealer, values, seat, shown):
            shown |= bit(seat)
            for index in range(dealer.hand.hole[seat].count):
                note_card(dealer, SHOWED, seat, dealer.hand.hole[seat].card[index])
        else:
            note(dealer, MUCKED, seat, 0)
