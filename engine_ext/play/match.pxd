# Which deals a match plays, and who sits where.
#
# A matchup's hands are numbered turn * seats + seating. A match is `length` turns, played in every
# seating. In duplicate a turn's hands share one deal; otherwise each hand has its own.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport Stream, below, subkey
from engine_ext.play.table cimport Sitting


cdef struct Schedule:
    int seats
    int64_t length
    bint duplicate
    uint64_t order_key


cdef struct Order:              # The line-up's places, going round the table.
    int place[MAX_SEATS]


cdef inline Order draw_order(const Schedule* schedule, int64_t match) noexcept nogil:
    """Neighbours matter above two seats, so each match draws its own."""
    cdef Stream stream = Stream(subkey(schedule.order_key, match))
    cdef Order order
    cdef int index, other
    for index in range(schedule.seats):
        order.place[index] = index
        if schedule.seats > 2:
            other = below(&stream, index + 1)
            order.place[index] = order.place[other]
            order.place[other] = index
    return order


cdef inline Sitting plan_sitting(
    const Schedule* schedule, int64_t match, int seating, int64_t end
) noexcept nogil:
    """One seating of a match, leaving out the hands numbered `end` and up."""
    cdef int64_t turn = match * schedule.length, first = turn * schedule.seats + seating
    cdef Sitting sitting
    sitting.hands = min(schedule.length, (end - first + schedule.seats - 1) // schedule.seats)
    sitting.deal = turn if schedule.duplicate else first
    sitting.deal_step = 1 if schedule.duplicate else schedule.seats
    sitting.button = (turn + schedule.seats - 1) % schedule.seats
    sitting.button_step = 1
    return sitting
