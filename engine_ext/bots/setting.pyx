"""Sets three rows: it tries the few backs worth having, and every way to split the rest."""
from libc.stdint cimport uint64_t
from libc.string cimport memset

from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport CARD_KEY, CARD_MASK
from engine_ext.ranking.high cimport CATEGORY_SHIFT, table_value
from engine_ext.ranking.rows cimport ALL_PLACES, BACK, FRONT, MIDDLE, ROW_CARDS

cdef enum:
    FIVES = 1287                # Ways to pick five places of thirteen,
    THREES = 56                 # and three of eight.
    COMBINATIONS = 9 * 16       # A category and its leading rank.
    BACKS_TRIED = 10

cdef uint32_t FIVE_PLACES[FIVES]
cdef uint32_t THREE_PLACES[THREES]
FIVE_PLACES[:] = [places for places in range(1 << 13) if count_bits(places) == 5]
THREE_PLACES[:] = [places for places in range(1 << 8) if count_bits(places) == 3]

# Roughly the hundredths of a point that a row wins, from its worst in a category to its best.
cdef int WORTH[3][9][2]
WORTH[FRONT] = [[-20, 35], [45, 99], [0, 0], [195, 200], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0]]
WORTH[MIDDLE] = [
    [0, 5], [5, 45], [45, 65], [65, 75], [75, 88], [88, 97], [145, 150], [248, 250], [300, 300]
]
WORTH[BACK] = [
    [0, 0], [0, 4], [4, 16], [14, 18], [18, 36], [30, 60], [95, 128], [235, 248], [298, 300]
]


cdef struct Sums:               # Of any of the first seven cards, and any of the last six.
    uint64_t key[2][128]
    uint64_t mask[2][128]


cdef void add_up(const Cards* cards, Sums* sums) noexcept nogil:
    cdef int part, place, places, card
    for part in range(2):
        sums.key[part][0] = sums.mask[part][0] = 0
        for place in range(7 - part):
            card = cards.card[7 * part + place]
            for places in range(1 << place):
                sums.key[part][places | 1 << place] = sums.key[part][places] + CARD_KEY[card]
                sums.mask[part][places | 1 << place] = sums.mask[part][places] | CARD_MASK[card]


cdef inline uint32_t value_of(const Sums* sums, uint32_t places) noexcept nogil:
    return table_value(
        sums.key[0][places & 127] + sums.key[1][places >> 7],
        sums.mask[0][places & 127] | sums.mask[1][places >> 7],
    )


cdef inline int worth(int row, uint32_t value) noexcept nogil:
    cdef int* span = WORTH[row][value >> CATEGORY_SHIFT]
    return 256 * span[0] + (span[1] - span[0]) * <int>(value >> 12 & 255)


cdef struct Best:
    int worth
    uint32_t setting


cdef void try_back(const Sums* sums, uint32_t back, Best* best) noexcept nogil:
    cdef uint32_t spread[256]   # From a mask of the other eight cards to their places.
    cdef uint32_t rest = ALL_PLACES ^ back, behind = value_of(sums, back), front, middle, places
    cdef int index, size = 1, total
    spread[0] = 0
    while rest:
        for index in range(size):
            spread[size + index] = spread[index] | (rest & -rest)
        rest &= rest - 1
        size *= 2
    for index in range(THREES):
        places = spread[THREE_PLACES[index]]
        front, middle = value_of(sums, places), value_of(sums, spread[255] ^ places)
        total = worth(FRONT, front) + worth(MIDDLE, middle) + worth(BACK, behind)
        if total > best.worth and front <= middle <= behind:
            best.worth = total
            best.setting = places | (spread[255] ^ places) << ROW_CARDS


cdef uint32_t good_setting(const Cards* cards) noexcept nogil:
    cdef uint64_t cheapest[COMBINATIONS]  # For each, the five with the lowest kickers.
    cdef uint64_t strongest = 0, five
    cdef int index, tried = 0
    cdef Sums sums
    cdef Best best = Best(-(1 << 30), 0)
    add_up(cards, &sums)
    memset(cheapest, 255, sizeof(cheapest))
    for index in range(FIVES):
        five = <uint64_t>value_of(&sums, FIVE_PLACES[index]) << 16 | FIVE_PLACES[index]
        cheapest[five >> 32] = min(cheapest[five >> 32], five)
        strongest = max(strongest, five)
    try_back(&sums, strongest & ALL_PLACES, &best)  # This back always has a legal setting.
    for index in range(COMBINATIONS - 1, -1, -1):
        if cheapest[index] <= strongest and tried < BACKS_TRIED:
            try_back(&sums, cheapest[index] & ALL_PLACES, &best)
            tried += 1
    return best.setting
