from libc.stdint cimport uint32_t, uint64_t

from engine_ext.solve.learned.slots cimport SLOTS


cdef struct Cell:               # What is known of the decisions that share a key. It is 64 bytes.
    uint64_t key                # 0 while the cell is free.
    uint32_t visits
    int best                    # A slot.
    int is_needed               # Otherwise the rougher cell's `best` stands for it.
    float of[SLOTS]


cdef class Cells:
    cdef Cell* cell
    cdef uint64_t size, room


cdef inline Cell* place_of(Cells cells, uint64_t key) noexcept:
    """The key's cell, or else a free one, which has no visits."""
    cdef uint64_t index = key >> 32 & (cells.size - 1)
    while cells.cell[index].key and cells.cell[index].key != key:
        index = (index + 1) & (cells.size - 1)
    return &cells.cell[index]


cdef inline Cell* claim(Cells cells, uint64_t key) noexcept:
    """The key's cell, which may be new. NULL if there is no room for it."""
    cdef Cell* cell = place_of(cells, key)
    if not cell.key:
        if not cells.room:
            return NULL
        cell.key = key
        cells.room -= 1
    return cell
