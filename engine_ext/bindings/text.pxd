# Bytes that grow as they are written. They start as zeros, and end with `PyMem_Free(text.byte)`.
from cpython.mem cimport PyMem_Realloc
from libc.math cimport frexp, ldexp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, strlen

cdef enum:
    NUMBER_SIZE = 20            # The sign and the digits of any 64-bit number.


cdef struct Text:
    char* byte
    size_t size, room


cdef inline int grow(Text* text, size_t more) except -1:
    cdef size_t room = 2 * (text.size + more) + 256
    cdef char* grown = <char*>PyMem_Realloc(text.byte, room)
    if grown == NULL:
        raise MemoryError
    text.byte, text.room = grown, room
    return 0


cdef inline int put_part(Text* text, const char* start, size_t size) except -1:
    if text.size + size >= text.room:
        grow(text, size)
    if size:
        memcpy(text.byte + text.size, start, size)
    text.size += size
    return 0


cdef inline int put(Text* text, const char* words) except -1:
    return put_part(text, words, strlen(words))


cdef inline int put_bytes(Text* text, bytes words) except -1:
    return put_part(text, words, len(words))


cdef inline char* write_decimal(char* start, int64_t number) noexcept:
    """Where there is room for NUMBER_SIZE bytes. Returns where it ends."""
    cdef uint64_t size = -<uint64_t>number if number < 0 else <uint64_t>number, rest = size
    cdef char* last = start + (number < 0)
    while (rest := rest // 10):
        last += 1
    cdef char* end = last + 1
    start[0] = c'-'             # A digit takes its place if there is no sign.
    last[0] = c'0' + size % 10
    while (size := size // 10):
        last -= 1
        last[0] = c'0' + size % 10
    return end


cdef inline int put_number(Text* text, int64_t number) except -1:
    if text.size + NUMBER_SIZE >= text.room:
        grow(text, NUMBER_SIZE)
    text.size = write_decimal(text.byte + text.size, number) - text.byte
    return 0


cdef inline int put_float(Text* text, double number) except -1:
    """With the fewest digits that give it back, as `repr` does in 0.4 µs."""
    cdef int exponent
    cdef double mantissa = frexp(number, &exponent)
    # A smaller number would overflow, and a power of two is nearer to one neighbour than the other.
    if not 1 / 64.0 < number < 1 or mantissa == 0.5:
        return put_bytes(text, repr(number).encode())
    # The unit is half of the way to a neighbour. Any text within `margin` of the number will do.
    cdef int bits = 54 - exponent
    cdef uint64_t rest = <uint64_t>ldexp(mantissa, 54), one = <uint64_t>1 << bits, margin = 1
    cdef char digit
    put(text, "0.")
    while True:
        rest, margin = 10 * rest, 10 * margin
        digit, rest = c'0' + (rest >> bits), rest & (one - 1)
        if rest < margin or one - rest < margin:
            digit += 2 * rest + (digit & 1) > one  # The nearer, or else the even one.
            return put_part(text, &digit, 1)
        put_part(text, &digit, 1)


cdef inline bytes taken(Text* text):
    """All of it, which leaves it empty."""
    cdef size_t size = text.size
    text.size = 0
    return text.byte[:size] if size else b""
