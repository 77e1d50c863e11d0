# Times bots' decisions, in nanoseconds. Two readings of the clock take a large part of a trivial
# bot's time, so of a quick bot's decisions only a sample is timed, and each stands for those since
# the last. A long decision that the sample misses is still timed, because the watchdog sees it.
from libc.stdint cimport int64_t

cdef enum:
    MAX_TIMED = 512             # Entrants.


cdef struct Timing:             # Of one bot.
    int64_t to_skip, skipped    # Decisions that are not timed, before the next that is.
    int64_t counted             # Decisions since the last reset, with those still to be skipped.
    int64_t spent, slowest, waited  # Since the last reset.
    int64_t earlier_decisions, earlier_spent
    int64_t began, began_waiting  # Of the decision in progress. Each is 0 if it is not measured.


cdef struct Timer:
    int64_t noted               # The last call that was timed, or that the watchdog saw.
    int64_t read_at             # When a decision last read the clock.
    # The last call that the watchdog saw, when that was, and when it had looked before.
    int64_t seen, seen_at, looked_at
    Timing timing[MAX_TIMED + 1]  # The last is for calls that are not to be timed.


cdef int64_t time_now() noexcept nogil
cdef void start_timing(Timer* timer, Timing* timing, int64_t call) noexcept nogil
cdef void end_timing(Timer* timer, Timing* timing, int64_t call) noexcept nogil


cdef inline int64_t decisions_made(const Timing* timing) noexcept nogil:
    return timing.counted - max(timing.to_skip, 0) - (timing.began != 0)


cdef inline void start_decision(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    timing.to_skip -= 1
    if timing.to_skip < 0:
        start_timing(timer, timing, call)


cdef inline void end_decision(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    if timer.noted == call:
        end_timing(timer, timing, call)
