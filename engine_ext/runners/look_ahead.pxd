from libc.stdint cimport int64_t

from engine_ext.play.play_stats cimport PlayStats
from engine_ext.play.table cimport Sitting, Table
from engine_ext.runners.python_seat cimport Host, PythonSeat


cdef struct OpenTable:
    int64_t hand                # Its number in the seating, or -1 if the table is idle.
    Table table


cdef class LookAhead:
    cdef Host host
    cdef list py_seats          # The runner's own list.
    cdef int64_t first, end     # The hands that `answers` is for.
    cdef list answers           # By hand: each answer to come, with where it left the generator.
    # The rest are for the hands that are being played side by side.
    cdef OpenTable* tables
    cdef int table_count
    cdef int64_t next_hand
    cdef Sitting sitting        # From `next_hand` on.
    cdef PlayStats unused

    # Call it as each sitting begins. If it returns True, `decide` is to make the seats' decisions.
    cdef bint start(self) except -1
    cdef int decide(self, PythonSeat py_seat) except -1
