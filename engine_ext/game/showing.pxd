from libc.stdint cimport uint32_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.dealer cimport Dealer


cdef struct Values:             # Of each live hand, for each half of the pot.
    uint32_t of[2][MAX_SEATS]


# Log who shows and who mucks. It changes no payout: the cards speak.
cdef void show_hands(Dealer* dealer, const Values* values) noexcept nogil
