"""Sorts a seat's cards into a class. What each class is worth is measured, in `tables`."""
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport count_bits, highest_bit, several
from engine_ext.cards.card cimport ACE, RANKS, Cards, Repeats, ranks_in, repeats_in, suit_ranks
from engine_ext.ranking.high cimport (
    CATEGORY_SHIFT, FLUSH, HIGH_CARD, PAIR, STRAIGHT, suit_with
)
from engine_ext.ranking.low cimport low_ranks, lowest_ranks
from engine_ext.ranking.value cimport hand_value


cdef inline int two_card_class(const Cards* hole) noexcept nogil:
    cdef int high = max(hole.card[0], hole.card[1]), low = min(hole.card[0], hole.card[1])
    if (high & 3) == (low & 3):
        high, low = low, high
    return (high >> 2) * RANKS + (low >> 2)


cdef inline int height(uint32_t ranks) noexcept nogil:
    """0 with an ace, 1 with a king or queen, else 2."""
    return (ranks < 1 << ACE) + (ranks < 1 << (ACE - 2))


cdef inline int low_start(uint64_t mask) noexcept nogil:
    """0 without two low ranks, up to 3 when the lowest two are among A, 2 and 3."""
    cdef uint32_t two = lowest_ranks(low_ranks(mask), 2)
    return 1 + (two < 32) + (two < 8) if two else 0


cdef inline bint four_to_a_straight(uint32_t ranks) noexcept nogil:
    cdef uint32_t a = ranks << 1 | ranks >> ACE
    cdef uint32_t b = a >> 1, c = a >> 2, d = a >> 3, e = a >> 4
    return ((a & b & c & (d | e)) | (d & e & ((a & b) | (a & c) | (b & c)))) != 0


cdef inline int starting_class(const View* view) noexcept nogil:
    cdef const Cards* hole = view.hole
    cdef Repeats held = repeats_in(hole.mask)
    cdef int suited = 0, suit
    for suit in range(4):
        suited += several(suit_ranks(hole.mask, suit))
    cdef int pair = 1 + highest_bit(held.twice) // 2 if held.twice else 0
    cdef int index = min(suited, 2)
    index = index * 3 + height(held.once)
    index = index * 4 + min(count_bits(held.once >> 7), 3)
    index = index * 3 + (2 if held.thrice else <int>several(held.twice))
    if view.rules.ranking.halves == 2:
        index = index * 4 + low_start(hole.mask)
    return pair * FAMILY_SIZE + index


cdef inline int board_class(const View* view) noexcept nogil:
    cdef const Cards* hole = view.hole
    cdef const Cards* board = &view.public.board
    cdef uint32_t value = hand_value(&view.rules.ranking, 0, hole, board)
    cdef int category = value >> CATEGORY_SHIFT, main_rank = (value >> 16 & 15) - 2
    cdef Repeats shared = repeats_in(board.mask)
    cdef int paired = 2 if shared.thrice or several(shared.twice) else <int>(shared.twice != 0)
    cdef int suit = suit_with(board.key, 3), index

    if category == FLUSH and suit >= 0:
        index = height(suit_ranks(hole.mask, suit))
    elif category == HIGH_CARD or (category == PAIR and paired):
        index = height(ranks_in(hole.mask))
    else:                       # How many board ranks are higher: top pair, second pair, worse.
        index = min(count_bits(shared.once >> (main_rank + 1)), 2)
    index = index * 3 + paired
    index = index * 3 + (suit >= 0) + (suit_with(board.key, 4) >= 0)

    cdef bint flush_draw = False, straight = four_to_a_straight(shared.once)
    cdef int held, needed = 1 + view.rules.ranking.two_and_three
    if board.count < view.rules.board_size:
        for suit in range(4):
            held = min(count_bits(suit_ranks(hole.mask, suit)), 2)
            flush_draw |= held >= needed and held + count_bits(suit_ranks(board.mask, suit)) == 4
        if category < STRAIGHT:
            straight = four_to_a_straight(ranks_in(hole.mask | board.mask))
    index = index * 4 + 2 * flush_draw + straight

    cdef int low = 0
    if view.rules.ranking.halves == 2:
        if hand_value(&view.rules.ranking, 1, hole, board):
            low = 2 + (low_start(hole.mask) == 3)
        elif board.count < view.rules.board_size and several(low_ranks(board.mask)):
            low = low_start(hole.mask) >= 2
    return category * FAMILY_SIZE + index * 4 + low


cdef int hand_class(const View* view) noexcept nogil:
    if view.public.board.count >= 3:
        return board_class(view)
    if view.hole.count == 2:
        return two_card_class(view.hole)
    return starting_class(view)
