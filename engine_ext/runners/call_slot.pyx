"""Which bot is running, in memory that a watchdog thread and another process can read.

Noting a call costs a few stores, and reads no clock.
"""
cimport cython
from posix.time cimport nanosleep, timespec

cdef extern from "<signal.h>" nogil:
    ctypedef size_t pthread_t
    int pthread_kill(pthread_t thread, int number)

CALL_SLOT_BYTES = sizeof(Call)


@cython.final
@cython.auto_pickle(False)
cdef class CallSlot:
    """Describes the latest call into a bot, in memory that another process can read."""

    def __cinit__(self, memory=None):
        self.memory = bytearray(sizeof(Call)) if memory is None else memory
        if <size_t>len(self.memory) < sizeof(Call):
            raise ValueError("the memory is too small for a call slot")
        self.call = <Call*>&self.memory[0]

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
    def row(self):
        return self.call.row

    @row.setter
    def row(self, row):
        self.call.row = row

    def begin(self, entrant, hand, seat, step):
        begin_call(self.call, entrant, hand, seat, step)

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
        cdef int64_t seen = 0
        pause.tv_sec, pause.tv_nsec = 0, <long>(tick * 1e9)
        with nogil:
            while self.is_guarding:
                nanosleep(&pause, NULL)
                taken += tick
                limit = load_seconds if self.call.step < 0 else seconds
                if self.call.number != seen or not self.call.is_running:
                    seen, taken = self.call.number, 0
                elif taken >= limit or 0 < self.call.allowance <= taken:
                    self.call.late = seen
                    pthread_kill(<pthread_t>thread, signal)
