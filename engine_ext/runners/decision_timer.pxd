# Times bots' decisions. Reading the clock twice would cost a trivial bot a fifth of its speed, so
# of a quick bot's decisions only a sample is timed, and each stands for those since the last. A
# long decision that the sample misses is still timed, because the watchdog sees it.
from libc.stdint cimport int64_t, uint64_t
from libc.stdio cimport FILE, fclose, fopen, fscanf
from posix.time cimport CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, clock_gettime, timespec
from posix.types cimport clockid_t

cdef enum:                      # All times are in nanoseconds.
    MAX_TIMED = 512             # Entrants.
    ALWAYS_TIMED = 1024         # A bot's first decisions in a process.
    QUICK = 5000                # Below this mean a bot is sampled,
    SLOW = 5000000              # and above this one its waiting is told from its work.
    LONG = 1000000              # A call that lasts this long after the watchdog has seen it.


cdef struct Timing:             # Of one bot.
    int64_t decisions, spent, slowest, waited  # Since the timer was last reset.
    int64_t earlier_decisions, earlier_spent
    int64_t to_skip, skipped    # Decisions that are not timed, before the next that is.
    int64_t began, began_waiting  # Of the decision in progress. Each is 0 if it is not measured.


cdef struct Timer:
    int64_t read_at             # When a decision last read the clock.
    # The last call that the watchdog found running, when that was, and when it had looked before.
    int64_t seen, seen_at, looked_at
    Timing timing[MAX_TIMED]


cdef inline int64_t read_clock(clockid_t clock) noexcept nogil:
    cdef timespec now
    clock_gettime(clock, &now)
    return <int64_t>now.tv_sec * 1000000000 + now.tv_nsec


cdef inline int64_t time_now() noexcept nogil:
    return read_clock(CLOCK_MONOTONIC)


cdef inline int64_t time_waited() noexcept nogil:
    """A clock that stands still while this process computes, or is in line for a processor."""
    cdef long long running = 0, in_line = 0
    cdef FILE* file = fopen("/proc/thread-self/schedstat", "r")
    if file != NULL:
        if fscanf(file, "%lld %lld", &running, &in_line) != 2:
            in_line = 0
        fclose(file)
    return time_now() - read_clock(CLOCK_PROCESS_CPUTIME_ID) - in_line


cdef inline int64_t mean_time(const Timing* timing) noexcept nogil:
    cdef int64_t decisions = timing.decisions + timing.earlier_decisions
    return (timing.spent + timing.earlier_spent) // max(decisions, 1)


cdef inline void start_decision(Timing* timing) noexcept nogil:
    if timing.to_skip:
        timing.to_skip -= 1
        return
    timing.began_waiting = time_waited() if mean_time(timing) >= SLOW else 0
    timing.began = time_now()


cdef inline void end_decision(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    timing.decisions += 1
    if timing.began or timer.seen == call:
        add_decision(timer, timing, call)


cdef inline void add_decision(Timer* timer, Timing* timing, int64_t call) noexcept nogil:
    cdef int64_t now = time_now(), taken = now - timing.began
    cdef uint64_t decisions = timing.decisions + timing.earlier_decisions
    # Every long call is counted once, so none may stand for others.
    cdef bint is_long = timer.seen == call and now - timer.seen_at >= LONG
    if timing.began:
        timing.spent += taken if is_long else taken * (timing.skipped + 1)
        if timing.began_waiting:
            timing.waited += min(max(time_waited() - timing.began_waiting, 0), taken)
        timing.began = timing.skipped = 0
        if decisions >= ALWAYS_TIMED and mean_time(timing) < QUICK:
            # The gaps are uneven, so that they cannot keep step with the rounds of a hand.
            timing.to_skip = timing.skipped = 64 + (decisions * 0x9E3779B97F4A7C15ULL >> 57)
    elif is_long:
        taken = now - max(timer.read_at, timer.looked_at)  # It began no earlier than these.
        timing.spent += taken
    else:
        return
    timing.slowest, timer.read_at = max(timing.slowest, taken), now
