from libc.stdint cimport uint8_t, uint64_t

from engine_ext.cards.card cimport CARD_MASK, CARDS
from engine_ext.cards.rng cimport Stream, below


cdef struct Deck:
    # card[:left] is still to come, in no order: a card is chosen only when it is dealt.
    # For the same reason a burn takes no card out.
    Stream stream
    uint64_t key                # Of the deal. Dice and reshuffles have streams under it.
    uint64_t spare              # Set aside unseen, and so still a part of the stock.
    int left
    uint8_t card[CARDS]


cdef inline void fill_deck(Deck* deck, uint64_t mask) noexcept nogil:
    cdef int card, left = 0
    for card in range(CARDS):
        deck.card[left] = card
        left += (mask & CARD_MASK[card]) != 0
    deck.left = left
    deck.spare = 0


cdef inline void shuffle_deck(Deck* deck, uint64_t key) noexcept nogil:
    deck.key = deck.stream.state = key


cdef inline int draw_card(Deck* deck) noexcept nogil:
    """One step of a Fisher-Yates shuffle. Raising `left` again puts the cards back."""
    cdef int last = deck.left - 1
    cdef int place = below(&deck.stream, last + 1)
    cdef int card = deck.card[place]
    deck.left = last
    deck.card[place] = deck.card[last]
    deck.card[last] = card
    return card


cdef inline void set_aside(Deck* deck, int count) noexcept nogil:
    """Pass over cards that a seat would have had, so that no other card depends on its play."""
    cdef int _
    for _ in range(min(count, deck.left)):
        deck.spare |= CARD_MASK[draw_card(deck)]
