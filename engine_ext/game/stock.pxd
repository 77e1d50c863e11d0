# Where the next card comes from.
from engine_ext.cards.bits cimport rarely
from engine_ext.cards.card cimport UNKNOWN, Cards
from engine_ext.cards.deck cimport draw_card, draw_cards
from engine_ext.game.dealer cimport Dealer, Script
from engine_ext.game.events cimport wants_cards

cdef enum:
    UNSCRIPTED = -1


# Card by card, for a script, a log or a deck that may run out.
cdef void deal_carefully(Dealer* dealer, int place, Cards* cards, int count) noexcept nogil
# Refill an empty deck.
cdef void restock(Dealer* dealer) noexcept nogil


cdef inline int scripted(Dealer* dealer, int place) noexcept nogil:
    """The script's next card for a place, or UNSCRIPTED."""
    cdef Script* script = dealer.script
    cdef int card = UNKNOWN
    if not rarely(script != NULL):
        return UNSCRIPTED
    if script.used[place] < script.count[place]:
        card = script.card[place][script.used[place]]
        script.used[place] += 1
    return card if card != UNKNOWN or script.is_record else UNSCRIPTED


cdef inline int card_from_stock(Dealer* dealer) noexcept nogil:
    if rarely(not dealer.deck.left):
        restock(dealer)
    return draw_card(&dealer.deck)


cdef inline int next_card(Dealer* dealer, int place) noexcept nogil:
    cdef int card = scripted(dealer, place)
    return card_from_stock(dealer) if card == UNSCRIPTED else card


cdef inline bint needs_care(const Dealer* dealer, int count) noexcept nogil:
    return rarely((dealer.script != NULL) | wants_cards(&dealer.log) | (dealer.deck.left < count))


cdef inline void deal_cards(Dealer* dealer, int place, Cards* cards, int count) noexcept nogil:
    """Deal face down to a seat, or to the board."""
    if needs_care(dealer, count):
        deal_carefully(dealer, place, cards, count)
    elif count == 1:            # With a constant, the compiler drops the loop.
        draw_cards(&dealer.deck, cards, 1)
    elif count == 3:
        draw_cards(&dealer.deck, cards, 3)
    else:
        draw_cards(&dealer.deck, cards, count)
