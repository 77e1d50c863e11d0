from libc.stdint cimport uint32_t

from engine_ext.cards.card cimport Cards


# A strong, legal setting of thirteen cards.
cdef uint32_t good_setting(const Cards* cards) noexcept nogil
