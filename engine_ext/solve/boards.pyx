"""Lists the sorted boards, and finds the one that any board comes to."""
cimport cython

from engine_ext.cards.card cimport CARD_MASK, RANKS, suit_ranks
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
        found = []
        list_sorted(found, 0, CARDS, size)
        self.masks, self.count = np.sort(np.array(found, np.uint64)), len(found)
        self.mask = <uint64_t*>address_of(self.masks, "uint64", (self.count,))

    cdef Sorted find(self, uint64_t board) noexcept nogil:
        cdef Sorted found = Sorted(0, 0)
        cdef int span = self.count, half
        board = sort_suits(board, &found.renaming)
        while span > 1:
            half = span >> 1
            found.row += half * (self.mask[found.row + half] <= board)
            span -= half
        return found
