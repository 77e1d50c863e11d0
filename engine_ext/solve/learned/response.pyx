"""The learned response as a native bot. It plays from its own view, in integers."""
cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from engine_ext.bots.choices cimport choose_well
from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport Tables
from engine_ext.cards.rng cimport below
from engine_ext.game.state cimport CALL, Move
from engine_ext.game.view cimport View
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.learned.situation cimport LEVELS, Holdings, Keys, find_keys
from engine_ext.solve.learned.slots cimport SLOTS, move_in, random_slot, story_after

import numpy as np


cdef struct Book:
    const uint64_t* keys        # In rising order.
    const uint8_t* slots
    size_t count
    uint32_t explores           # In so many of 100 decisions it makes a random move.
    Holdings holdings


cdef int slot_for(const Book* book, const Keys* keys) noexcept nogil:
    cdef size_t low, high, middle
    cdef int level
    for level in reversed(range(LEVELS)):
        low, high = 0, book.count
        while low < high:
            middle = (low + high) // 2
            if book.keys[middle] < keys.at[level]:
                low = middle + 1
            else:
                high = middle
        if low < book.count and book.keys[low] == keys.at[level]:
            return book.slots[low]
    return CALL


cdef Move respond(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil:
    cdef Book* book = <Book*>strategy.data
    cdef Keys keys
    cdef int slot
    if below(&memory.stream, 100) < book.explores:
        slot = random_slot(&memory.stream)
    elif book.count:
        find_keys(&keys, view, memory.situation, <const Tables*>memory.tables, &book.holdings)
        slot = slot_for(book, &keys)
    else:
        slot = CALL
    cdef Move move = move_in(view.public, slot)
    memory.situation = story_after(memory.situation, view.public, move)
    return move


@cython.final
@cython.auto_pickle(False)
cdef class Response(NativeBot):
    """Plays the slots that a Learner found. Raises ValueError for arrays that cannot be those."""

    cdef Book book
    cdef object keys, slots     # Held, since `book` points into them.

    def __init__(self, keys, slots, explores):
        self.keys, self.slots = keys, slots
        if len(keys) != len(slots) or np.any(slots >= SLOTS) or np.any(keys[1:] <= keys[:-1]):
            raise ValueError("its keys and moves do not fit")
        self.book.count, self.book.explores = len(keys), explores
        self.book.keys = <uint64_t*>address_of(keys, "uint64", (len(keys),))
        self.book.slots = <uint8_t*>address_of(slots, "uint8", (len(keys),))
        self.strategy.decide, self.strategy.choose = respond, choose_well
        self.strategy.data, self.strategy.needs_tables = &self.book, True
        self.strategy.style.samples = 1  # It samples its equity, so is too slow to ask for a range.
