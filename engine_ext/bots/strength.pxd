# Bots that bet by hand strength and pot odds. They differ in how they judge strength.
from libc.stdint cimport int64_t

from engine_ext.bots.native cimport ONE, Memory, Strategy
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View


cdef Move by_tables(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
cdef Move by_sampling(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil


cdef inline int64_t part_of(int64_t chips, int64_t fraction) noexcept nogil:
    # In two steps, so that a large pot cannot overflow.
    return chips // ONE * fraction + (chips % ONE * fraction + ONE // 2) // ONE
