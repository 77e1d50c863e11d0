from libc.stdint cimport int64_t

from engine_ext.game.dealer cimport Dealer


# Treat the seat that is to bet as all in, and play to the next decision. Returns the chips taken
# from its stack, which it must get back when the hand is over.
cdef int64_t protect_actor(Dealer* dealer) noexcept nogil
