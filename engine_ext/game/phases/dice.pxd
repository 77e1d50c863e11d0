from libc.stdint cimport uint32_t

from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase


cdef bint play_dice(Dealer* dealer, const Phase* phase) noexcept nogil
cdef void apply_pass(Dealer* dealer, uint32_t places) noexcept nogil
