from libc.stdint cimport int64_t

from engine_ext.game.view cimport View
from engine_ext.ranking.shared_samples cimport SharedSamples


# The seat's pots, in WHOLE_POT, over showdowns against random hidden cards of the live seats.
# `shared` may be NULL.
cdef int64_t sampled_share(const View* view, int64_t samples, SharedSamples* shared) noexcept nogil
