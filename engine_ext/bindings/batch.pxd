from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.policy cimport Option
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View


cdef enum:
    ROW_OPTIONS = 6             # As many as ACTIONS.


cdef struct Row:
    View view
    const Log* log
    uint64_t stream             # The seat's randomness, as it stood before this decision.
    int game
    int64_t hand_number, match_hands


cdef class Batch:
    # It points into tables, and fills each array when it is first read.
    cdef Row* rows
    cdef int size, seats, randoms
    cdef object layout, owners
    cdef dict arrays
    cdef bytes probabilities, totals  # As in StatedRows, or None.

    cdef int reserve(self, object layout, int most) except -1
    cdef void add(
        self, const View* view, const Log* log, uint64_t* stream, int game, int64_t hand_number,
        int64_t match_hands,
    ) noexcept
    cdef object build(self, str name)
    # Put the rows to a bot's method. A move may be illegal. If it states a policy, that fills in
    # `probabilities` and no move.
    cdef int ask(self, object method, Move* moves) except -1
    # Fills in a row's distinct options in rising order, as `Stated` has them, and counts them.
    cdef int options_at(self, int row, Option* option) noexcept
