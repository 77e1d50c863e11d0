"""The event log's memory. It grows, because a deep raising war has no useful bound."""
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memcpy

from engine_ext.cards.card cimport UNKNOWN


cdef bint grow_log(Log* log) noexcept nogil:
    cdef Entry* entries = <Entry*>realloc(log.entry, (2 * log.capacity + 64) * sizeof(Entry))
    if entries == NULL:
        log.out_of_memory = True
        return False
    log.entry, log.capacity = entries, 2 * log.capacity + 64
    return True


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
        if is_hidden_from(entry, seat):
            entry.card = NO_CARD if entry.card == NO_CARD else UNKNOWN
    return 0


cdef void free_log(Log* log) noexcept nogil:
    free(log.entry)
    log.entry = NULL
    log.count = log.capacity = 0
