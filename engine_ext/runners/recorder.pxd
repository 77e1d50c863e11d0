from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.play.table cimport Table


cdef struct Label:              # What the table itself does not know of its hand.
    int game, level, table
    int entrant[MAX_SEATS]
    int player[MAX_SEATS]
    int chair[MAX_SEATS]


cdef class Recorder:
    cdef bytearray hands, seats, scores, events, held_cards, event_cards, notes, note_texts
    cdef size_t longest         # A hand with more entries in its log is left out.
    cdef int64_t hand_numbers, per_event
    cdef Py_ssize_t piece_bytes
    cdef object spill
    cdef readonly int64_t count  # Of the hands kept so far.

    # Keep the hand that the table has just ended.
    cdef int add(self, const Table* table, int64_t number, const Label* label) except -1
