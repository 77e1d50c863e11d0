from engine_ext.bindings.game cimport Game
from engine_ext.bots.tables cimport Tables
from engine_ext.cards.rng cimport Stream
from engine_ext.solve.learned.cells cimport Cells
from engine_ext.solve.learned.situation cimport Holdings, Keys
from engine_ext.solve.learned.watcher cimport Watcher


cdef class Model(Watcher):
    cdef Game game
    cdef const Tables* tables
    cdef Holdings holdings
    cdef Cells cells            # Each counts the target's moves by slot.

    cdef int draw_slot(self, const Keys* keys, Stream* stream) noexcept
