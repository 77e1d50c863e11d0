# The randomness by which a move is drawn from a stated policy.
from libc.stdint cimport uint64_t

from engine_ext.cards.rng cimport subkey
from engine_ext.game.state cimport Public
from engine_ext.game.view cimport View


cdef inline uint64_t decision_key(const View* view) noexcept nogil:
    """A key of the seat's own for this decision, whatever else the bot has drawn.

    Within a round, a seat is asked the same thing again only once the pot has grown.
    """
    cdef const Public* public = view.public
    cdef uint64_t point = <uint64_t>public.round << 16 | public.phase << 8 | public.decision
    return subkey(subkey(~view.luck, point), public.pot)


cdef inline double decision_number(const View* view) noexcept nogil:
    """From 0 up to 1."""
    return (decision_key(view) >> 11) / 9007199254740992.0
