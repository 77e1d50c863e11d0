"""Dealing that is scripted or logged, and running out of cards."""
from libc.stdint cimport uint64_t

from engine_ext.cards.card cimport CARD_MASK, add_card
from engine_ext.cards.deck cimport draw_cards, fill_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport TO_BOARD, TO_DICE, note_card
from engine_ext.game.events cimport DEALT_BOARD, DEALT_DOWN, NO_SEAT
from engine_ext.game.state cimport Public


cdef void deal_carefully(Dealer* dealer, int place, Cards* cards, int count) noexcept nogil:
    cdef int first = cards.count, index, _
    cdef int kind = DEALT_BOARD if place == TO_BOARD else DEALT_DOWN
    if dealer.script == NULL and dealer.deck.left >= count:
        draw_cards(&dealer.deck, cards, count)
    else:
        for _ in range(count):
            add_card(cards, next_card(dealer, place))
    for index in range(first, cards.count):
        note_card(dealer, kind, NO_SEAT if place == TO_BOARD else place, cards.card[index])


cdef uint64_t held_for_script(const Script* script) noexcept nogil:
    cdef uint64_t mask = 0
    cdef int place, index
    if script != NULL:
        for place in range(TO_DICE):
            for index in range(script.used[place], script.count[place]):
                mask |= CARD_MASK[script.card[place][index]]
    return mask


cdef uint64_t muck(const Dealer* dealer) noexcept nogil:
    """With the stock empty, that is every card that nobody holds."""
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t mask = dealer.rules.deck & ~public.board.mask & ~dealer.just_thrown
    cdef int seat
    for seat in range(public.seats):
        if public.live >> seat & 1:
            mask &= ~dealer.hand.hole[seat].mask
    return mask


cdef void restock(Dealer* dealer) noexcept nogil:
    cdef uint64_t cards = dealer.deck.spare
    cdef int place
    if not cards and dealer.rules.reshuffles:
        cards = muck(dealer) & ~held_for_script(dealer.script)
    if not cards:               # A script holds back all the rest, so it must give them up.
        cards = held_for_script(dealer.script)
        for place in range(TO_DICE):
            dealer.script.count[place] = 0
    fill_deck(&dealer.deck, cards)
    dealer.deck.stream.state = subkey(dealer.deck.key, dealer.deck.stream.state)
