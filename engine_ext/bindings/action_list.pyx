"""Lists the legal actions, where they are few."""
from libc.stdint cimport int64_t

from engine_ext.bindings.moves cimport action_of
from engine_ext.game.legal_moves cimport count_moves, first_move, move_after
from engine_ext.game.state cimport ARRANGING, Move
from engine_ext.game.view cimport is_to_act

cdef enum:
    MAX_LISTED = 10_000


cdef list list_actions(const View* view):
    if not is_to_act(view):
        return []
    if view.public.decision == ARRANGING:
        raise ValueError("there are too many ways to set the rows to list them")
    cdef int64_t count = count_moves(view.public), _
    if count > MAX_LISTED:
        raise ValueError(f"there are {count:,} legal actions, too many to list")
    cdef Move move = first_move(view.public)
    cdef list actions = [action_of(move, view)]
    for _ in range(count - 1):
        move = move_after(view.public, move)
        actions.append(action_of(move, view))
    return actions
