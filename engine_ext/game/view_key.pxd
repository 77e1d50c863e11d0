# A name for all that a seat knows of its hand. Seats are counted from the button, and cards that
# came together are a set, unless the key is `literal`. Saved strategies depend on every hash.
from libc.stdint cimport uint64_t

from engine_ext.cards.bits cimport count_bits
from engine_ext.game.events cimport DEALT_BOARD, DEALT_DOWN, DEALT_UP, Log
from engine_ext.game.rules cimport Rules
from engine_ext.game.view cimport View


cdef uint64_t key_hash(const View* view, const Log* log, bint literal) noexcept nogil
cdef str key_text(const View* view, const Log* log)


cdef inline size_t first_reshuffled(const Rules* rules, const Log* log) noexcept nogil:
    """The first entry with a card from the muck, or else the end of the log.

    From its event on, order counts: it can tell which of the cards somebody threw away.
    """
    cdef int stock = count_bits(rules.deck)
    cdef size_t index
    for index in range(log.count if rules.reshuffles else 0):
        stock -= log.entry[index].kind in (DEALT_DOWN, DEALT_UP, DEALT_BOARD)
        if stock < 0:
            return index
    return log.count
