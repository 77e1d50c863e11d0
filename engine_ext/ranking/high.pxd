# High hands. A value is a category above five 4-bit ranks (2 to 14, or 0 for a missing card),
# most telling first, so that the better hand has the larger value.
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from engine_ext.cards.bits cimport lowest_bit
from engine_ext.cards.card cimport ALL_RANKS, HIGH_SHIFT, SUIT_SHIFT, Repeats, suit_ranks

cdef enum:
    HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH
    FIVE_OF_A_KIND

cdef enum:
    CATEGORY_SHIFT = 20
    NO_WHEEL = -1               # For `lowest`: the ace is only high.
    TABLE_CARDS = 7             # The tables hold every hand of up to this many cards.
    LOW_KEYS = 78125            # 5 ** 7
    HIGH_KEYS = 15625           # 5 ** 6
    RANK_PATTERNS = 76155       # The ways to hold up to seven cards, suits aside.

# A perfect hash of a key's two rank fields. Patterns of the low ranks are numbered by size, so
# those that fit beside any pattern of the high ranks are a run from 0.
cdef uint16_t LOW_PLACE[LOW_KEYS]
cdef uint32_t HIGH_START[HIGH_KEYS]
cdef uint32_t PATTERN_VALUE[RANK_PATTERNS]
cdef uint32_t FLUSH_VALUE[ALL_RANKS + 1]

# Any number of cards and of wilds, without the tables. `lowest` is the deck's lowest rank, below
# which the ace also plays. Under `flush_first`, flushes and full houses swap categories.
cdef uint32_t high_value(uint64_t mask, int wilds, int lowest, bint flush_first) noexcept nogil
# Pairs, trips and the like alone.
cdef uint32_t repeats_value(Repeats held) noexcept nogil


cdef inline uint32_t unsuited_value(uint64_t key) noexcept nogil:
    cdef uint32_t ranks = <uint32_t>key
    return PATTERN_VALUE[
        HIGH_START[ranks >> HIGH_SHIFT] + LOW_PLACE[ranks & ((1 << HIGH_SHIFT) - 1)]
    ]


cdef inline int suit_with(uint64_t key, int count) noexcept nogil:
    """The first suit that has `count` or more of up to seven cards, or -1."""
    cdef uint32_t full = ((key >> SUIT_SHIFT) + 0x1111 * (8 - count)) & 0x8888
    return lowest_bit(full) >> 2 if full else -1


cdef inline uint32_t table_value(uint64_t key, uint64_t mask) noexcept nogil:
    # Seven cards cannot hold both a flush and a full house or quads.
    cdef int suit = suit_with(key, 5)
    return FLUSH_VALUE[suit_ranks(mask, suit)] if suit >= 0 else unsuited_value(key)


cdef inline uint32_t without_kickers(uint32_t value) noexcept nogil:
    cdef int category = value >> CATEGORY_SHIFT
    if category == FLUSH:
        return value
    return value >> 12 << 12 if category == TWO_PAIR else value >> 16 << 16
