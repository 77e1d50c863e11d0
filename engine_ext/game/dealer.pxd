# Everything that running a hand takes. Bots never see it.
from libc.stdint cimport int64_t, uint8_t

from engine_ext.cards.card cimport CARDS, MAX_SEATS, UNKNOWN
from engine_ext.cards.deck cimport Deck, draw_card
from engine_ext.game.events cimport NO_CARD, Log, append_entry
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Hand

cdef enum:
    TO_BOARD = MAX_SEATS


cdef struct Script:             # Cards chosen in advance, for each seat and then the board.
    uint8_t card[TO_BOARD + 1][CARDS]
    int count[TO_BOARD + 1]
    int used[TO_BOARD + 1]


cdef struct Dealer:
    Hand hand
    Deck deck
    Log log
    Script* script              # Or NULL. Its cards must not be in the deck.
    Rules rules


cdef inline int next_card(Dealer* dealer, int place) noexcept nogil:
    """The next card for a seat or the board. The deck supplies what a script leaves open."""
    cdef Script* script = dealer.script
    cdef int card
    if script != NULL and script.used[place] < script.count[place]:
        card = script.card[place][script.used[place]]
        script.used[place] += 1
        if card != UNKNOWN:
            return card
    return draw_card(&dealer.deck)


cdef inline void note(Dealer* dealer, int kind, int seat, int64_t amount) noexcept nogil:
    if dealer.log.enabled:
        append_entry(&dealer.log, kind, seat, amount, NO_CARD, dealer.hand.public.round)


cdef inline void note_card(Dealer* dealer, int kind, int seat, int card) noexcept nogil:
    if dealer.log.enabled:
        append_entry(&dealer.log, kind, seat, 0, card, dealer.hand.public.round)
