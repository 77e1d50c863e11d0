# A hold'em hand's *weakness* is the share of the pot that a random hand takes from it. It is kept
# as a byte: 255 times its square root, which tells the best hands apart.
from engine_ext.cards.card cimport Cards


cdef int river_weakness(const Cards* hole, const Cards* board) noexcept nogil
