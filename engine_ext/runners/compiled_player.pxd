from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.rng cimport Rng
from engine_ext.bots.native cimport Strategy
from engine_ext.bots.poker_bot cimport PokerMove, PokerView
from engine_ext.game.state cimport Move
from engine_ext.play.table cimport Table
from engine_ext.runners.call_slot cimport Call
from engine_ext.runners.decision_timer cimport Timing

ctypedef PokerMove (*Decide)(void* state, const PokerView* view) noexcept
ctypedef void (*HandEnded)(void* state, const PokerView* view) noexcept
ctypedef void* (*New)(uint64_t seed) noexcept
ctypedef void (*Free)(void* state) noexcept


cdef struct Place:              # Where a bot sits, throughout one sitting.
    Table* table
    Call* call
    Timing* timing
    int entrant, seat
    int64_t number_step, number_offset, hands_due, match_hands  # As a Host has them.
    double time_left


cdef struct Direct:             # A strategy by which a table asks a bot itself, on the clock.
    Strategy strategy
    Place place
    void* library               # A Library, which its player holds.
    PokerView* shown
    PokerView seated            # That view as it was set up for this sitting.
    Decide act, choose
    void* state
    Move answer                 # The latest.


cdef class Library:
    cdef Decide act, choose     # All but `act` may be NULL.
    cdef HandEnded hand_ended
    cdef New make
    cdef Free release
    cdef PokerView shown        # Its players take turns with one view.
    cdef const Table* table     # The one that `shown` is set up for, if any.
    cdef Game game              # Likewise.
    cdef bytes variant
    cdef tuple company
    cdef public bint wants_log  # It has asked for a history, so its tables should keep one.


cdef class CompiledPlayer:
    cdef Library library
    cdef Rng rng
    cdef Direct direct
    cdef bytes variant          # Its `seated` view points into this.
    cdef bint is_made           # So its state is to be freed.

    # The table must keep its moves or a log. A late answer is given to it as an illegal one.
    cdef const Strategy* sit_at(self, const Place* place, Game game, tuple company) except NULL
    # These are for a player that sits at a table.
    cdef object refusal(self)
    cdef int end_hand(self) except -1


cdef CompiledPlayer make_player(Library library, Rng rng)
# How many entries the log of the table's hand would have by now.
cdef size_t entries_so_far(Table* table) noexcept
