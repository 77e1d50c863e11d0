"""Which bot is running, in memory that a watchdog thread and another process can read.

Noting a call costs a few stores, and reads no clock. The slot also counts hands, and holds the
times of the bots' decisions.
"""
cimport cython
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from posix.time cimport nanosleep, timespec

from engine_ext.runners.decision_timer cimport MAX_TIMED, Timing, decisions_made, time_now

cdef extern from "<signal.h>" nogil:
    ctypedef size_t pthread_t
    int pthread_kill(pthread_t thread, int number)

CALL_SLOT_BYTES = sizeof(Call)


@cython.final
@cython.auto_pickle(False)
cdef class CallSlot:
    """Describes the latest call into a bot, in memory that another process can read."""

    def __cinit__(self, memory=None):
        self.memory = memoryview(bytearray(sizeof(Call)) if memory is None else memory).cast("B")
        if self.memory.readonly or <size_t>len(self.memory) < sizeof(Call):
            raise ValueError("the memory is too small for a call slot, or cannot be written")
        self.call = <Call*>PyMemoryView_GET_BUFFER(self.memory).buf

    @property
    def calls(self):
        return self.call.number

    @property
    def is_running(self):
        return self.call.is_running != 0

    @property
    def is_late(self):
        return self.call.is_running != 0 and self.call.late == self.call.number

    @property
    def entrant(self):
        return self.call.entrant

    @property
    def place(self):
        return self.call.hand, self.call.seat, self.call.step

    @property
    def entry(self):
        return self.call.entry if self.call.hand >= 0 and self.call.step >= 0 else -1

    @property
    def row(self):
        return self.call.row

    @row.setter
    def row(self, row):
        self.call.row = row

    @property
    def hands(self):
        return self.call.hands

    @hands.setter
    def hands(self, hands):
        self.call.hands = hands

    @property
    def running_for(self):
        """The seconds since the watchdog first saw the call in progress, else 0."""
        if not self.call.is_running or self.call.timer.seen != self.call.number:
            return 0.0
        return (time_now() - self.call.timer.seen_at) / 1e9

    def times(self):
        """Each entrant that has decided: its decisions, and its seconds, slowest and waited."""
        cdef Timing* timing
        found = []
        for entrant in range(MAX_TIMED):
            timing = &self.call.timer.timing[entrant]
            if decisions_made(timing):
                seconds = timing.spent / 1e9, timing.slowest / 1e9, timing.waited / 1e9
                found.append((entrant, decisions_made(timing), *seconds))
        return found

    def reset_times(self, bint were_typical):
        """Times that `were_typical` go on deciding how often each bot is timed."""
        cdef Timing* timing
        for entrant in range(MAX_TIMED):
            timing = &self.call.timer.timing[entrant]
            if were_typical:
                timing.earlier_decisions += decisions_made(timing)
                timing.earlier_spent += timing.spent
            timing.counted -= decisions_made(timing)
            timing.spent = timing.slowest = timing.waited = 0

    def add_batch(self, int entrant, int64_t rows, double seconds):
        """Count a call that made `rows` decisions at once."""
        cdef Timing* timing
        cdef int64_t taken = <int64_t>(seconds * 1e9)
        if rows and 0 <= entrant < MAX_TIMED:
            timing = &self.call.timer.timing[entrant]
            timing.counted += rows
            timing.spent += taken
            timing.slowest = max(timing.slowest, taken // rows)

    def begin(self, entrant, hand, seat, step):
        begin_call(self.call, entrant, hand, seat, step)
        self.call.entry = -1

    def begin_loading(self, entrant):
        begin_call(self.call, entrant, -1, -1, -1)

    def begin_batch(self, entrant):
        begin_call(self.call, entrant, -1, -1, 0)

    def end(self):
        return end_call(self.call)

    def pardon(self):
        self.call.late = 0

    def guard(self, size_t thread, int signal, double seconds, double load_seconds, double bank):
        """While `is_guarding`, mark each call that lasts too long, and signal the thread.

        It holds no GIL, so it keeps time during a bot's C calls. It counts its own ticks, so a
        machine that was suspended makes no bot late.
        """
        cdef double tick = min(max(min(seconds, bank) / 20, 0.002), 0.02), taken = 0, limit
        cdef timespec pause
        cdef int64_t seen = 0, now = time_now(), before
        pause.tv_sec, pause.tv_nsec = 0, <long>(tick * 1e9)
        with nogil:
            while self.is_guarding:
                nanosleep(&pause, NULL)
                taken += tick
                before, now = now, time_now()
                limit = load_seconds if self.call.step < 0 else seconds
                if self.call.number != seen or not self.call.is_running:
                    seen, taken = self.call.number, 0
                    self.call.timer.looked_at, self.call.timer.seen_at = before, now
                    self.call.timer.seen = self.call.timer.noted = seen
                elif taken >= limit or 0 < self.call.allowance <= taken:
                    self.call.late = seen
                    pthread_kill(<pthread_t>thread, signal)
