from engine_ext.game.rules cimport Rules


cdef class Game:
    cdef Rules rules
    cdef readonly object variant
    cdef readonly object stakes
