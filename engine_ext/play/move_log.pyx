"""Writing and reading the move log. A damaged log gives illegal moves, and is never overrun."""
from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport realloc

from engine_ext.bots.native cimport MAX_OPTIONS, add_option
from engine_ext.cards.bits cimport rarely
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.state cimport PROTECT, RAISE, is_betting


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
    """Arithmetic, because a branch on the kind of move cannot be predicted."""
    cdef uint64_t extra = move.amount - public.min_raise_to
    cdef int is_bare = move.amount == 0, is_raise = (move.kind == RAISE) & (1 - is_bare)
    cdef int is_largest = is_raise & (move.amount == public.max_raise_to)
    cdef int is_near = is_raise & (1 - is_largest) & (extra < 256 - SMALLEST_RAISE)
    if not rarely(is_bare + is_largest + is_near == 0):
        write_code(
            log,
            move.kind * is_bare + LARGEST_RAISE * is_largest + (SMALLEST_RAISE + extra) * is_near,
        )
    else:
        write_code(log, WITH_AMOUNT + move.kind)
        write_number(log, move.amount)


cdef void write_chances(MoveLog* log, const Public* public, const Policy* policy) noexcept nogil:
    cdef Policy meant
    cdef int index
    meant.count = 0
    for index in range(policy.count):
        add_option(&meant, as_meant(public, policy.move[index]), policy.weight[index])
    if meant.count < 2:
        return
    write_code(log, CHANCES)
    write_number(log, meant.count)
    for index in range(meant.count):
        write_move(log, public, meant.move[index])
        write_number(log, meant.weight[index])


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


cdef Move read_bare_move(MoveReader* reader, const Public* public) noexcept nogil:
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


cdef bint read_chances(MoveReader* reader, const Public* public, Policy* policy) noexcept nogil:
    cdef int64_t count, weight, total = 0
    cdef Move move
    policy.count = 0
    if reader.byte == reader.end or reader.byte[0] != CHANCES:
        return True
    reader.byte += 1
    count = read_number(reader)
    if not (2 <= count <= MAX_OPTIONS and is_betting(public)):
        return False
    for _ in range(count):
        move = read_bare_move(reader, public)
        weight = read_number(reader)
        if not (0 < weight <= <int64_t>UINT32_MAX - total and is_legal_bet(public, move)):
            return False
        total += weight
        add_option(policy, as_meant(public, move), weight)
    return policy.count == count


cdef Move read_move(MoveReader* reader, const Public* public) noexcept nogil:
    cdef Policy policy
    if not read_chances(reader, public, &policy):
        return Move(-1, 0)
    return read_bare_move(reader, public)


cdef void skip_entry(MoveReader* reader, int code) noexcept nogil:
    """Pass what follows the code of a move or an answer."""
    if WITH_AMOUNT <= code < LARGEST_RAISE or code == ANSWER:
        read_number(reader)


def without_notes(bytes log not None):
    """The same moves and chances. Notes may be a thousand times as long as those."""
    cdef const uint8_t* start = log
    cdef MoveReader reader = MoveReader(start, start + len(log))
    cdef Py_ssize_t kept_from = 0, note_at
    cdef int code
    kept = bytearray()
    while (code := read_code(&reader)) >= 0:
        if code == NOTE:
            note_at = reader.byte - start - 1
            if skip_text(&reader) < 0:
                return log  # Its replay will find it damaged.
            kept += log[kept_from:note_at]
            kept_from = reader.byte - start
        elif code == CHANCES:
            for _ in range(min(read_number(&reader), <int64_t>MAX_OPTIONS)):
                skip_entry(&reader, read_code(&reader))
                read_number(&reader)
        else:
            skip_entry(&reader, code)
    return bytes(kept) + log[kept_from:] if kept_from else log
