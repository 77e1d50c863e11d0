"""Ranks hands under Omaha's rule of two and three."""
from libc.stdint cimport uint8_t, uint16_t

from engine_ext.cards.bits cimport bit, highest_bit, several
from engine_ext.cards.card cimport CARD_KEY, RANKS, suit_ranks
from engine_ext.ranking.high cimport (
    CATEGORY_SHIFT, FLUSH_VALUE, STRAIGHT_FLUSH, suit_with, unsuited_value
)
from engine_ext.ranking.low cimport low_ranks, lowest_ranks

cdef enum:
    KINDS = RANKS + 1           # An unknown card has the last.
    TWOS = KINDS * (KINDS + 1) // 2
    THREES = TWOS * (KINDS + 2) // 3

# Suits aside, a row for each three ranks and a column for each two. That makes each of a hand's
# sixty combinations one load.
cdef uint32_t VALUE[THREES * TWOS]
cdef uint16_t ROW[KINDS][KINDS][KINDS]
cdef uint8_t COLUMN[KINDS][KINDS]


cdef void fill_row(int start, int a, int b, int c) noexcept:
    cdef uint32_t three = CARD_KEY[4 * a] + CARD_KEY[4 * b] + CARD_KEY[4 * c]
    cdef int high, low, column = 0
    ROW[a][b][c] = ROW[a][c][b] = ROW[b][a][c] = ROW[b][c][a] = ROW[c][a][b] = ROW[c][b][a] = start
    for high in range(KINDS):
        for low in range(high + 1):
            COLUMN[high][low] = COLUMN[low][high] = column
            if not a == c == high == low:
                VALUE[start + column] = unsuited_value(
                    three + CARD_KEY[4 * high] + CARD_KEY[4 * low]
                )
            column += 1


cdef void fill_tables() noexcept:
    cdef int a, b, c, start = 0
    for a in range(KINDS):
        for b in range(a + 1):
            for c in range(b + 1):
                fill_row(start, a, b, c)
                start += TWOS


fill_tables()


cdef inline uint32_t highest_ranks(uint32_t ranks, int count) noexcept nogil:
    cdef uint32_t rest = ranks
    cdef int _
    for _ in range(count):
        rest ^= bit(highest_bit(rest))
    return ranks ^ rest


cdef inline uint32_t best_flush(uint32_t hole, uint32_t board) noexcept nogil:
    """From the ranks of one suit, of which there are enough."""
    cdef uint32_t best = 0, first, second, three = board
    if FLUSH_VALUE[hole | board] >> CATEGORY_SHIFT != STRAIGHT_FLUSH:
        return FLUSH_VALUE[highest_ranks(hole, 2) | highest_ranks(board, 3)]
    while three:
        if lowest_ranks(three, 3) == three:
            first = hole
            while first:
                second = first & (first - 1)
                while second:
                    best = max(best, FLUSH_VALUE[three | (first & -first) | (second & -second)])
                    second &= second - 1
                first &= first - 1
        three = (three - 1) & board
    return best


cdef inline uint32_t best_unsuited(const Cards* hole, const Cards* board, int size) noexcept nogil:
    """`size` is the board's."""
    cdef const uint8_t* card = &board.card[0]
    cdef const uint32_t* column
    cdef size_t rows[10]
    cdef uint32_t best = 0
    cdef int i, j, k, count = 0
    for i in range(2, size):
        for j in range(1, i):
            for k in range(j):
                rows[count] = ROW[card[i] >> 2][card[j] >> 2][card[k] >> 2]
                count += 1
    for i in range(1, hole.count):
        for j in range(i):
            column = &VALUE[COLUMN[hole.card[i] >> 2][hole.card[j] >> 2]]
            for k in range(size * (size - 1) * (size - 2) // 6):
                best = max(best, column[rows[k]])
    return best


cdef uint32_t omaha_high(const Cards* hole, const Cards* board) noexcept nogil:
    cdef uint32_t best
    if board.count == 5:        # With a constant, the compiler unrolls the loops.
        best = best_unsuited(hole, board, 5)
    else:
        best = best_unsuited(hole, board, board.count)
    cdef int suit = suit_with(board.key, 3)
    if suit >= 0 and several(suit_ranks(hole.mask, suit)):
        best = max(best, best_flush(suit_ranks(hole.mask, suit), suit_ranks(board.mask, suit)))
    return best


cdef uint32_t omaha_low(const Cards* hole, const Cards* board) noexcept nogil:
    cdef uint32_t shared = low_ranks(board.mask), first = low_ranks(hole.mask)
    cdef uint32_t second, two, three, best = bit(8)
    if not lowest_ranks(shared, 3):
        return 0
    while first:
        second = first & (first - 1)
        while second:
            two = (first & -first) | (second & -second)
            three = lowest_ranks(shared & ~two, 3)
            if three:
                best = min(best, two | three)
            second &= second - 1
        first &= first - 1
    return 256 - best
