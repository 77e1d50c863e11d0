"""Lists the sorted boards, and finds the one that any board comes to."""
cimport cython

from engine_ext.cards.card cimport CARD_MASK, RANKS, suit_ranks
from engine_ext.cards.rng cimport scramble
from engine_ext.solve.arrays cimport address_of

import numpy as np


cdef void number_pairs() noexcept:
    # Suit by suit, since that puts like hands side by side, where they compress well.
    cdef int high, low, first, second, pair = 0
    for high in range(CARDS):
        for low in range(high):
            first, second = high % RANKS * 4 + high // RANKS, low % RANKS * 4 + low // RANKS
            PAIR_CARDS[pair][0], PAIR_CARDS[pair][1] = first, second
            PAIR_OF[first][second] = PAIR_OF[second][first] = pair
            pair += 1


number_pairs()


cdef inline uint64_t sort_suits(uint64_t board, int* renaming) noexcept nogil:
    cdef uint64_t result = 0
    cdef int suit, other, place
    renaming[0] = 0
    for suit in range(4):
        place = 0
        for other in range(4):
            place += suit_ranks(board, other) + (other < suit) > suit_ranks(board, suit)
        result |= <uint64_t>suit_ranks(board, suit) << 16 * place
        renaming[0] |= place << 2 * suit
    return result


cdef int list_sorted(list found, uint64_t board, int below, int to_add) except -1:
    cdef int card, renaming
    if to_add:
        for card in range(below):
            list_sorted(found, board | CARD_MASK[card], card, to_add - 1)
    elif sort_suits(board, &renaming) == board:
        found.append(board)
    return 0


@cython.final
@cython.auto_pickle(False)
cdef class Boards:
    """The sorted boards of one size."""

    def __cinit__(self, int size):
        cdef int32_t* slot
        cdef int row
        found = []
        list_sorted(found, 0, CARDS, size)
        self.masks, self.count = np.sort(np.array(found, np.uint64)), len(found)
        self.mask = <uint64_t*>address_of(self.masks, "uint64", (self.count,))
        self.shift = 64 - (2 * self.count).bit_length()
        self.slots = np.zeros((1 << 64 - self.shift) + self.count, np.int32)
        self.slot = <int32_t*>address_of(self.slots, "int32", self.slots.shape)
        for row in range(1, self.count):
            slot = self.slot + (scramble(self.mask[row]) >> self.shift)
            while slot[0]:
                slot += 1
            slot[0] = row

    cdef Sorted find(self, uint64_t board) noexcept nogil:
        cdef Sorted found
        board = sort_suits(board, &found.renaming)
        cdef const int32_t* slot = self.slot + (scramble(board) >> self.shift)
        while slot[0] and self.mask[slot[0]] != board:
            slot += 1
        found.row = slot[0]
        return found
