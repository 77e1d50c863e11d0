"""How often a bot makes each move, by what it could see."""
cimport cython

from engine_ext.bots.native cimport Memory
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.rng cimport next_word
from engine_ext.game.state cimport CALL, Move, is_betting
from engine_ext.game.view cimport View
from engine_ext.play.table cimport Table
from engine_ext.solve.learned.cells cimport Cell, claim, place_of
from engine_ext.solve.learned.situation cimport LEVELS, find_keys
from engine_ext.solve.learned.slots cimport SLOTS, slot_of, story_after

cdef enum:
    MOST_VISITS = 1 << 24       # A float counts no further.


@cython.final
@cython.auto_pickle(False)
cdef class Model(Watcher):
    """A stand-in for the bot that it has watched. `hands` is how many it will watch in all."""

    def __cinit__(self, Game game not None, hands):
        self.game, self.tables, self.cells = game, tables_for(&game.rules), Cells(2 * hands)

    cdef void see(
        self, Table* _table, const View* view, Memory* memory, Move move, bint is_target
    ) noexcept:
        cdef int slot = slot_of(view.public, move), level
        cdef Cell* cell
        cdef Keys keys
        if not is_target or not is_betting(view.public):
            return
        find_keys(&keys, view, memory.situation, self.tables, &self.holdings)
        memory.situation = story_after(memory.situation, view.public, move)
        for level in range(LEVELS):
            if (cell := claim(self.cells, keys.at[level])) == NULL:
                return
            if cell.visits < MOST_VISITS:
                cell.visits += 1
                cell.of[slot] += 1
            if cell.visits == 1:  # Many get no second visit, so finer cells would be wasted.
                return

    cdef int draw_slot(self, const Keys* keys, Stream* stream) noexcept:
        """One of the moves seen in the finest cell, or now and then in a rougher one."""
        cdef const Cell* cell
        cdef double pick
        cdef int level, slot
        for level in reversed(range(LEVELS)):
            cell = place_of(self.cells, keys.at[level])
            pick = (next_word(stream) >> 32) * (cell.visits + 0.5) / 2.0**32
            if pick < cell.visits:
                for slot in range(SLOTS):
                    pick -= cell.of[slot]
                    if pick < 0:
                        return slot
        return CALL
