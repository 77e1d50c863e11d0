# The native bot interface: a function from a view to a legal move. All arithmetic is in integers,
# so that every machine plays alike.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport clamp, rarely
from engine_ext.cards.rng cimport Stream
from engine_ext.game.state cimport CALL, RAISE, Move, Public
from engine_ext.game.view cimport View

cdef enum:
    ONE = 1 << 16               # Shares and chances are fractions of this.


cdef struct Style:              # The settings of a bot that goes by hand strength.
    int64_t play, aggression, value, caution, bluff, bet_size
    int64_t samples
    bint minds_short_stacks     # Only where stacks carry over.


cdef struct Memory:             # What a bot keeps during one hand.
    Stream stream
    uint32_t situation          # Nonzero once `strength` has been worked out, and for what.
    int64_t strength
    const void* tables          # Of the game in play, if any bot needs them. They outlast the hand.


cdef struct Strategy:           # `decide` makes the bets, and `choose` all other decisions.
    Move (*decide)(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
    Move (*choose)(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
    Style style
    bint needs_tables


cdef inline Move plain_move(int kind) noexcept nogil:
    return Move(kind, 0)


cdef inline int64_t legal_total(const Public* public, int64_t total) noexcept nogil:
    """`total`, clamped to what may be raised to."""
    if rarely(public.big_raise_to != 0) and total >= public.big_raise_to:
        return public.big_raise_to
    return clamp(total, public.min_raise_to, public.max_raise_to)


cdef inline Move raise_near(const Public* public, int64_t total) noexcept nogil:
    """The legal raise nearest to `total`, or a call where there is none."""
    return Move(RAISE if public.max_raise_to else CALL, legal_total(public, total))
