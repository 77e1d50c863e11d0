# How a move is drawn from a stated policy.
from libc.stdint cimport uint64_t

from engine_ext.bots.native cimport Policy
from engine_ext.cards.rng cimport subkey
from engine_ext.game.state cimport Move, Public
from engine_ext.game.view cimport View


cdef struct Option:
    Move move
    double probability


cdef class Stated:
    cdef Option* option         # In rising order of kind and amount.
    cdef list actions           # For each option.


cdef inline uint64_t decision_key(const View* view) noexcept nogil:
    """A key of the seat's own for this decision, whatever else the bot has drawn.

    Within a round, a seat is asked the same thing again only once the pot has grown.
    """
    cdef const Public* public = view.public
    cdef uint64_t point = <uint64_t>public.round << 16 | public.phase << 8 | public.decision
    return subkey(subkey(~view.luck, point), public.pot)


# The index of the option that is drawn, or -1 if any is illegal. No bot may know `secret`, or its
# policy could depend on the draw. `chances` is NULL, or is filled in for the move log.
cdef int draw_option(
    const Option* option, int count, const View* view, uint64_t secret, Policy* chances
) noexcept nogil
