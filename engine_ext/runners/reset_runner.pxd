from libc.stdint cimport int64_t

from engine_ext.runners.table_runner cimport TableRunner
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.play.match cimport Order


cdef class ResetRunner(TableRunner):
    cdef int64_t stacks[MAX_SEATS]
    cdef list moves_button      # By game.

    cdef int play_sitting(self, const Order* seated, int64_t turn) except -1
    cdef int play_mix(self, const Order* seated, int64_t turn) except -1
    cdef int button_at(self, int64_t turn) except -1
