from libc.stdint cimport uint64_t

from engine_ext.cards.rng cimport Stream


cdef class Rng:
    cdef Stream stream
    cdef uint64_t key           # What the stream was last started from.
    cdef object standard


cdef inline void follow_key(Rng rng, uint64_t key) noexcept:
    """Start the stream afresh, unless it is already this key's."""
    if rng.key != key:
        rng.key = rng.stream.state = key
