# Hand classes: coarse descriptions such as "top pair with a flush draw on a paired board".
from engine_ext.game.view cimport View

cdef enum:
    FAMILIES = 10               # Classes of a family have the same kind of made hand.
    FAMILY_SIZE = 512
    CLASSES = FAMILIES * FAMILY_SIZE


cdef int hand_class(const View* view) noexcept nogil
