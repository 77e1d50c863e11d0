from libc.stdint cimport int64_t

from engine_ext.bindings.game cimport Game
from engine_ext.cards.card cimport MAX_SEATS, Cards
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport Public
from engine_ext.game.view cimport View
from engine_ext.ranking.shared_samples cimport SharedSamples


cdef struct Snapshot:
    Public public
    Cards hole
    Log log


cdef class SeatView:
    # It points into a table, which is fast. Whoever lends it out must call `keep` before the table
    # moves on, unless the borrower has let go of it.
    cdef Game game
    cdef int game_number        # In a mix.
    cdef View view
    cdef const Log* log
    cdef Snapshot* snapshot
    cdef SharedSamples* shared  # The table's, while it is lent. Any other view has NULL.
    cdef readonly int64_t hand_number  # From 0 in each seating of a match.
    cdef int64_t match_hands    # 0 in an event, whose length is not known.
    cdef readonly double time_left  # The seconds in the bank as the call began, or infinity.
    cdef tuple company          # Where stacks carry over: each seat's player, and any EventState.

    cdef int keep(self) except -1


cdef class Observation(SeatView):
    cdef int64_t samples        # How many hands it has given.


cdef class HandResult(SeatView):
    cdef int64_t started_with[MAX_SEATS]


cdef inline void point_at(SeatView seen, Game game, const View* view, const Log* log) noexcept:
    seen.game = game
    seen.view = view[0]
    seen.view.rules = &game.rules
    seen.log = log
