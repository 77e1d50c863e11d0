# The tables of an event: drawing for seats, balancing, breaking, and the final table.
from libc.stdint cimport uint32_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport Stream
from engine_ext.play.button cimport Markers


cdef struct Felt:               # One table.
    uint32_t seated
    int player[MAX_SEATS]       # By chair.
    Markers markers
    int size
    int previous, next          # Among the tables of its size, so that no search is needed.
    int index                   # In `open`.


cdef struct Floor:
    int chairs                  # At a table.
    int players, tables         # That are left.
    Stream stream
    Felt* table
    int* open                   # The numbers of the tables that are left.
    int first_of_size[MAX_SEATS + 1]


cdef inline int tables_needed(int players, int chairs) noexcept nogil:
    return (players + chairs - 1) // chairs


# Seat players 0 and up, each at random. `chairs`, `stream` and the memory must be in place.
cdef void draw_seats(Floor* floor, int players) noexcept nogil
cdef void free_chair(Floor* floor, int table, int chair) noexcept nogil
# After a round in which players went out.
cdef void balance_tables(Floor* floor) noexcept nogil
