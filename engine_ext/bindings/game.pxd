from engine_ext.game.rules cimport Rules


cdef class Game:
    cdef Rules rules
    cdef const void* tables     # The built-in bots', once a run has needed them.
    cdef readonly object variant
    cdef readonly object stakes
