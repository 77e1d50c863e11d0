from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport SeatView


# All of a view but its game and its company. The bytes must be aligned as a pointer is.
cdef size_t packed_size(SeatView seen) noexcept
cdef void write_view(char* packed, SeatView seen) noexcept
cdef SeatView read_view(const char* packed, size_t size, Game game, tuple company)
