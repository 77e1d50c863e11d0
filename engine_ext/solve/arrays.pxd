# NumPy arrays as C arrays. Typed memoryviews would double the time that each module takes to build.


cdef inline void* address_of(object array, str dtype, tuple shape) except NULL:
    """The caller must hold on to the array. Raises ValueError if it is of another kind or size."""
    if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
        raise ValueError(f"an array of {array.dtype} {array.shape} should be of {dtype} {shape}")
    return <void*><size_t>array.ctypes.data
