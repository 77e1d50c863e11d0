"""A seat's view, packed for another process. It holds nothing that the seat may not see."""
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc
from libc.string cimport memcpy, memset

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView, Snapshot, point_at
from engine_ext.bindings.rng cimport Rng, follow_key
from engine_ext.cards.card cimport MAX_HELD, MAX_SEATS, Cards
from engine_ext.game.events cimport Entry, Log, copy_log, copy_seen, free_log
from engine_ext.game.view cimport View


cdef inline void wipe_stale(Cards* cards) noexcept:
    """Past its count a list still has the cards of earlier hands."""
    memset(&cards.card[cards.count], 0, MAX_HELD - cards.count)


def game_of(SeatView seen not None):
    return seen.game


def pack_view(SeatView seen not None):
    cdef Snapshot kept
    cdef int seat
    cdef size_t index
    memset(&kept, 0, sizeof(kept))
    kept.public, kept.hole = seen.view.public[0], seen.view.hole[0]
    wipe_stale(&kept.hole)
    wipe_stale(&kept.public.board)
    for seat in range(kept.public.seats, MAX_SEATS):
        memset(&kept.public.up[seat], 0, sizeof(Cards))
    state = (<char*>&kept)[:sizeof(kept)]
    copy_seen(&kept.log, seen.log, seen.view.seat)
    try:
        for index in range(kept.log.count):  # Padding is stale memory too.
            memset(&kept.log.entry[index].round + 1, 0, sizeof(Entry) - 12)
        entries = (<char*>kept.log.entry)[:kept.log.count * sizeof(Entry)]
    finally:
        free_log(&kept.log)
    starts = (<HandResult>seen).started_with if isinstance(seen, HandResult) else None
    match = seen.game_number, seen.company, seen.hand_number, seen.match_hands, seen.time_left
    return state, entries, seen.view.seat, seen.view.luck, match, starts


def unpack_view(tuple packed not None, Game game not None):
    cdef bytes state, entries
    cdef View view
    cdef Log log
    state, entries, view.seat, view.luck, match, starts = packed
    if len(state) != sizeof(Snapshot):
        raise ValueError("this view was pickled by another release")
    cdef SeatView seen = Observation.__new__(Observation)
    if starts is not None:
        seen = HandResult.__new__(HandResult)
        (<HandResult>seen).started_with = starts
    cdef Snapshot* kept = <Snapshot*>calloc(1, sizeof(Snapshot))
    if kept == NULL:
        raise MemoryError
    seen.snapshot = <Snapshot*>memcpy(kept, <char*>state, sizeof(Snapshot))
    log = Log(True, False, False, len(entries) // sizeof(Entry), 0, <Entry*><char*>entries)
    copy_log(&kept.log, &log)
    view.public, view.hole = &kept.public, &kept.hole
    point_at(seen, game, &view, &kept.log)
    seen.game_number, seen.company, seen.hand_number, seen.match_hands, seen.time_left = match
    return seen


def show_time_left(SeatView seen not None, double seconds):
    """For a caller that keeps a bot's bank in place of the engine."""
    seen.time_left = seconds


def rng_key(Rng rng not None):
    return rng.key


def follow(Rng rng not None, uint64_t key):
    follow_key(rng, key)
