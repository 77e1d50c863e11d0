"""Draws, passes, swaps and rows."""
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.bots.setting cimport good_setting
from engine_ext.cards.bits cimport bit, count_bits
from engine_ext.cards.card cimport cards_of_ranks
from engine_ext.cards.rng cimport Stream, below
from engine_ext.game.betting cimport as_meant
from engine_ext.game.state cimport (
    ARRANGING, CHOOSE, DRAWING, FATAL_ROLE, FOLD, NO_ROLE, SWAPPING, WILD_ROLE, Public, is_betting
)
from engine_ext.ranking.draws cimport usual_draw, worst_cards
from engine_ext.ranking.rows cimport ALL_PLACES, ROW_CARDS, Rows, set_rows


cdef Move default_move(const View* view) noexcept nogil:
    cdef const Public* public = view.public
    cdef int draws = view.rules.phase[public.phase].draws_to_come
    if is_betting(public):
        return as_meant(public, Move(FOLD, 0))
    if public.decision == SWAPPING:
        return Move(CHOOSE, NO_ROLE)
    if public.decision == ARRANGING:
        return Move(CHOOSE, good_setting(view.hole))
    if public.decision == DRAWING:
        return Move(CHOOSE, usual_draw(&view.rules.ranking, view.hole, public.wild, draws))
    return Move(
        CHOOSE,
        worst_cards(&view.rules.ranking, view.hole, &public.board, public.wild, public.to_choose),
    )


cdef Move choose_by_default(const Strategy* _, const View* view, Memory* _memory) noexcept nogil:
    return default_move(view)


cdef int role_to_move(const View* view) noexcept nogil:
    """Take away wild cards that the others show, or in a large pot those that they may hide."""
    cdef const Public* public = view.public
    cdef uint64_t wild = cards_of_ranks(public.wild_ranks)
    cdef int seat, theirs = 0
    for seat in range(public.seats):
        if public.live & bit(seat) and seat != view.seat:
            theirs = max(theirs, count_bits(public.up[seat].mask & wild))
    if theirs > count_bits(view.hole.mask & wild) and public.pot >= 2 * view.rules.swap_fee:
        return WILD_ROLE
    if public.pot < 8 * view.rules.swap_fee or view.hole.mask & public.wild:
        return NO_ROLE
    return FATAL_ROLE if public.fatal_ranks else WILD_ROLE


cdef Move choose_well(const Strategy* _, const View* view, Memory* _memory) noexcept nogil:
    if view.public.decision == SWAPPING:
        return Move(CHOOSE, role_to_move(view))
    return default_move(view)


cdef uint32_t pick_places(Stream* stream, uint32_t places, int count) noexcept nogil:
    cdef uint32_t picked = 0, place
    cdef int left = count_bits(places), taken
    while count:
        place = places & -places
        places ^= place
        taken = <int>below(stream, left) < count
        picked |= place * taken
        count -= taken
        left -= 1
    return picked


cdef uint32_t any_setting(const View* view, Stream* stream) noexcept nogil:
    """Uniform over the legal settings, but for those with equal rows."""
    cdef uint32_t front, middle
    cdef Rows rows
    while True:
        front = pick_places(stream, ALL_PLACES, 3)
        middle = pick_places(stream, ALL_PLACES ^ front, 5)
        if set_rows(view.hole, front | middle << ROW_CARDS, &rows):
            return front | middle << ROW_CARDS
        if rows.value[0] <= rows.value[2] <= rows.value[1]:
            return front | (ALL_PLACES ^ front ^ middle) << ROW_CARDS


cdef Move choose_at_random(const Strategy* _, const View* view, Memory* memory) noexcept nogil:
    cdef int decision = view.public.decision
    cdef uint32_t everything = bit(view.hole.count) - 1
    if decision == SWAPPING:
        return Move(CHOOSE, below(&memory.stream, FATAL_ROLE + 1))
    if decision == ARRANGING:
        return Move(CHOOSE, any_setting(view, &memory.stream))
    if decision == DRAWING:
        return Move(CHOOSE, below(&memory.stream, everything + 1))
    return Move(CHOOSE, pick_places(&memory.stream, everything, view.public.to_choose))
