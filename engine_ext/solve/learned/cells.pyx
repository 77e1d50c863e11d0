"""A hash table that never grows."""
cimport cython
from cpython.mem cimport PyMem_Free

from engine_ext.bindings.memory cimport allocate

cdef enum:
    MOST_CELLS = 1 << 21        # 128 MB.


@cython.final
@cython.auto_pickle(False)
cdef class Cells:
    """Cells by their keys. Once it is full, new decisions make do with the rougher cells."""

    def __cinit__(self, wanted):
        self.size = 1 << 16
        while self.size < min(wanted, MOST_CELLS):
            self.size *= 2
        self.room = self.size // 4 * 3
        self.cell = <Cell*>allocate(self.size, sizeof(Cell))

    def __dealloc__(self):
        PyMem_Free(self.cell)
