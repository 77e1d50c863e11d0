from libc.stdint cimport uint8_t, uint64_t

from engine_ext.cards.card cimport CARD_KEY, CARD_MASK, CARDS, Cards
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


cdef inline int pull_card(uint8_t* cards, int left, Stream* stream) noexcept nogil:
    """One step of a Fisher-Yates shuffle. The card goes to the end, from where it can come back."""
    cdef int place = below(stream, left)
    cdef int card = cards[place]
    cards[place] = cards[left - 1]
    cards[left - 1] = card
    return card


cdef inline int draw_card(Deck* deck) noexcept nogil:
    deck.left -= 1
    return pull_card(deck.card, deck.left + 1, &deck.stream)


cdef inline void pull_cards(
    uint8_t* stock, int left, Stream* stream, Cards* cards, int count
) noexcept nogil:
    """Add `count` cards, keeping the sums in registers meanwhile."""
    cdef uint64_t key = cards.key, mask = cards.mask
    cdef int held = cards.count, index, card
    for index in range(count):
        card = pull_card(stock, left - index, stream)
        key += CARD_KEY[card]
        mask |= CARD_MASK[card]
        cards.card[held + index] = card
    cards.key, cards.mask, cards.count = key, mask, held + count


cdef inline void draw_cards(Deck* deck, Cards* cards, int count) noexcept nogil:
    cdef Stream stream = deck.stream
    cdef int left = deck.left
    pull_cards(deck.card, left, &stream, cards, count)
    deck.stream, deck.left = stream, left - count


cdef inline void set_aside(Deck* deck, int count) noexcept nogil:
    """Pass over cards that a seat would have had, so that no other card depends on its play."""
    cdef int _
    for _ in range(min(count, deck.left)):
        deck.spare |= CARD_MASK[draw_card(deck)]
