from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.rng cimport Rng
from engine_ext.bots.poker_bot cimport PokerMove, PokerView
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View
from engine_ext.play.table cimport Table
from engine_ext.ranking.shared_samples cimport SharedSamples

ctypedef PokerMove (*Decide)(void* state, const PokerView* view) noexcept
ctypedef void (*HandEnded)(void* state, const PokerView* view) noexcept
ctypedef void* (*New)(uint64_t seed) noexcept
ctypedef void (*Free)(void* state) noexcept


cdef struct Question:           # What a view is made from.
    const View* view
    const Log* log
    Table* table                # If the hand has no log, one can be made from this table's moves.
    SharedSamples* shared
    int64_t hand_number, match_length
    double time_left


cdef class Library:
    cdef Decide act, choose     # All but `act` may be NULL.
    cdef HandEnded hand_ended
    cdef New make
    cdef Free release
    cdef PokerView shown        # Its players take turns with one view.
    cdef Game game              # The one that `shown` is set up for.
    cdef bytes variant
    cdef tuple company
    cdef public bint wants_log  # It has asked for a history, so its tables should keep one.


cdef class CompiledPlayer:
    cdef Library library
    cdef Rng rng
    cdef void* state
    cdef bint is_made           # So `state` is to be freed.


# The bot's answer, which may be illegal. A fold or a call has an amount of 0.
cdef Move ask_compiled(
    CompiledPlayer player, const Question* question, Game game, tuple company
) except *
cdef int tell_compiled(
    CompiledPlayer player, const Question* question, Game game, tuple company,
    const int64_t* started_with,
) except -1
# The IllegalAction to raise for this move.
cdef object refusal_of_move(Move move, const View* view)
# How many entries the log of the table's hand would have by now.
cdef size_t entries_so_far(Table* table) noexcept
