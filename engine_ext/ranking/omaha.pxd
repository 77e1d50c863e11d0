# The best hand of exactly two hole cards and three of the board; 0 with fewer than that.
from libc.stdint cimport uint32_t

from engine_ext.cards.card cimport Cards


cdef uint32_t omaha_high(const Cards* hole, const Cards* board) noexcept nogil
cdef uint32_t omaha_low(const Cards* hole, const Cards* board) noexcept nogil
