from engine_ext.game.view cimport View


# Every legal Action of the view's seat. Raises ValueError if they are too many.
cdef list list_actions(const View* view)
