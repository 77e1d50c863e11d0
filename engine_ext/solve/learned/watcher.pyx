"""Looks on while recorded hands are played again from their moves."""
cimport cython

from engine_ext.game.stepper cimport is_legal


cdef Move read_and_show(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil:
    with gil:
        return show_next(<Watcher>strategy.data, strategy, view, memory)


cdef Move show_next(
    Watcher watcher, const Strategy* strategy, const View* view, Memory* memory
) noexcept:
    cdef Move move = watcher.reading.decide(strategy, view, memory)
    cdef bint is_target = watcher.runner.label.entrant[view.seat] == watcher.target
    if is_legal(&watcher.runner.table.dealer, move):
        watcher.see(&watcher.runner.table, view, memory, move, is_target)
    return move


@cython.auto_pickle(False)
cdef class Watcher:
    """Sees every move of the heads-up hands that it is given, with all the cards."""

    def watch(self, TableRunner runner not None, int target, span, bytes moves not None):
        """Play one row. Raises WrongMoves as the runner does."""
        self.runner, self.target, self.reading = runner, target, runner.replay.strategy
        runner.replay.strategy.decide = runner.replay.strategy.choose = read_and_show
        runner.replay.strategy.data = <void*>self
        try:
            runner.play(*span, {}, moves=moves)
        finally:
            runner.replay.strategy, self.runner = self.reading, None

    cdef void see(
        self, Table* _table, const View* _view, Memory* _memory, Move _move, bint _is_target
    ) noexcept:
        pass
