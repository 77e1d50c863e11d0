"""Writing and reading the move log. A damaged log gives illegal moves, and is never overrun."""
from libc.stdlib cimport realloc

from engine_ext.game.state cimport PROTECT, RAISE


cdef bint grow(MoveLog* log) noexcept nogil:
    cdef uint8_t* larger = <uint8_t*>realloc(log.byte, 2 * log.capacity + 256)
    if larger == NULL:
        log.out_of_memory = True
        return False
    log.byte, log.capacity = larger, 2 * log.capacity + 256
    return True


cdef void write_code(MoveLog* log, int code) noexcept nogil:
    if log.count < log.capacity or grow(log):
        log.byte[log.count] = code
        log.count += 1


cdef void write_number(MoveLog* log, uint64_t number) noexcept nogil:
    while number >= 128:
        write_code(log, number & 127 | 128)
        number >>= 7
    write_code(log, number)


cdef void write_text(MoveLog* log, const uint8_t* text, size_t size) noexcept nogil:
    cdef size_t index
    write_number(log, size)
    for index in range(size):
        write_code(log, text[index])


cdef void write_move(MoveLog* log, const Public* public, Move move) noexcept nogil:
    if not move.amount:
        write_code(log, move.kind)
    elif move.kind == RAISE and move.amount == public.max_raise_to:
        write_code(log, LARGEST_RAISE)
    elif move.kind == RAISE and 0 <= move.amount - public.min_raise_to < 256 - SMALLEST_RAISE:
        write_code(log, SMALLEST_RAISE + move.amount - public.min_raise_to)
    else:
        write_code(log, WITH_AMOUNT + move.kind)
        write_number(log, move.amount)


cdef int read_code(MoveReader* reader) noexcept nogil:
    if reader.byte == reader.end:
        return -1
    reader.byte += 1
    return reader.byte[-1]


cdef int64_t read_number(MoveReader* reader) noexcept nogil:
    cdef int64_t number = 0
    cdef int shift, byte
    for shift in range(0, 63, 7):
        byte = read_code(reader)
        if byte < 0:
            break
        number |= <int64_t>(byte & 127) << shift
        if byte < 128:
            return number
    return -1


cdef int64_t skip_text(MoveReader* reader) noexcept nogil:
    cdef int64_t size = read_number(reader)
    if size < 0 or size > reader.end - reader.byte:
        return -1
    reader.byte += size
    return size


cdef Move read_move(MoveReader* reader, const Public* public) noexcept nogil:
    cdef int code = read_code(reader)
    cdef int64_t amount
    if code >= SMALLEST_RAISE:
        return Move(RAISE, public.min_raise_to + code - SMALLEST_RAISE)
    if code == LARGEST_RAISE:
        return Move(RAISE, public.max_raise_to)
    if code <= <int>PROTECT:
        return Move(code, 0)
    if WITH_AMOUNT <= code < WITH_AMOUNT + PROTECT and (amount := read_number(reader)) > 0:
        return Move(code - WITH_AMOUNT, amount)
    return Move(-1, 0)
