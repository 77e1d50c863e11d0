"""Reads the clocks for those decisions that are timed."""
from libc.stdint cimport INT64_MAX, uint64_t
from libc.stdio cimport FILE, fclose, fopen, fscanf
from posix.time cimport CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, clock_gettime, timespec
from posix.types cimport clockid_t

cdef enum:
    ALWAYS_TIMED = 1024         # A bot's first decisions in a process.
    QUICK = 10000               # Below this mean a bot is sampled,
    SLOW = 5000000              # and above this one its waiting is told from its work.
    LONG = 1000000              # A call that lasts this long after the watchdog has seen it.


cdef int64_t read_clock(clockid_t clock) noexcept nogil:
    cdef timespec now
    clock_gettime(clock, &now)
    return <int64_t>now.tv_sec * 1000000000 + now.tv_nsec


cdef int64_t time_now() noexcept nogil:
    return read_clock(CLOCK_MONOTONIC)


cdef int64_t time_waited() noexcept nogil:
    """A clock that stands still while this process computes, or is in line for a processor."""
    cdef long long running = 0, in_line = 0
    cdef FILE* file = fopen("/proc/thread-self/schedstat", "r")
    if file != NULL:
        if fscanf(file, "%lld %lld", &running, &in_line) != 2:
            in_line = 0
        fclose(file)
    return time_now() - read_clock(CLOCK_PROCESS_CPUTIME_ID) - in_line


cdef int64_t all_decisions(const Timing* timing) noexcept nogil:
    return decisions_made(timing) + timing.earlier_decisions


cdef bint takes_over(const Timing* timing, int64_t mean) noexcept nogil:
    return timing.spent + timing.earlier_spent > mean * <double>all_decisions(timing)


cdef void start_timing(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    if timing == &timer.timing[<int>MAX_TIMED]:
        timing.to_skip = INT64_MAX
        return
    timing.began_waiting = time_waited() if takes_over(timing, SLOW) else 0
    timing.to_skip, timing.counted, timer.noted = 0, timing.counted + 1, call
    timing.began = time_now()


cdef void end_timing(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    cdef int64_t now = time_now(), taken = now - timing.began
    # Every long call is counted once, so none may stand for others.
    cdef bint is_long = timer.seen == call and now - timer.seen_at >= LONG
    if timing.began:
        timing.spent += taken if is_long else taken * (timing.skipped + 1)
        if timing.began_waiting:
            timing.waited += min(max(time_waited() - timing.began_waiting, 0), taken)
        timing.began = 0
        plan_gap(timing)
    elif is_long:
        taken = now - max(timer.read_at, timer.looked_at)  # It began no earlier than these.
        timing.spent += taken
    else:
        return
    timing.slowest, timer.read_at = max(timing.slowest, taken), now


cdef void plan_gap(Timing* timing) noexcept nogil:
    """The gaps are uneven, so that they cannot keep step with the rounds of a hand."""
    cdef uint64_t decisions = all_decisions(timing)
    timing.skipped = 0
    if decisions >= ALWAYS_TIMED and not takes_over(timing, QUICK):
        timing.to_skip = timing.skipped = 128 + (decisions * 0x9E3779B97F4A7C15ULL >> 56)
        timing.counted += timing.skipped
