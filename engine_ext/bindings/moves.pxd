# Between an Action and the engine's Move.
from engine_ext.bindings.action cimport Action
from engine_ext.game.state cimport CHOOSE, Move
from engine_ext.game.view cimport View


cdef Move move_of_choice(Action action, const View* view) noexcept
cdef Action action_of(Move move, const View* view)
cdef str legal_moves_text(const View* view)
# The IllegalAction to raise for this answer from the seat to act.
cdef object refusal(object answer, const View* view)


cdef inline Move move_of(object answer, const View* view) noexcept:
    """What makes no sense gives a move that is never legal."""
    if not isinstance(answer, Action):
        return Move(-1, 0)
    if (<Action>answer).move.kind == CHOOSE:
        return move_of_choice(<Action>answer, view)
    return (<Action>answer).move
