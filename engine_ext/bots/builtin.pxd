from engine_ext.bots.native cimport Strategy


cdef int make_strategy(Strategy* strategy, str name, dict settings, bint stacks_carry) except -1
