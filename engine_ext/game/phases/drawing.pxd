# Throwing cards away, and getting others.
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase


cdef bint offer_draw(Dealer* dealer) noexcept nogil
cdef void apply_draw(Dealer* dealer, uint32_t places) noexcept nogil
cdef bint offer_discard(Dealer* dealer, const Phase* phase) noexcept nogil
cdef void deal_up_to(Dealer* dealer, const Phase* phase) noexcept nogil
# Take cards from the actor, as an event of this kind. Returns their mask.
cdef uint64_t give_up(Dealer* dealer, int kind, uint32_t places) noexcept nogil
