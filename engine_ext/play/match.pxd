# Which deals a match plays, and who sits where.
#
# A matchup's hands are numbered turn * seats + seating. A match is `length` turns, played in every
# seating. In duplicate a turn's hands share one deal; otherwise each hand has its own.
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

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


cdef struct Seatings:           # A walk through a block's seatings, in the order of play.
    int64_t match, end
    int64_t left                # The most seatings that are still to come.
    int seating
    Order order
    # Of the seating that `next_seating` has reached:
    Order seated                # Each seat's place in the line-up.
    Sitting sitting
    int64_t turn                # Its first.


cdef inline void start_seatings(
    Seatings* walk, const Schedule* schedule, int64_t first, int64_t end
) noexcept nogil:
    """Begin a walk through the hands from `first`, which starts a match, up to `end`."""
    walk.match, walk.end = first // (schedule.length * schedule.seats), end
    walk.seating, walk.sitting.hands, walk.left = -1, 0, INT64_MAX


cdef inline void keep_to_seatings(
    Seatings* walk, const Schedule* schedule, int64_t start, int64_t stop
) noexcept nogil:
    """Have a walk that has just begun take only its seatings from `start` up to `stop`."""
    walk.match += start // schedule.seats
    walk.seating, walk.left = start % schedule.seats - 1, stop - start
    walk.order = draw_order(schedule, walk.match)


cdef inline bint next_seating(Seatings* walk, const Schedule* schedule) noexcept nogil:
    """Step to the next seating. Returns False if the block has no more hands."""
    cdef int seat
    walk.seating += 1
    if walk.seating == schedule.seats:
        walk.seating, walk.match = 0, walk.match + 1
    walk.sitting = plan_sitting(schedule, walk.match, walk.seating, walk.end)
    if walk.sitting.hands <= 0 or not walk.left:
        return False
    walk.left -= 1
    if walk.seating == 0:
        walk.order = draw_order(schedule, walk.match)
    for seat in range(schedule.seats):
        walk.seated.place[seat] = walk.order.place[(seat + walk.seating) % schedule.seats]
    walk.turn = walk.match * schedule.length
    return True
