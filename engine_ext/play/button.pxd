# Who has the button and the blinds, at a table whose players come and go.
#
# A chair is a place at such a table. A hand is played by those dealt in alone, whose seats are
# numbered from 0 in the order of their chairs. A dead button is held by the player before it, who
# would act last anyway.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport bit, count_bits, lowest_bit, several
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Setup, seat_after, seat_before

cdef enum:
    NO_CHAIR = -1


cdef struct Markers:            # Where the last hand left them.
    int button, big
    int leader                  # The big blind, or the button in a game that has none.


cdef struct Positions:          # Of one hand, by chair.
    uint32_t dealt
    int button, small, big
    uint32_t post_big, post_small  # Out of turn: the first live, the second dead.


cdef inline bint is_heads_up(uint32_t chairs) noexcept nogil:
    return not several(chairs & (chairs - 1))


cdef inline Markers markers_at(uint32_t chairs, int button) noexcept nogil:
    """The markers as they stand after a hand with this button."""
    cdef int big = seat_after(chairs, button)
    return Markers(button, big if is_heads_up(chairs) else seat_after(chairs, big), button)


cdef inline Positions move_button(
    Markers* markers, uint32_t dealt, const Rules* rules, bint is_mixed
) noexcept nogil:
    """Move the button in a game with no small blind. In a mix it stands still during stud."""
    cdef int button = seat_after(dealt, markers.button)
    if not (is_mixed and rules.bring_in):
        markers[0] = markers_at(dealt, button)
    return Positions(dealt, button, NO_CHAIR, button if rules.button_blind else NO_CHAIR, 0, 0)


cdef inline Positions move_dead_button(Markers* markers, uint32_t dealt, int big) noexcept nogil:
    """The small blind falls on the last big blind's chair, and is not posted if that is empty."""
    cdef int small = markers.big if dealt & bit(markers.big) else NO_CHAIR
    cdef int button = seat_before(dealt, markers.big)
    if is_heads_up(dealt):
        button = small = seat_after(dealt, big)
    markers[0] = Markers(button, big, big)
    return Positions(dealt, button, small, big, 0, 0)


cdef inline int seat_of(const Positions* positions, int chair) noexcept nogil:
    """The seat that a chair has in this hand. The chair must be dealt in."""
    return count_bits(positions.dealt & (bit(chair) - 1))


cdef inline void fill_setup(
    Setup* setup, int* chairs, const Positions* positions, const Rules* rules
) noexcept nogil:
    """All but the stacks. `chairs` gets each seat's."""
    cdef uint32_t rest = positions.dealt
    cdef int64_t small = 0 if rules.button_blind else rules.blind[0]
    cdef int64_t big = rules.small_bet
    cdef int seat = 0, chair
    while rest:
        chairs[seat] = chair = lowest_bit(rest)
        rest &= rest - 1
        setup.live[seat] = big * (positions.post_big >> chair & 1)
        setup.dead[seat] = small * (positions.post_small >> chair & 1)
        seat += 1
    setup.button = seat_of(positions, positions.button)
    if positions.small != NO_CHAIR:
        setup.live[seat_of(positions, positions.small)] = small
    if positions.big == NO_CHAIR:
        setup.last_blind = setup.button
    else:
        setup.last_blind = seat_of(positions, positions.big)
        setup.live[setup.last_blind] = big
        setup.dead[setup.last_blind] = rules.ante * rules.big_blind_ante
    setup.seats, setup.seated = seat, bit(seat) - 1
    setup.ante = 0 if rules.big_blind_ante else rules.ante
