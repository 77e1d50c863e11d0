"""Turns the engine's structs into Python's values."""
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from engine_ext.game.events cimport (
    DEALT_DOWN, NO_CARD, NO_SEAT, Entry, event_end, is_hidden_from
)
from engine_ext.game.state cimport HAND_OVER
from engine_ext.ranking.value cimport hand_value

from engine_ext.bindings import spec, values
from engine_ext.cards import notation
from engine_ext.ranking.names import name_value

cdef tuple CARDS = notation.CARDS, EVENT_KINDS = values.EVENT_KINDS
cdef object Event = values.Event, new_tuple = tuple.__new__


cdef inline void put_item(tuple new, int index, object item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(new, index, item)


cdef tuple card_tuple(const Cards* cards):
    cdef tuple made = PyTuple_New(cards.count)
    cdef int index
    for index in range(cards.count):
        put_item(made, index, CARDS[cards.card[index]])
    return made


cdef tuple seat_tuple(uint32_t seats):
    cdef int seat
    return tuple([seat for seat in range(16) if seats >> seat & 1])


cdef tuple chip_tuple(const int64_t* chips, int seats):
    cdef tuple made = PyTuple_New(seats)
    cdef int seat
    for seat in range(seats):
        put_item(made, seat, chips[seat])
    return made


cdef tuple event_tuple(const Log* log, int viewer):
    cdef list events = []
    cdef object fields          # Left to inference, this sends Cython 3.3 into an endless loop.
    cdef size_t start, end = 0, index
    cdef const Entry* entry
    cdef bint is_hidden
    if log.out_of_memory:
        raise MemoryError("the hand's history does not fit in memory")
    while end < log.count:
        start, end = end, event_end(log, end)
        entry = &log.entry[start]
        if entry.kind == DEALT_DOWN and viewer != NO_SEAT:
            continue
        is_hidden = viewer != NO_SEAT and is_hidden_from(entry, viewer)
        cards = ()
        if entry.card != NO_CARD and not is_hidden:
            cards = tuple([CARDS[log.entry[index].card] for index in range(start, end)])
        seat = None if entry.seat == NO_SEAT else <object>entry.seat
        fields = (EVENT_KINDS[entry.kind], seat, entry.amount, cards, entry.round)
        events.append(new_tuple(Event, fields))
    return tuple(events)


cdef object score_table(const Public* public, const Rules* rules):
    cdef int seat, other
    if rules.small_bet or public.decision != HAND_OVER:
        return None
    return tuple([
        tuple([public.scores[seat][other] for other in range(public.seats)])
        for seat in range(public.seats)
    ])


cdef object rank_of(
    const Ranking* ranking, int half, const Cards* hole, const Cards* board, uint64_t wild
):
    value = hand_value(ranking, half, hole, board, wild)
    order = spec.RANKINGS[ranking.order[half]]
    return values.HandRank(value, *name_value(order, value, ranking.flush_beats_full_house))
