"""A seat's view, packed for another process. It holds nothing that the seat may not see."""
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport malloc
from libc.string cimport memcpy, memset

from engine_ext.bindings.observation cimport HandResult, Observation, Snapshot, point_at
from engine_ext.bindings.rng cimport Rng, follow_key
from engine_ext.cards.card cimport MAX_HELD, MAX_SEATS, UNKNOWN, Cards
from engine_ext.game.events cimport NO_CARD, Entry, Log, copy_log, is_hidden_from
from engine_ext.game.state cimport Public
from engine_ext.game.view cimport View


cdef struct Packed:             # The log's entries follow it.
    Public public
    Cards hole
    uint64_t luck
    int64_t hand_number, match_hands, entries
    double time_left
    int seat, game_number
    bint is_result
    int64_t started_with[MAX_SEATS]


cdef inline void wipe_stale(Cards* cards) noexcept:
    """Past its count a list still has the cards of earlier hands."""
    memset(&cards.card[cards.count], 0, MAX_HELD - cards.count)


cdef size_t packed_size(SeatView seen) noexcept:
    return sizeof(Packed) + seen.log.count * sizeof(Entry)


cdef void write_view(char* packed, SeatView seen) noexcept:
    cdef Packed* head = <Packed*>packed
    cdef Entry* entries = <Entry*>(head + 1)
    cdef const Entry* entry
    cdef int seat, seats = seen.view.public.seats
    cdef size_t index
    memset(packed, 0, packed_size(seen))  # Padding would be stale memory too.
    head.public, head.hole = seen.view.public[0], seen.view.hole[0]
    wipe_stale(&head.hole)
    wipe_stale(&head.public.board)
    for seat in range(seats):
        wipe_stale(&head.public.up[seat])
    memset(&head.public.up[0] + seats, 0, (MAX_SEATS - seats) * sizeof(Cards))
    head.seat, head.luck, head.game_number = seen.view.seat, seen.view.luck, seen.game_number
    head.hand_number, head.match_hands = seen.hand_number, seen.match_hands
    head.time_left, head.entries = seen.time_left, seen.log.count
    if type(seen) is HandResult:
        head.is_result, head.started_with = True, (<HandResult>seen).started_with
    for index in range(seen.log.count):
        entry = &seen.log.entry[index]
        entries[index].amount, entries[index].kind = entry.amount, entry.kind
        entries[index].seat, entries[index].round = entry.seat, entry.round
        entries[index].card = entry.card
        if entry.card != NO_CARD and is_hidden_from(entry, head.seat):
            entries[index].card = UNKNOWN


cdef SeatView read_view(const char* packed, size_t size, Game game, tuple company):
    cdef const Packed* head = <const Packed*>packed
    cdef SeatView seen
    cdef View view
    if size < sizeof(Packed) or size - sizeof(Packed) != <size_t>head.entries * sizeof(Entry):
        raise ValueError("this view was pickled by another release")
    if head.is_result:
        seen = HandResult.__new__(HandResult)
        memcpy((<HandResult>seen).started_with, head.started_with, sizeof(head.started_with))
    else:
        seen = Observation.__new__(Observation)
    cdef Snapshot* kept = <Snapshot*>malloc(sizeof(Snapshot))
    if kept == NULL:
        raise MemoryError
    kept.public, kept.hole, kept.log.entry = head.public, head.hole, NULL
    seen.snapshot = kept
    cdef Log log = Log(True, False, False, head.entries, 0, <Entry*>(head + 1))
    copy_log(&kept.log, &log)
    memset(&view, 0, sizeof(view))
    view.public, view.hole, view.seat, view.luck = &kept.public, &kept.hole, head.seat, head.luck
    point_at(seen, game, &view, &kept.log)
    seen.game_number, seen.company, seen.time_left = head.game_number, company, head.time_left
    seen.hand_number, seen.match_hands = head.hand_number, head.match_hands
    return seen


def game_of(SeatView seen not None):
    return seen.game


def pack_view(SeatView seen not None):
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, packed_size(seen))
    write_view(packed, seen)
    return packed, seen.company


def unpack_view(tuple packed not None, Game game not None):
    cdef bytes content = packed[0]
    return read_view(content, len(content), game, packed[1])


def show_time_left(SeatView seen not None, double seconds):
    """For a caller that keeps a bot's bank in place of the engine."""
    seen.time_left = seconds


def rng_key(Rng rng not None):
    return rng.key


def follow(Rng rng not None, uint64_t key):
    follow_key(rng, key)
