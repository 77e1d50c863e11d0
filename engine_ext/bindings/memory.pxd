from cpython.mem cimport PyMem_Calloc


cdef inline void* allocate(size_t count, size_t size) except NULL:
    """Memory that is filled with zeros. Give it back with `PyMem_Free`."""
    cdef void* memory = PyMem_Calloc(count, size)
    if memory == NULL:
        raise MemoryError
    return memory
