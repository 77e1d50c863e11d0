"""The event log's memory. It grows, because a deep raising war has no useful bound."""
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memcpy

from engine_ext.cards.card cimport UNKNOWN


cdef void append_entry(
    Log* log, int kind, int seat, int64_t amount, int card, int round
) noexcept nogil:
    cdef Entry* entry
    if log.count == log.capacity:
        entry = <Entry*>realloc(log.entry, (2 * log.capacity + 256) * sizeof(Entry))
        if entry == NULL:
            log.out_of_memory = True
            return
        log.entry = entry
        log.capacity = 2 * log.capacity + 256
    entry = &log.entry[log.count]
    log.count += 1
    entry.amount = amount
    entry.kind = kind
    entry.seat = seat
    entry.card = card
    entry.round = round


cdef int copy_log(Log* copy, const Log* log) except -1:
    cdef Entry* entries = <Entry*>malloc((log.count + 1) * sizeof(Entry))
    if entries == NULL:
        raise MemoryError
    if log.count:
        memcpy(entries, log.entry, log.count * sizeof(Entry))
    copy[0] = log[0]
    copy.entry = entries
    copy.capacity = log.count + 1
    return 0


cdef int copy_seen(Log* copy, const Log* log, int seat) except -1:
    cdef Entry* entry
    cdef size_t index
    copy_log(copy, log)
    for index in range(copy.count):
        entry = &copy.entry[index]
        if entry.kind in (DEALT_DOWN, DISCARDED, PASSED) and entry.seat != seat:
            entry.card = NO_CARD if entry.card == NO_CARD else UNKNOWN
    return 0


cdef void free_log(Log* log) noexcept nogil:
    free(log.entry)
    log.entry = NULL
    log.count = log.capacity = 0
