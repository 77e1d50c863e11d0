# The whole of a small heads-up game, in sequence form. A *view* is what a player knows at a
# decision, a *slot* is one move at one view, and an *ending* is one way for the hand to go.
# Slot 0 stands for having made no move yet. Position 1 has the button, and position 0 does not.
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from engine_ext.game.dealer cimport Dealer, Script
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Move, Setup


cdef struct Path:               # How play came to a state.
    double chance               # Of its cards.
    int32_t slot[2]             # Each position's last move.
    int depth


cdef class GameTree:
    cdef dict arrays            # By name. They are held, since the pointers lead into them.
    cdef Py_ssize_t view_room, slot_room, ending_room, lookup_size
    # By view. Each comes after the one that has its parent, which is its player's last move.
    cdef uint64_t* key
    cdef uint8_t* position
    cdef int32_t* parent
    cdef int32_t* start         # Its first slot. There is one more, for the end of the last.
    # By slot.
    cdef int8_t* kind
    cdef int64_t* amount
    # Two for each ending, by position.
    cdef int32_t* last_slot
    cdef double* payout         # Times the chance of the cards.

    cdef readonly int views, slots, endings
    cdef readonly bint literal  # Whether views differ by their seat and the order of their cards.

    cdef Dealer dealer
    cdef Script script
    cdef Setup setup
    cdef int buttons            # How many of the two seats are tried as the button.
    cdef int task
    cdef bint is_even           # Whether the tree has the same shape for all cards.
    cdef double states, decisions
    cdef uint64_t steps
    cdef int32_t* lookup        # A hash table of the views' numbers, with -1 in its free places.

    # Raises TooLarge.
    cdef int build(self, const Rules* rules, stacks, bint literal) except -1
    # Play the whole game again, and call `meet` at every decision.
    cdef int revisit(self) except -1
    cdef int meet(self, int view) except -1

    cdef void* hold(self, str name, array) except NULL
    cdef int walk(self, int task) except -1
    cdef int walk_step(self, const Setup* setup, Move move, Path path) except -1
    cdef int walk_moves(self, Path path) except -1
    cdef int count_state(self, Path path) except -1
    cdef int find_view(self, Path path) except -1
    cdef int add_ending(self, Path path) except -1
