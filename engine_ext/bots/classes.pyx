"""Sorts a seat's cards into a class. What each class is worth is measured, in `tables`."""
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport bit, count_bits, highest_bit, several
from engine_ext.cards.card cimport (
    ACE, RANKS, Cards, Repeats, ace_low, keep_cards, ranks_in, repeats_in, suit_count, suit_ranks
)
from engine_ext.game.opener cimport value_showing
from engine_ext.game.rules cimport ROLL_OVER, Rules
from engine_ext.game.state cimport Public
from engine_ext.ranking.draws cimport usual_draw
from engine_ext.ranking.high cimport (
    CATEGORY_SHIFT, FLUSH, HIGH_CARD, PAIR, STRAIGHT, suit_with
)
from engine_ext.ranking.low cimport WORST, low_ranks, lowest_ranks
from engine_ext.ranking.value cimport BADUGI, DEUCE_TO_SEVEN, HIGH, hand_value

cdef enum:
    SHORTEST_DECK = 28          # That `lowest_rank` can give.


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
    cdef uint32_t value = hand_value(&view.rules.ranking, 0, hole, board, view.public.wild)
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
            held = min(suit_count(hole.key, suit), 2)
            flush_draw |= (held >= needed) & (held + suit_count(board.key, suit) == 4)
        if category < STRAIGHT:
            straight = four_to_a_straight(ranks_in(hole.mask | board.mask))
    index = index * 4 + 2 * flush_draw + straight

    cdef int low = 0
    if view.rules.ranking.halves == 2:
        if hand_value(&view.rules.ranking, 1, hole, board, view.public.wild):
            low = 2 + (low_start(hole.mask) == 3)
        elif board.count < view.rules.board_size and several(low_ranks(board.mask)):
            low = low_start(hole.mask) >= 2
    return category * FAMILY_SIZE + index * 4 + low


cdef struct Rivals:             # The most worrying that any live opponent shows.
    uint32_t showing
    int fewest_drawn, most_hidden, most_low


cdef inline Rivals size_up(const View* view) noexcept nogil:
    cdef const Public* public = view.public
    cdef Rivals rivals = Rivals(0, 2, 0, 0)
    cdef const Cards* up
    cdef int seat
    for seat in range(public.seats):
        if public.live & bit(seat) and seat != view.seat:
            up = &public.up[seat]
            if up.count:
                rivals.showing = max(rivals.showing, value_showing(view.rules, public, seat))
            rivals.fewest_drawn = min(rivals.fewest_drawn, public.drawn[seat])
            rivals.most_hidden = max(rivals.most_hidden, public.held[seat] - up.count)
            rivals.most_low = max(rivals.most_low, count_bits(low_ranks(up.mask)))
    return rivals


cdef inline int rolling_class(const View* view, uint32_t value, Rivals rivals) noexcept nogil:
    cdef int index = min(view.public.held[view.seat] - view.hole.count, 7)
    index = index * 8 + min(rivals.most_hidden, 7)
    index = index * 4 + min(rivals.showing >> CATEGORY_SHIFT, 3)
    return (value >> CATEGORY_SHIFT) * FAMILY_SIZE + index * 2 + (value > rivals.showing)


cdef inline int high_class(const View* view, uint32_t value, Rivals rivals) noexcept nogil:
    """The class of a high hand in a stud or draw game."""
    cdef uint64_t mask = view.hole.mask
    cdef int longest = 0, suit, threat = 2 - rivals.fewest_drawn, low = 0
    for suit in range(4):
        longest = max(longest, suit_count(view.hole.key, suit))
    if rivals.showing:
        threat = min(rivals.showing >> CATEGORY_SHIFT, 3)
        threat = min((threat + 1) // 2 + (rivals.showing >> 16 > value >> 16), 3)
    if view.rules.ranking.halves == 2:
        low = count_bits(low_ranks(mask & ~view.public.wild)) + count_bits(mask & view.public.wild)
        low = 3 if low >= 5 else max(min(low + 3 - view.hole.count, 2), 0)
    cdef int index = max(<int>(value >> 16 & 15) - 1, 0) // 2
    index = index * 2 + (longest >= min(view.hole.count, 4))
    index = index * 2 + four_to_a_straight(ranks_in(mask))
    return (value >> CATEGORY_SHIFT) * FAMILY_SIZE + (index * 4 + threat) * 4 + low


cdef inline int low_class(const View* view, uint32_t value, Rivals rivals) noexcept nogil:
    """By how many cards are worth keeping, the highest of them, and the hand as it stands."""
    cdef int order = view.rules.ranking.order[0], as_it_stands
    cdef Cards kept = view.hole[0]
    keep_cards(&kept, ~usual_draw(&view.rules.ranking, &kept, 0, 2))
    cdef uint32_t ranks = ranks_in(kept.mask)
    if order != DEUCE_TO_SEVEN:
        ranks = ace_low(ranks)
    ranks = lowest_ranks(ranks, 5) or ranks
    if order == BADUGI:
        as_it_stands = value >> RANKS
    else:                       # The top card, from a nine down to a king, or a pair and worse.
        as_it_stands = min(max(<int>((WORST - value) >> 16) - 9, 0), 5)
    cdef int threat = rivals.most_low if rivals.showing else rivals.fewest_drawn
    return count_bits(ranks) * FAMILY_SIZE + (
        (highest_bit(ranks | 1) * 6 + as_it_stands) * 6 + min(threat, 5)
    )


cdef inline bint is_small_game(const Rules* rules) noexcept nogil:
    """Whether it is like Kuhn or Leduc poker, in which single ranks decide."""
    return rules.hole_size + rules.board_size < 5 and count_bits(rules.deck) < SHORTEST_DECK


cdef inline int small_class(const View* view) noexcept nogil:
    """By the hand's category and its top rank, and by the seat's own best rank."""
    cdef uint32_t value = hand_value(&view.rules.ranking, 0, view.hole, &view.public.board, 0)
    cdef int own = highest_bit(ranks_in(view.hole.mask) | 1)
    return (value >> CATEGORY_SHIFT) * FAMILY_SIZE + (value >> 16 & 15) * RANKS + own


cdef int hand_class(const View* view) noexcept nogil:
    cdef const Public* public = view.public
    cdef bint is_high = view.rules.ranking.order[0] == HIGH
    if is_high and is_small_game(view.rules):
        return small_class(view)
    if view.rules.board_size and is_high:
        if public.board.count >= 3:
            return board_class(view)
        return two_card_class(view.hole) if view.hole.count == 2 else starting_class(view)
    cdef uint32_t value = hand_value(&view.rules.ranking, 0, view.hole, &public.board, public.wild)
    if view.rules.phase[0].kind == ROLL_OVER:
        return rolling_class(view, value, size_up(view))
    if is_high:
        return high_class(view, value, size_up(view))
    return low_class(view, value, size_up(view))
