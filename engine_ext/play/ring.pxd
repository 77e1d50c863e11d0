# A ring game's table between hands: who comes and goes, and who owes a blind.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.game.rules cimport Rules
from engine_ext.play.button cimport Markers, Positions


cdef struct Traffic:            # Chances in each hand, out of 2 ** 32.
    uint64_t sit_out, leave, come_back
    uint64_t post               # That one who comes back posts, and does not wait.


cdef struct Wishes:             # Masks of chairs. One in none plays, and waits if it owes a blind.
    uint32_t posting, resting, leaving


cdef struct Ring:
    int chairs
    uint32_t seated
    uint32_t owes_big, owes_small  # A newcomer owes the first, and one who missed it owes both.
    Wishes schedule
    Markers markers


cdef void open_ring(Ring* ring, int chairs, int button) noexcept nogil
cdef void follow_schedule(Ring* ring, const Traffic* traffic, uint64_t key) noexcept nogil
# Moves the button, and marks those who miss a blind. With too few players, `dealt` is 0.
cdef Positions arrange_hand(
    Ring* ring, Wishes wishes, const Rules* rules, bint is_mixed
) noexcept nogil
