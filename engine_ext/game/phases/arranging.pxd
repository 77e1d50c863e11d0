from libc.stdint cimport uint32_t

from engine_ext.game.dealer cimport Dealer


# Asks each seat for its rows, then scores them and ends the hand.
cdef void arrange(Dealer* dealer) noexcept nogil
cdef void apply_rows(Dealer* dealer, uint32_t setting) noexcept nogil
