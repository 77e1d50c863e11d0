"""Setting three rows unseen, and scoring every pair of players."""
from engine_ext.cards.bits cimport lowest_bit
from engine_ext.cards.card cimport Cards, add_card, clear_cards
from engine_ext.game.dealer cimport note, note_card
from engine_ext.game.events cimport SCORED, SHOWED
from engine_ext.game.state cimport (
    ARRANGING, CHINESE_SEATS, HAND_OVER, Public, ask, next_pending, start_orbit
)
from engine_ext.ranking.rows cimport ROW_CARDS, Rows, points_against, row_places, set_rows

cdef enum:
    AS_LISTED = 0b111 | 0b11111000 << ROW_CARDS


cdef void apply_rows(Dealer* dealer, uint32_t setting) noexcept nogil:
    """The seat's own list keeps the setting: front, middle, then back."""
    cdef Cards* cards = &dealer.hand.hole[dealer.hand.public.actor]
    cdef Cards dealt = cards[0]
    cdef uint32_t places
    cdef int row
    clear_cards(cards)
    for row in range(3):
        places = row_places(setting, row)
        while places:
            add_card(cards, dealt.card[lowest_bit(places)])
            places &= places - 1


cdef void score(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef Rows rows[CHINESE_SEATS]
    cdef int seat, other, place, points
    start_orbit(public)
    while public.pending:
        seat = next_pending(public)
        set_rows(&dealer.hand.hole[seat], AS_LISTED, &rows[seat])
        for place in range(ROW_CARDS):
            note_card(dealer, SHOWED, seat, dealer.hand.hole[seat].card[place])
    for seat in range(public.seats):
        for other in range(seat):
            points = points_against(&rows[seat], &rows[other], dealer.rules.specials_always)
            public.scores[seat][other], public.scores[other][seat] = points, -points
            public.stack[seat] += points
            public.stack[other] -= points
    for seat in range(public.seats):
        note(dealer, SCORED, seat, public.stack[seat])


cdef void arrange(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    if not public.step:
        start_orbit(public)
    if public.pending:
        ask(public, ARRANGING, next_pending(public), 0)
    else:
        score(dealer)
        public.decision = HAND_OVER
