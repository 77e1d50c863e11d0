from libc.stdint cimport int64_t

from engine_ext.play.play_stats cimport PlayStats
from engine_ext.play.table cimport Tally


cdef struct Shape:
    int places, games, positions
    bint stacks_carry
    int64_t small_bet           # 0 in an event, where it rises.


cdef bytes packed_row(const Tally* tally, const PlayStats* play_stats, Shape shape)
