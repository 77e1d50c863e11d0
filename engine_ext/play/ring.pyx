"""The moving button, and missed blinds."""
from engine_ext.cards.bits cimport bit, several
from engine_ext.cards.rng cimport Stream, next_word
from engine_ext.game.state cimport seat_after, seat_before, seats_between
from engine_ext.play.button cimport NO_CHAIR, is_heads_up, markers_at, move_button


cdef void open_ring(Ring* ring, int chairs, int button) noexcept nogil:
    ring.chairs, ring.seated = chairs, bit(chairs) - 1
    ring.owes_big = ring.owes_small = 0
    ring.schedule = Wishes(0, 0, 0)
    ring.markers = markers_at(ring.seated, seat_before(ring.seated, button))


cdef void follow_schedule(Ring* ring, const Traffic* traffic, uint64_t key) noexcept nogil:
    cdef Wishes* schedule = &ring.schedule
    cdef Stream stream = Stream(key)
    cdef uint64_t word, draw
    cdef uint32_t own
    cdef int chair
    for chair in range(ring.chairs):
        own, word = bit(chair), next_word(&stream)
        draw = word >> 32
        if (schedule.resting | schedule.leaving) & own:
            if draw < traffic.come_back:
                schedule.resting &= ~own
                schedule.leaving &= ~own
                schedule.posting = schedule.posting & ~own | own * (<uint32_t>word < traffic.post)
        elif draw < traffic.leave:
            schedule.leaving |= own
        elif draw < traffic.leave + traffic.sit_out:
            schedule.resting |= own


cdef inline int next_big(uint32_t willing, uint32_t paid_up, int last) noexcept nogil:
    """A lone player who owes nothing must not pay for the others' way in."""
    return seat_after(willing if several(paid_up) else willing & ~paid_up, last)


cdef Positions place_button_blind(Ring* ring, uint32_t willing, uint32_t paid_up) noexcept nogil:
    cdef int big = next_big(willing, paid_up, ring.markers.button)
    cdef uint32_t dealt = (paid_up or bit(seat_before(willing, big))) | bit(big)
    cdef uint32_t missed = ring.seated & ~willing & seats_between(ring.markers.button, big)
    ring.owes_big |= missed
    ring.markers = markers_at(dealt, big)
    return Positions(dealt, big, NO_CHAIR, big, 0, 0)


cdef Positions place_blinds(Ring* ring, uint32_t willing, uint32_t paid_up) noexcept nogil:
    cdef int last = ring.markers.big, button, small, big
    cdef uint32_t absent = ring.seated & ~willing
    if is_heads_up(paid_up):
        big = next_big(willing, paid_up, last)
        # If all owe a blind, one of them must still play the small. That clears no mark.
        small = seat_before(paid_up & ~bit(big) or willing, big)
    else:
        small = last if paid_up & bit(last) else seat_after(paid_up, last)
        big = seat_after(willing, small)
    cdef uint32_t dealt = paid_up | bit(small) | bit(big)
    button = small if is_heads_up(dealt) else seat_before(paid_up, small)
    cdef uint32_t missed = absent & seats_between(last, big)
    ring.owes_small |= missed | absent & bit(last) & ~ring.owes_big
    ring.owes_big |= missed
    ring.markers = Markers(button, big, big)
    return Positions(dealt, button, small, big, 0, 0)


cdef Positions arrange_hand(
    Ring* ring, Wishes wishes, const Rules* rules, bint is_mixed
) noexcept nogil:
    cdef uint32_t willing = ring.seated & ~wishes.resting
    cdef uint32_t paid_up = willing & ~ring.owes_big & ~ring.owes_small
    cdef uint32_t early = willing & wishes.posting
    cdef Positions hand
    if not several(willing):
        return Positions(0, 0, 0, 0, 0, 0)
    if not rules.blind_count:
        return move_button(&ring.markers, willing, rules, is_mixed)
    if rules.button_blind:
        hand = place_button_blind(ring, willing, paid_up)
    else:
        hand = place_blinds(ring, willing, paid_up)
        # Nobody comes in between the button and the blinds.
        early &= 0 if is_heads_up(hand.dealt) else seats_between(hand.big, hand.button)
    early &= ~hand.dealt
    hand.dealt |= early
    hand.post_big, hand.post_small = early & ring.owes_big, early & ring.owes_small
    ring.owes_big &= ~(early | bit(hand.big))
    ring.owes_small &= ~(early | bit(hand.big))
    return hand
