# Playing a row again from its moves, and looking on through an estimator's hooks.
from libc.stdint cimport uint64_t

from engine_ext.bindings.memory cimport allocate
from engine_ext.bots.native cimport Policy
from engine_ext.estimators.estimator cimport Estimate, Estimator
from engine_ext.fitted.features cimport Story
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move, Public
from engine_ext.play.move_log cimport MoveReader, read_chances
from engine_ext.play.table cimport Table, prepare_starts
from engine_ext.runners.table_runner cimport TableRunner


cdef struct Watch:              # It comes first in the hooks' state.
    Estimator hooks
    const Table* table
    const int* place            # In the line-up, by seat.
    const MoveReader* reader
    MoveReader entry            # Where the next move's entries start.
    Story story


cdef inline void ignore_move(Estimate* _estimate, const Dealer* _dealer, Move _move) noexcept nogil:
    pass


cdef inline Watch* start_watching(TableRunner runner, size_t state_size) except NULL:
    """Give a runner of one game, which has no estimator, a state of zeros that it will free.

    The caller sets the hooks `start_hand` and `before_move`.
    """
    cdef Watch* watch = <Watch*>allocate(1, state_size)
    runner.table.estimate.state, runner.table.estimator = watch, &watch.hooks
    watch.hooks.after_move = ignore_move
    watch.table, watch.place = &runner.table, &runner.label.entrant[0]
    watch.reader = &runner.replay.reader
    prepare_starts(&runner.table)
    return watch


cdef inline bytes watch_row(TableRunner runner, row):
    """Each place is its own entrant. Gives the packed row, or raises WrongMoves."""
    cdef Watch* watch = <Watch*>runner.table.estimate.state
    cdef bytes moves = bytes(row.moves)
    if len(row.lineup) != runner.places:
        raise ValueError(f"a line-up of {len(row.lineup)} cannot fill {runner.places} seats")
    watch.entry.byte = moves
    watch.entry.end = watch.entry.byte + len(moves)
    return runner.play(range(runner.places), row.first, row.end, 0, 0, row.deals, {}, moves=moves)


cdef inline void real_policy(
    Watch* watch, const Public* public, Move move, Policy* policy
) noexcept nogil:
    """The chances that the move was drawn by, if they were stated. Call it once for each move."""
    if not read_chances(&watch.entry, public, policy) or not policy.count:
        policy.count, policy.move[0], policy.weight[0] = 1, move, 1
    watch.entry = watch.reader[0]
