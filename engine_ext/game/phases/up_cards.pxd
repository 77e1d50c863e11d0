# Dealing one card at a time, where cards go face up or have effects.
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Phase


cdef void prepare_roles(Dealer* dealer) noexcept nogil
cdef void show_card(Dealer* dealer, int seat, int card) noexcept nogil
cdef void put_out(Dealer* dealer, int seat) noexcept nogil
cdef bint deal_singly(Dealer* dealer, const Phase* phase) noexcept nogil
cdef void apply_swap(Dealer* dealer, int role) noexcept nogil
