from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.game.state cimport Move
from engine_ext.game.view cimport View
from engine_ext.play.table cimport Table
from engine_ext.runners.table_runner cimport TableRunner


cdef class Watcher:
    cdef TableRunner runner
    cdef Strategy reading       # The runner's own, which reads the move log.
    cdef int target             # An entrant.

    # A legal move that is about to be made.
    cdef void see(
        self, Table* table, const View* view, Memory* memory, Move move, bint is_target
    ) noexcept
