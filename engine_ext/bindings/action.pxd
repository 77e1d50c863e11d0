from engine_ext.game.state cimport Move, Public


cdef class Action:
    cdef Move move


# The IllegalAction to raise for this answer.
cdef object refusal(object answer, const Public* public)
