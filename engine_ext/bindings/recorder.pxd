from libc.stdint cimport int64_t

from engine_ext.play.table cimport Table


cdef class Recorder:
    cdef bytearray hands, events, held_cards, event_cards
    cdef size_t longest         # A hand with more entries in its log is left out.
    cdef readonly int64_t count  # Of the hands kept so far.

    # Keep the hand that the table has just ended. `entrants` are by seat.
    cdef int add(self, const Table* table, int64_t number, const int* entrants) except -1
