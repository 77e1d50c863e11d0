# Sets of seats, ranks and cards are bit masks.
from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef extern from * nogil:
    # Undefined for an empty mask.
    int lowest_bit "__builtin_ctzll"(uint64_t mask) noexcept
    int leading_zeros "__builtin_clzll"(uint64_t mask) noexcept

cdef extern from * nogil:
    """
    #define rarely(condition) __builtin_expect(!!(condition), 0)
    """
    # Keeps what native play seldom does out of its way.
    bint rarely(bint condition) noexcept

cdef extern from * nogil:
    """
    /* Without the empty statement, gcc drops a function that only prefetches, as having no use. */
    #define prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    """
    void prefetch(const void* address) noexcept


cdef inline int highest_bit(uint64_t mask) noexcept nogil:
    return 63 - leading_zeros(mask)


cdef inline uint32_t bit(int index) noexcept nogil:
    return (<uint32_t>1) << index


cdef inline bint several(uint64_t mask) noexcept nogil:
    return (mask & (mask - 1)) != 0


cdef inline int count_bits(uint64_t mask) noexcept nogil:
    # Baseline x86-64 has no instruction for this, and the compiler's fallback is a call.
    mask -= (mask >> 1) & 0x5555555555555555ULL
    mask = (mask & 0x3333333333333333ULL) + ((mask >> 2) & 0x3333333333333333ULL)
    return (((mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56


cdef inline int64_t clamp(int64_t value, int64_t least, int64_t most) noexcept nogil:
    return min(max(value, least), most)
