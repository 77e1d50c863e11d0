# Everything that running a hand takes. Bots never see it.
from libc.stdint cimport int64_t, uint8_t, uint64_t

from engine_ext.cards.bits cimport rarely
from engine_ext.cards.card cimport CARDS, MAX_SEATS
from engine_ext.cards.deck cimport Deck
from engine_ext.game.events cimport NO_CARD, Log, append_entry
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Hand

cdef enum:                      # Where a script's cards go, if not to a seat.
    TO_BOARD = MAX_SEATS
    TO_TURN = MAX_SEATS + 1     # The cards that name a role's new rank.
    TO_DICE = MAX_SEATS + 2     # Not cards, but rolls.
    PLACES = MAX_SEATS + 3


cdef struct Script:             # Cards chosen in advance.
    uint8_t card[PLACES][CARDS]
    int count[PLACES]
    int used[PLACES]
    bint is_record              # Its unknown cards stay unknown. Otherwise the deck supplies them.


cdef struct Dealer:
    Hand hand
    Deck deck
    uint64_t just_thrown        # What the seat that is drawing must not get back.
    int64_t raked[MAX_SEATS]    # From each seat's winnings, where there is a rake.
    Log log
    Script* script              # Or NULL. Its cards must not be in the deck.
    Rules rules


cdef inline void note_both(
    Dealer* dealer, int kind, int seat, int64_t amount, int card
) noexcept nogil:
    if rarely(dealer.log.enabled):
        append_entry(&dealer.log, kind, seat, amount, card, dealer.hand.public.round)


cdef inline void note(Dealer* dealer, int kind, int seat, int64_t amount) noexcept nogil:
    note_both(dealer, kind, seat, amount, NO_CARD)


cdef inline void note_card(Dealer* dealer, int kind, int seat, int card) noexcept nogil:
    note_both(dealer, kind, seat, 0, card)
