# Every legal move of the seat to act, in a fixed order. Rows of Chinese poker are not listed.
from libc.stdint cimport int64_t

from engine_ext.cards.bits cimport count_bits
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.state cimport (
    CALL, CHOOSE, DRAWING, FATAL_ROLE, FOLD, RAISE, SWAPPING, Move, Public, is_betting
)


cdef inline int64_t count_moves(const Public* public) noexcept nogil:
    """A fold is left out where it would be a check."""
    cdef int64_t count = 1
    cdef int held = public.held[public.actor], taken
    if is_betting(public):
        if public.max_raise_to:
            count += public.max_raise_to - public.min_raise_to + 1
        return count + faces_bet(public) + (public.big_raise_to > public.max_raise_to)
    if public.decision == SWAPPING:
        return FATAL_ROLE + 1
    if public.decision == DRAWING:
        return count << held
    for taken in range(public.to_choose):
        count = count * (held - taken) // (taken + 1)
    return count


cdef inline Move first_move(const Public* public) noexcept nogil:
    if is_betting(public):
        return Move(FOLD if faces_bet(public) else CALL, 0)
    return Move(CHOOSE, (1 << public.to_choose) - 1)


cdef inline Move move_after(const Public* public, Move move) noexcept nogil:
    """`move` must not be the last."""
    if move.kind == FOLD:
        return Move(CALL, 0)
    if move.kind == CALL:
        return Move(RAISE, public.min_raise_to)
    if move.kind == RAISE and move.amount == public.max_raise_to:
        return Move(RAISE, public.big_raise_to)
    move.amount += 1
    while move.kind == CHOOSE and public.to_choose and count_bits(move.amount) != public.to_choose:
        move.amount += 1
    return move
