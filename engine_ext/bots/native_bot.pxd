from engine_ext.bots.native cimport Strategy


cdef class NativeBot:
    cdef Strategy strategy
