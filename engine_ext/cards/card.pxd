# A card is rank * 4 + suit: ranks from 0 (deuce) to 12 (ace), suits in the order c, d, h, s.
# A mask of cards has 16 bits for each suit, and in them a bit for each rank.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from engine_ext.cards.bits cimport bit, lowest_bit

cdef enum:
    RANKS = 13
    ACE = 12
    ALL_RANKS = 0x1FFF
    CARDS = 52
    UNKNOWN = 52                # A card that nobody saw. Its key and mask are 0.
    MAX_HELD = 20
    MAX_SEATS = 10

    # A key counts each rank in base 5, in two fields, and each suit in four bits.
    # Keys add up, so a board is summed once for all players.
    LOW_RANKS = 7
    HIGH_SHIFT = 17
    SUIT_SHIFT = 32


cdef struct Cards:              # A seat's cards, or the board.
    uint64_t key
    uint64_t mask
    int count
    uint8_t card[MAX_HELD]      # In the order dealt.


cdef uint64_t CARD_KEY[CARDS + 1]
cdef uint64_t CARD_MASK[CARDS + 1]


cdef inline void clear_cards(Cards* cards) noexcept nogil:
    cards.key = 0
    cards.mask = 0
    cards.count = 0


cdef inline void add_card(Cards* cards, int card) noexcept nogil:
    cdef int count = cards.count
    cards.key += CARD_KEY[card]
    cards.mask |= CARD_MASK[card]
    cards.count = count + 1
    cards.card[count] = card


cdef inline void keep_cards(Cards* cards, uint32_t places) noexcept nogil:
    """Keep the cards whose places in the list are in the mask, in their order."""
    places &= bit(cards.count) - 1
    clear_cards(cards)
    while places:
        add_card(cards, cards.card[lowest_bit(places)])
        places &= places - 1


cdef inline uint32_t ace_low(uint32_t ranks) noexcept nogil:
    """The same ranks, with the ace as bit 0 and the king as the highest."""
    return (ranks << 1 | ranks >> ACE) & ALL_RANKS


cdef inline int ace_low_card(int card) noexcept nogil:
    """A card's place in order of rank, then suit, with aces lowest."""
    return (card + 4) % CARDS


cdef inline uint32_t suit_ranks(uint64_t mask, int suit) noexcept nogil:
    return (mask >> (16 * suit)) & ALL_RANKS


cdef inline int suit_count(uint64_t key, int suit) noexcept nogil:
    return key >> (SUIT_SHIFT + 4 * suit) & 15


cdef inline uint32_t ranks_in(uint64_t mask) noexcept nogil:
    mask |= mask >> 32
    return (mask | mask >> 16) & ALL_RANKS


cdef inline uint64_t cards_of_ranks(uint32_t ranks) noexcept nogil:
    return ranks * 0x0001000100010001ULL


cdef struct Repeats:            # The ranks that are held at least so many times.
    uint32_t once, twice, thrice, four_times


cdef inline Repeats repeats_in(uint64_t mask) noexcept nogil:
    cdef uint32_t c = suit_ranks(mask, 0), d = suit_ranks(mask, 1)
    cdef uint32_t h = suit_ranks(mask, 2), s = suit_ranks(mask, 3)
    cdef Repeats held
    held.once = c | d | h | s
    held.twice = (c & d) | (h & s) | ((c | d) & (h | s))
    held.thrice = (c & d & (h | s)) | (h & s & (c | d))
    held.four_times = c & d & h & s
    return held
