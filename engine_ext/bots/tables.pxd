from libc.stdint cimport int32_t

from engine_ext.bots.classes cimport CLASSES
from engine_ext.game.rules cimport Rules

cdef enum:
    TABLE_STREETS = 6           # Later streets share the last table.


cdef struct Tables:             # In fractions of ONE.
    int32_t strength[TABLE_STREETS][CLASSES]  # Share of the pot against one random hand.
    int32_t spread[TABLE_STREETS]            # How far that is from a half, on average.
    int32_t better[CLASSES]     # On the first street, the share of hands that are stronger.


# The tables for a game. They live as long as the process.
cdef const Tables* tables_for(const Rules* rules) except NULL
