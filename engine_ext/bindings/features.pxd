# A seat's view as a flat row of floats, for a network. Trained weights depend on every column, so
# none may move or change its meaning. `Layout.features` counts them.
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine_ext.cards.card cimport CARDS, RANKS, Cards
from engine_ext.game.events cimport (
    CALLED, CHECKED, DISCARDED, NO_CARD, OPENED, RAISED, Entry, Log
)
from engine_ext.game.state cimport CALL, FOLD, HAND_OVER, RAISE, Public, bet_of, is_betting
from engine_ext.game.view cimport View, is_to_act

cdef enum:
    ACTION_COUNT = 6
    ROUNDS = 5                  # Later ones share the last.
    MOST_COUNTED = 8
    HALF_WAY_BETS = 10          # This many small bets are written as a half.
    CARD_COLUMNS = CARDS + RANKS + 4

cdef enum:                      # Where each part of a row starts.
    AT_ROUND = ACTION_COUNT
    AT_AMOUNTS = AT_ROUND + ROUNDS
    AT_HOLE = AT_AMOUNTS + 5
    AT_BOARD = AT_HOLE + CARD_COLUMNS
    AT_SEATS = AT_BOARD + CARD_COLUMNS

cdef enum:                      # Likewise, within a seat's part.
    AT_MOVES = 5
    AT_UP_CARDS = AT_MOVES + 3 * ROUNDS


cdef inline int legal_bits(const View* view, bint checks_at_end) noexcept nogil:
    """A bit for each of the six actions that the seat may take."""
    cdef const Public* public = view.public
    if public.decision == HAND_OVER:
        return checks_at_end << CALL
    if not is_to_act(view) or not is_betting(public):
        return 0
    return (public.to_call != 0) << FOLD | 1 << CALL | (public.max_raise_to != 0) * 15 << RAISE


cdef inline float scaled(int64_t chips, double half_way) noexcept nogil:
    """From 0 to 1 at any stakes. Unlike a logarithm, it rounds alike on every machine."""
    return chips / (chips + half_way)


cdef inline void count_one(float* cell) noexcept nogil:
    cell[0] = min(cell[0] + 1, <float>MOST_COUNTED)


cdef inline void mark_cards(float* cells, const Cards* cards) noexcept nogil:
    cdef int place, card
    for place in range(cards.count):
        if (card := cards.card[place]) < CARDS:
            cells[card] = 1
            cells[CARDS + (card >> 2)] += 1
            count_one(&cells[CARDS + RANKS + (card & 3)])


cdef inline int place_from(const View* view, int seat) noexcept nogil:
    """How far to the left of the view's own seat this one is."""
    return seat - view.seat + view.public.seats * (seat < view.seat)


cdef inline void count_moves(
    float* cells, int seat_width, const View* view, const Log* log
) noexcept nogil:
    cdef const Entry* entry
    cdef size_t index
    cdef int column
    for index in range(log.count):
        entry = &log.entry[index]
        if entry.kind == CHECKED or entry.kind == CALLED:
            column = 0
        elif entry.kind == OPENED or entry.kind == RAISED:
            column = 1
        elif entry.kind == DISCARDED and entry.card != NO_CARD:
            column = 2
        else:
            continue
        column += AT_MOVES + 3 * min(entry.round, ROUNDS - 1)
        count_one(&cells[place_from(view, entry.seat) * seat_width + column])


cdef inline void put_features(
    float* cells, int width, int seats, const View* view, const Log* log, int legal
) noexcept nogil:
    """`width` and `seats` are the layout's, and `legal` is from `legal_bits`."""
    cdef const Public* public = view.public
    cdef double half_way = HALF_WAY_BETS * max(view.rules.small_bet, 1)
    cdef int index, seat_width = (width - AT_SEATS) // seats
    cdef float* part = cells + AT_AMOUNTS
    memset(cells, 0, width * sizeof(float))
    for index in range(ACTION_COUNT):
        cells[index] = legal >> index & 1
    cells[AT_ROUND + min(public.round, ROUNDS - 1)] = 1
    part[0] = scaled(public.pot, half_way)
    if is_to_act(view):
        part[1] = scaled(public.to_call, half_way)
        part[2] = scaled(public.min_raise_to, half_way)
        part[3] = scaled(public.max_raise_to, half_way)
        part[4] = scaled(public.to_call, max(public.pot, 1))
    mark_cards(cells + AT_HOLE, view.hole)
    mark_cards(cells + AT_BOARD, &public.board)
    for index in range(public.seats):
        part = cells + AT_SEATS + place_from(view, index) * seat_width
        part[0] = public.live >> index & 1
        part[1] = index == public.button
        part[2] = scaled(public.stack[index], half_way)
        part[3] = scaled(bet_of(public, index), half_way)
        part[4] = min(public.held[index], MOST_COUNTED)
        if seat_width > AT_UP_CARDS:
            mark_cards(part + AT_UP_CARDS, &public.up[index])
    count_moves(cells + AT_SEATS, seat_width, view, log)
