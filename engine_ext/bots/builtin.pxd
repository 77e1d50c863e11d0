from engine_ext.bots.native cimport Strategy
from engine_ext.game.rules cimport Rules


cdef int make_strategy(Strategy* strategy, str name, dict settings, const Rules* rules) except -1
