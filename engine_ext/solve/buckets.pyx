"""Sorts hold'em hands into buckets.

Before the flop each of the 169 starting hands has its own. After it, hands go by their weakness,
by the board's texture and, with cards to come, by how much the next card can change them.
"""
cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport CARD_MASK, RANKS, repeats_in, suit_ranks
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.boards cimport PAIR_CARDS, PAIRS, Sorted, renamed_pair
from engine_ext.solve.weakness cimport river_weakness

import numpy as np

from engine_ext.solve import weakness

cdef enum:
    SPREADS = 3
    TEXTURES = 3
    MOST_BINS = 256 // SPREADS

MAX_BINS = MOST_BINS
TABLE_BYTES = 300 << 20         # What `bucket_tables` needs while it works.


cdef inline int bin_of(int byte, int bins) noexcept nogil:
    """Halfway between even steps of weakness and of its root, so finer among the best hands."""
    return byte * (byte + 255) * bins // (2 * 255 * 255 + 1)


cdef inline int texture_of(uint64_t board) noexcept nogil:
    """2 with three of a suit, or else 1 with a pair."""
    cdef int suit
    for suit in range(4):
        if count_bits(suit_ranks(board, suit)) >= 3:
            return 2
    return repeats_in(board).twice != 0


cdef inline bint is_on_board(int pair, uint64_t board) noexcept nogil:
    return board & (CARD_MASK[PAIR_CARDS[pair][0]] | CARD_MASK[PAIR_CARDS[pair][1]]) != 0


cdef object binned(Boards boards, means, spreads, int bins):
    """Each bin of weakness is cut by spread into parts with about as many hands."""
    table = np.zeros(means.shape, np.uint8)
    cdef uint8_t* cell = <uint8_t*>address_of(table, "uint8", (boards.count, PAIRS))
    cdef const uint8_t* mean = <uint8_t*>address_of(means, "uint8", table.shape)
    cdef const uint8_t* spread = <uint8_t*>address_of(spreads, "uint8", table.shape)
    cdef int64_t below[MOST_BINS][257]  # By bin, the hands with less than each spread.
    cdef int index, bin, latest = 0
    memset(below, 0, sizeof(below))
    for index in range(boards.count * PAIRS):
        if not is_on_board(index % PAIRS, boards.mask[index // PAIRS]):
            below[bin_of(mean[index], bins)][spread[index] + 1] += 1
    for bin in range(bins):
        for index in range(256):
            below[bin][index + 1] += below[bin][index]
    for index in range(boards.count * PAIRS):
        if not is_on_board(index % PAIRS, boards.mask[index // PAIRS]):
            bin = bin_of(mean[index], bins)
            latest = bin * SPREADS + below[bin][spread[index]] * SPREADS // below[bin][256]
        cell[index] = latest    # A hand that cannot be dealt repeats the last, to compress well.
    return table


def bucket_tables(bins):
    """The flop's and the turn's buckets, and the river's weaknesses, by board and pair."""
    if not all([1 <= each <= MOST_BINS for each in bins]):
        raise ValueError("the number of bins is out of range")
    flops, turns, rivers = Boards(3), Boards(4), Boards(5)
    river = weakness.on_rivers(rivers)
    turn_means, turn_spreads = weakness.before(turns, rivers, river, 46)
    flop_means, flop_spreads = weakness.before(flops, turns, turn_means, 47)
    flop = binned(flops, flop_means, flop_spreads, bins[0])
    return flop, binned(turns, turn_means, turn_spreads, bins[1]), river


def bucket_counts(bins, bint textures):
    """How many buckets each round has."""
    flop, turn, river = [each * (TEXTURES if textures else 1) for each in bins]
    return RANKS * RANKS, flop * SPREADS, turn * SPREADS, river


@cython.final
@cython.auto_pickle(False)
cdef class Buckets:
    """Gives a hand's bucket. With no tables, it can do so only before the flop.

    The river's table only saves time: without it, each hand's weakness is counted when asked for.
    """

    def __cinit__(self, bins, bint textures, flop=None, turn=None, river=None):
        cdef Boards boards
        if len(bins) != 3 or not all([1 <= each <= MOST_BINS for each in bins]):
            raise ValueError("the number of bins is out of range")
        self.bins[:], self.textures = [0, *bins], TEXTURES if textures else 1
        self.tables, self.counts = (flop, turn, river), bucket_counts(bins, textures)
        if flop is None:
            self.counts = self.counts[0], 0, 0, 0
            return
        self.flops, self.turns = Boards(3), Boards(4)
        for round, table, boards in (1, flop, self.flops), (2, turn, self.turns):
            self.table[round] = <uint8_t*>address_of(table, "uint8", (boards.count, PAIRS))
            if table.max() >= self.bins[round] * SPREADS:
                raise ValueError("a bucket is out of range")
        if river is not None:
            self.rivers = Boards(5)
            self.table[RIVER] = <uint8_t*>address_of(river, "uint8", (self.rivers.count, PAIRS))

    cdef int of(self, int round, const Cards* hole, const Cards* board) noexcept nogil:
        """`board` has just the cards of that round."""
        cdef int first = hole.card[0], second = hole.card[1], bucket
        cdef int high = max(first, second) >> 2, low = min(first, second) >> 2
        cdef Sorted found
        if round == 0:
            return low * RANKS + high if (first ^ second) & 3 else high * RANKS + low
        if self.table[round] == NULL:
            bucket = river_weakness(hole, board)
        else:
            if round == RIVER:
                found = self.rivers.find(board.mask)
            else:
                found = self.flops.find(board.mask) if round == 1 else self.turns.find(board.mask)
            bucket = self.table[round][
                <size_t>found.row * PAIRS + renamed_pair(found.renaming, first, second)
            ]
        if round == RIVER:
            bucket = bin_of(bucket, self.bins[RIVER])
        if self.textures == 1:
            return bucket
        cdef int of_texture = self.bins[round] * (1 if round == RIVER else SPREADS)
        return texture_of(board.mask) * of_texture + bucket
