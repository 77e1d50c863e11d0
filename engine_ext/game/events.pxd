# What happened in a hand, in order. It is kept only where something will read it.
from libc.stdint cimport int64_t, int8_t, uint8_t

cdef enum:
    POSTED_ANTE, POSTED_BLIND, DEALT_DOWN, DEALT_BOARD
    FOLDED, CHECKED, CALLED, OPENED, RAISED
    RETURNED, SHOWED, MUCKED, WON
    BROUGHT_IN, DEALT_UP, TURNED_UP, PUT_OUT, DISCARDED, ROLLED, PASSED, DECLINED
    MOVED_WILD, MOVED_FATAL, PENALIZED, SCORED, PROTECTED, RAKED

cdef enum:
    NO_SEAT = -1
    NO_CARD = 255


cdef struct Entry:              # An event with several cards has an entry for each.
    int64_t amount
    uint8_t kind
    int8_t seat
    uint8_t card
    uint8_t round


cdef struct Log:
    bint enabled
    bint skips_cards            # Those that are dealt down or shown, for a reader of bets alone.
    bint out_of_memory
    size_t count, capacity
    Entry* entry


cdef bint grow_log(Log* log) noexcept nogil
cdef int copy_log(Log* copy, const Log* log) except -1
# As `copy_log`, with UNKNOWN for each card that the seat has not seen.
cdef int copy_seen(Log* copy, const Log* log, int seat) except -1
cdef void free_log(Log* log) noexcept nogil


cdef inline void append_entry(
    Log* log, int kind, int seat, int64_t amount, int card, int round
) noexcept nogil:
    if log.count < log.capacity or grow_log(log):
        log.entry[log.count] = Entry(amount, kind, seat, card, round)
        log.count += 1


cdef inline bint is_hidden_from(const Entry* entry, int seat) noexcept nogil:
    """Whether the entry's card is. As PRIVATE_KINDS in values.py."""
    return entry.kind in (DEALT_DOWN, DISCARDED, PASSED) and entry.seat != seat


cdef inline bint wants_cards(const Log* log) noexcept nogil:
    return log.enabled > log.skips_cards


cdef inline size_t event_end(const Log* log, size_t index) noexcept nogil:
    """Where the entries of the event that starts at `index` end."""
    cdef const Entry* first = &log.entry[index]
    cdef const Entry* other
    index += 1
    while index < log.count and first.card != NO_CARD:
        other = &log.entry[index]
        if other.kind != first.kind or other.seat != first.seat or other.round != first.round:
            break
        index += 1
    return index
