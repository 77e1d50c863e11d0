"""Turns the engine's structs into Python's values."""
from engine_ext.game.events cimport DEALT_DOWN, NO_CARD, NO_SEAT, Entry
from engine_ext.ranking.value cimport hand_value

from engine_ext.bindings import spec, values
from engine_ext.cards import notation
from engine_ext.ranking.names import name_value

cdef tuple CARDS = notation.CARDS, EVENT_KINDS = values.EVENT_KINDS
cdef object Event = values.Event, new_tuple = tuple.__new__


cdef tuple card_tuple(const Cards* cards):
    return tuple([CARDS[cards.card[index]] for index in range(cards.count)])


cdef tuple seat_tuple(uint32_t seats):
    cdef int seat
    return tuple([seat for seat in range(16) if seats >> seat & 1])


cdef tuple chip_tuple(const int64_t* chips, int seats):
    return tuple([chips[seat] for seat in range(seats)])


cdef inline bint same_event(const Entry* first, const Entry* other) noexcept:
    return other.card != NO_CARD and other.kind == first.kind and other.seat == first.seat


cdef tuple event_tuple(const Log* log, bint with_secrets):
    cdef list events = [], cards
    cdef object fields          # Left to inference, this sends Cython 3.3 into an endless loop.
    cdef size_t index = 0
    cdef const Entry* entry
    if log.out_of_memory:
        raise MemoryError("the hand's history does not fit in memory")
    while index < log.count:
        entry = &log.entry[index]
        index += 1
        if entry.kind == DEALT_DOWN and not with_secrets:
            continue
        cards = []
        if entry.card != NO_CARD:
            cards.append(CARDS[entry.card])
            while index < log.count and same_event(entry, &log.entry[index]):
                cards.append(CARDS[log.entry[index].card])
                index += 1
        seat = None if entry.seat == NO_SEAT else <object>entry.seat
        fields = (EVENT_KINDS[entry.kind], seat, entry.amount, tuple(cards), entry.round)
        events.append(new_tuple(Event, fields))
    return tuple(events)


cdef object rank_of(const Ranking* ranking, int half, const Cards* hole, const Cards* board):
    cdef Ranking usable = ranking[0]
    # Before the flop, an Omaha hand is named for its own cards.
    usable.two_and_three = ranking.two_and_three and board.count >= 3
    value = hand_value(&usable, half, hole, board)
    return values.HandRank(value, *name_value(spec.RANKINGS[ranking.order[half]], value))
