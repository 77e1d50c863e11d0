# A name for all that a seat knows of its hand. Seats are counted from the button, and cards that
# came together are a set, unless the key is `literal`. Saved strategies depend on every hash.
from libc.stdint cimport uint64_t

from engine_ext.game.events cimport Log
from engine_ext.game.view cimport View


cdef uint64_t key_hash(const View* view, const Log* log, bint literal) noexcept nogil
cdef str key_text(const View* view, const Log* log)
