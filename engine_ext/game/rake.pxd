from engine_ext.game.dealer cimport Dealer


cdef void settle_with_rake(Dealer* dealer) noexcept nogil
