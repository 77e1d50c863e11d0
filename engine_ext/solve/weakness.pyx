"""Works out the weakness of every hold'em hand on every board. See weakness.pxd."""
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.cards.card cimport CARD_KEY, CARD_MASK, CARDS
from engine_ext.ranking.high cimport table_value
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.boards cimport PAIR_CARDS, PAIRS, Boards, Sorted, renamed_pair

import numpy as np

cdef enum:
    RIVAL_HANDS = 990           # On the river.
    PAIR_BITS = 11


cdef inline int as_byte(double share) noexcept nogil:
    return <int>(255 * sqrt(share) + 0.5)


# By the half pots that all of a river's rival hands take together.
cdef uint8_t RIVER_BYTE[2 * RIVAL_HANDS + 1]
RIVER_BYTE[:] = [as_byte(halves / (2.0 * RIVAL_HANDS)) for halves in range(2 * RIVAL_HANDS + 1)]


cdef inline uint64_t pair_mask(int pair) noexcept nogil:
    return CARD_MASK[PAIR_CARDS[pair][0]] | CARD_MASK[PAIR_CARDS[pair][1]]


cdef inline uint32_t pair_value(int pair, uint64_t key, uint64_t board) noexcept nogil:
    key += CARD_KEY[PAIR_CARDS[pair][0]] + CARD_KEY[PAIR_CARDS[pair][1]]
    return table_value(key, board | pair_mask(pair))


cdef int river_weakness(const Cards* hole, const Cards* board) noexcept nogil:
    cdef uint64_t seen = hole.mask | board.mask
    cdef uint32_t own = table_value(hole.key + board.key, seen), value
    cdef int pair, halves = 0
    for pair in range(PAIRS):
        if not pair_mask(pair) & seen:
            value = pair_value(pair, board.key, board.mask)
            halves += (value > own) + (value >= own)
    return RIVER_BYTE[halves]


cdef void sort_by_byte(const uint64_t* hands, uint64_t* out, int count, int shift) noexcept nogil:
    """One pass of a radix sort, which is five times as fast here as the C library's."""
    cdef uint16_t start[257]
    cdef int index, byte
    memset(start, 0, sizeof(start))
    for index in range(count):
        start[(hands[index] >> shift & 255) + 1] += 1
    for byte in range(256):
        start[byte + 1] += start[byte]
    for index in range(count):
        byte = hands[index] >> shift & 255
        out[start[byte]] = hands[index]
        start[byte] += 1


cdef void fill_river(uint8_t* row, uint64_t board) noexcept nogil:
    cdef uint64_t hands[2][PAIRS]   # Each is a value above a pair's number.
    cdef uint64_t key = 0
    cdef int card, pair, index, count = 0
    for card in range(CARDS):
        key += CARD_KEY[card] * (board & CARD_MASK[card] != 0)
    for pair in range(PAIRS):
        if not pair_mask(pair) & board:
            hands[0][count] = <uint64_t>pair_value(pair, key, board) << PAIR_BITS | pair
            count += 1
    for index in range(3):
        sort_by_byte(hands[index & 1], hands[~index & 1], count, PAIR_BITS + 8 * index)
    count_rivals(row, hands[1], count)


cdef void count_rivals(uint8_t* row, const uint64_t* hands, int count) noexcept nogil:
    """Go down the sorted hands, a group of equals at a time. A rival shares no card with a hand."""
    cdef int holding[CARDS]         # Of the hands so far, those that have each card.
    cdef int better[PAIRS]
    cdef int end = count, start, index, pair, first, second
    memset(holding, 0, sizeof(holding))
    while end:
        start = end
        while start and hands[start - 1] >> PAIR_BITS == hands[end - 1] >> PAIR_BITS:
            start -= 1
            pair = hands[start] & (1 << PAIR_BITS) - 1
            first, second = PAIR_CARDS[pair][0], PAIR_CARDS[pair][1]
            better[start] = count - end - holding[first] - holding[second]
        for index in range(start, end):
            pair = hands[index] & (1 << PAIR_BITS) - 1
            holding[PAIR_CARDS[pair][0]] += 1
            holding[PAIR_CARDS[pair][1]] += 1
        for index in range(start, end):
            pair = hands[index] & (1 << PAIR_BITS) - 1
            first, second = PAIR_CARDS[pair][0], PAIR_CARDS[pair][1]
            # The hand itself is taken away twice, so it is added back once.
            row[pair] = RIVER_BYTE[
                better[index] + count - start - holding[first] - holding[second] + 1
            ]
        end = start


def on_rivers(Boards rivers not None):
    """The weakness by board and pair. A pair that is on the board has 0."""
    table = np.zeros((rivers.count, PAIRS), np.uint8)
    cdef uint8_t* cells = <uint8_t*>address_of(table, "uint8", table.shape)
    cdef size_t row
    for row in range(<size_t>rivers.count):
        fill_river(cells + row * PAIRS, rivers.mask[row])
        PyErr_CheckSignals()
    return table


def before(Boards boards not None, Boards later not None, later_table, int cards_left):
    """The mean weakness over the next card, and its spread, which is 255 at half the pot."""
    means, spreads = np.zeros((2, boards.count, PAIRS), np.uint8)
    cdef uint8_t* mean = <uint8_t*>address_of(means, "uint8", means.shape)
    cdef uint8_t* spread = <uint8_t*>address_of(spreads, "uint8", means.shape)
    cdef const uint8_t* source = <uint8_t*>address_of(later_table, "uint8", (later.count, PAIRS))
    renamings = np.zeros((256, PAIRS), np.uint16)
    cdef uint16_t* renamed = <uint16_t*>address_of(renamings, "uint16", renamings.shape)
    cdef uint64_t term[256]         # A weakness in the low 24 bits, below its square.
    cdef uint64_t sums[PAIRS]
    cdef uint64_t byte
    cdef const uint8_t* cells
    cdef const uint16_t* pairs
    cdef Sorted found
    cdef int row, card, pair
    cdef double share, square, whole = 255 * 255
    for byte in range(256):
        term[byte] = byte * byte | byte * byte * byte * byte << 24
        for pair in range(PAIRS):
            renamed[byte * PAIRS + pair] = renamed_pair(
                byte, PAIR_CARDS[pair][0], PAIR_CARDS[pair][1]
            )
    for row in range(boards.count):
        memset(sums, 0, sizeof(sums))
        for card in range(CARDS):
            if not boards.mask[row] & CARD_MASK[card]:
                found = later.find(boards.mask[row] | CARD_MASK[card])
                cells, pairs = source + <size_t>found.row * PAIRS, renamed + found.renaming * PAIRS
                for pair in range(PAIRS):
                    sums[pair] += term[cells[pairs[pair]]]
        for pair in range(PAIRS):
            share = (sums[pair] & 0xFFFFFF) / (whole * cards_left)
            square = (sums[pair] >> 24) / (whole * whole * cards_left)
            mean[row * PAIRS + pair] = as_byte(share)
            spread[row * PAIRS + pair] = <int>(510 * sqrt(max(square - share * share, 0)))
        PyErr_CheckSignals()
    return means, spreads
