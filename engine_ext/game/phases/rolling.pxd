from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase


# Deals the piles, and plays until one player is left or one must bet.
cdef bint roll_over(Dealer* dealer, const Phase* phase) noexcept nogil
