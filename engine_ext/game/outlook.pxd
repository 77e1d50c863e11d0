from libc.stdint cimport int64_t

from engine_ext.game.view cimport View


# The seat's pots, in WHOLE_POT, over showdowns against random hidden cards of the live seats.
cdef int64_t sampled_share(const View* view, int64_t samples) noexcept nogil
