from libc.stdint cimport int64_t

from engine_ext.runners.decision_timer cimport Timer


cdef struct Call:               # The latest call into a bot's Python code.
    int64_t number
    int64_t is_running
    int64_t entrant, hand, seat
    int64_t step                # Negative while a bot is imported or made.
    int64_t entry               # How many the hand's log had by then, or -1 between hands.
    int64_t late                # The number of the last call that ran out of time.
    int64_t row                 # For the caller's own use.
    double allowance            # In seconds, if a bank leaves less than the clock does; else 0.
    int64_t hands               # That have been played, since the caller last set this.
    Timer timer


cdef class CallSlot:
    # A typed memoryview would add 20,000 lines of C to each module that uses this one.
    cdef object memory
    cdef Call* call
    cdef public bint is_guarding


cdef inline void begin_call(
    Call* call, int entrant, int64_t hand, int seat, int64_t step
) noexcept nogil:
    call.number += 1
    call.entrant, call.hand, call.seat, call.step = entrant, hand, seat, step
    call.is_running, call.allowance = True, 0


cdef inline bint end_call(Call* call) noexcept nogil:
    """Mark the call as over, and return whether it ran out of time."""
    call.is_running = False
    return call.late == call.number
