from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.policy cimport Option
from engine_ext.bots.native cimport legal_total
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport CALL, FOLD, RAISE, Move, Public
from engine_ext.game.view cimport View


cdef enum:
    ROW_OPTIONS = 6             # As many as ACTIONS.

cdef enum:                      # As in ACTIONS, after FOLD, CALL and RAISE.
    HALF_POT = 3
    FULL_POT, ALL_IN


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
    cdef bint checks_at_end     # A hand that is over offers a check, so that no mask is empty.
    cdef void* copies           # What `detach` has copied.
    cdef object layout, owners
    cdef dict arrays
    cdef bytes probabilities, totals  # As in StatedRows, or None.

    cdef int reserve(self, object layout, int most) except -1
    cdef void add(
        self, const View* view, const Log* log, uint64_t* stream, int game, int64_t hand_number,
        int64_t match_hands,
    ) noexcept
    # Copies what the rows point to, but for the rules, so that the tables may move on.
    cdef int detach(self) except -1
    cdef object build(self, str name)
    # Put the rows to a bot's method. A move may be illegal. If it states a policy, that fills in
    # `probabilities` and no move.
    cdef int ask(self, object method, Move* moves) except -1
    # Fills in a row's distinct options in rising order, as `Stated` has them, and counts them.
    cdef int options_at(self, int row, Option* option) noexcept


# A bot's answer as 64-bit integers: its actions, and its totals or None. Raises WrongType.
cdef tuple read_answer(object answer, int size)


cdef inline int64_t number_at(const char* numbers, int index) noexcept:
    return (<const int64_t*>numbers)[index]


cdef inline Move move_for(const Public* public, int64_t action, int64_t total) noexcept:
    cdef int64_t pot = public.pot + public.to_call
    if action == FOLD or action == CALL:
        return Move(action, 0)
    if action == RAISE:
        return Move(RAISE, total)
    if action == HALF_POT or action == FULL_POT:
        return Move(RAISE, legal_total(public, public.high + (pot >> (action == HALF_POT))))
    if action == ALL_IN:
        return Move(RAISE, max(public.max_raise_to, public.big_raise_to))
    return Move(-1, action)
