# Counted randomness: SplitMix64 streams, each named by a key and a number.
# Saved runs depend on every constant here.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport rarely


cdef struct Stream:
    uint64_t state


cdef inline uint64_t scramble(uint64_t word) noexcept nogil:
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL
    return word ^ (word >> 31)


cdef inline uint64_t subkey(uint64_t key, uint64_t number) noexcept nogil:
    return scramble(key + number * 0xD1342543DE82EF95ULL)


cdef inline uint64_t next_word(Stream* stream) noexcept nogil:
    stream.state += 0x9E3779B97F4A7C15ULL
    return scramble(stream.state)


cdef inline uint32_t below(Stream* stream, uint32_t bound) noexcept nogil:
    """Exactly uniform over 0 to bound - 1, by Lemire's multiply and reject."""
    cdef uint64_t product
    while True:
        product = (next_word(stream) >> 32) * bound
        if not rarely(<uint32_t>product < bound) or <uint32_t>product >= (0u - bound) % bound:
            return product >> 32
