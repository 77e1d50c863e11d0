"""Textbook draws and discards. Equity and the bots' default choices both rest on them."""
from engine_ext.cards.bits cimport bit, count_bits, highest_bit
from engine_ext.cards.card cimport (
    ACE, ALL_RANKS, CARD_MASK, RANKS, Repeats, cards_of_ranks, clear_cards, keep_cards,
    repeats_in, suit_ranks
)
from engine_ext.ranking.high cimport CATEGORY_SHIFT, HIGH_CARD, STRAIGHT
from engine_ext.ranking.low cimport WORST, badugi_value
from engine_ext.ranking.value cimport BADUGI, DEUCE_TO_SEVEN, HIGH, hand_value

cdef enum:
    EIGHT = 6
    NINE = 7
    JACK = 9


cdef inline uint32_t places_outside(const Cards* cards, uint64_t kept) noexcept nogil:
    cdef uint32_t places = 0
    cdef int place
    for place in range(cards.count):
        places |= <uint32_t>(not kept & CARD_MASK[cards.card[place]]) << place
    return places


cdef inline uint64_t one_of_each_rank(uint64_t mask) noexcept nogil:
    return mask & ~(mask << 16 | mask << 32 | mask << 48)


cdef uint64_t keep_for_high(uint64_t mask, uint32_t value) noexcept nogil:
    cdef Repeats held = repeats_in(mask)
    cdef uint32_t run = held.once & held.once >> 1
    cdef int suit
    if value >> CATEGORY_SHIFT >= STRAIGHT:
        return mask
    if held.twice:
        return mask & cards_of_ranks(held.twice)
    for suit in range(4):
        if count_bits(suit_ranks(mask, suit)) == 4:
            return mask & <uint64_t>ALL_RANKS << 16 * suit
    run &= run >> 2
    if run:
        return mask & cards_of_ranks(15 << highest_bit(run))
    return mask & cards_of_ranks(bit(highest_bit(held.once | 1)) | 7 << (ACE - 2))


cdef uint64_t keep_for_lowball(uint64_t mask, uint32_t value, int draws, bint ace) noexcept nogil:
    """Stand on a nine, or on a jack at the last draw. Otherwise draw to an eight."""
    cdef uint32_t high = WORST - value
    cdef int top = (high >> 16 & 15) - 2 - ace
    if high >> CATEGORY_SHIFT == HIGH_CARD and top <= (JACK if draws == 1 else NINE):
        return mask
    cdef uint32_t good = bit(EIGHT + 1) - 1 | ace * bit(ACE)
    cdef uint64_t kept = one_of_each_rank(mask & cards_of_ranks(good))
    if kept == mask:            # A straight or a flush, to be broken.
        kept &= ~cards_of_ranks(bit(highest_bit(repeats_in(mask).once | 1)))
    return kept


cdef uint64_t keep_for_badugi(const Cards* cards, uint32_t value) noexcept nogil:
    cdef uint64_t kept = cards.mask
    cdef int place
    for place in range(cards.count):
        if badugi_value(kept & ~CARD_MASK[cards.card[place]]) == value:
            kept &= ~CARD_MASK[cards.card[place]]
    if value >> RANKS == 4:
        return kept
    return kept & cards_of_ranks(bit(NINE + 1) - 1 | bit(ACE))


cdef uint32_t usual_draw(
    const Ranking* ranking, const Cards* cards, uint64_t wild, int draws
) noexcept nogil:
    cdef Cards none
    clear_cards(&none)
    cdef uint32_t value = hand_value(ranking, 0, cards, &none, wild)
    cdef int order = ranking.order[0]
    if order == HIGH:
        return places_outside(cards, wild | keep_for_high(cards.mask & ~wild, value))
    if order == BADUGI:
        return places_outside(cards, keep_for_badugi(cards, value))
    return places_outside(
        cards, keep_for_lowball(cards.mask, value, draws, order != DEUCE_TO_SEVEN)
    )


cdef uint32_t worst_cards(
    const Ranking* ranking, const Cards* cards, const Cards* board, uint64_t wild, int count
) noexcept nogil:
    """One at a time, the card that is missed least; of those, the least promising."""
    cdef uint32_t thrown = 0
    cdef uint64_t best, worth
    cdef int place, choice = 0, card, _
    cdef Cards rest
    for _ in range(count):
        best = 0
        for place in range(cards.count):
            if thrown & bit(place):
                continue
            rest = cards[0]
            keep_cards(&rest, ~(thrown | bit(place)))
            card = cards.card[place]
            worth = hand_value(ranking, 0, &rest, board, wild)
            worth = worth << 8 | (64 - card if ranking.order[0] == HIGH else 1 + card)
            if worth > best:
                best, choice = worth, place
        thrown |= bit(choice)
    return thrown
