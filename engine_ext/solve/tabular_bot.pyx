"""A native bot that looks up each view of a small game in a table."""
cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t

from engine_ext.bots.choices cimport default_move
from engine_ext.bots.native cimport MAX_OPTIONS, Memory, Policy, Strategy, add_option, draw_stated
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.cards.bits cimport count_bits
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.state cimport ARRANGING, CALL, DRAWING, FATAL_ROLE, is_betting
from engine_ext.game.view cimport View
from engine_ext.game.view_key cimport key_hash
from engine_ext.solve.arrays cimport address_of

import numpy as np

MOST_OPTIONS = MAX_OPTIONS
WHOLE_WEIGHT = 1 << 27          # Of one move at most, so that a view's fit in 32 bits together.


cdef struct Table:
    int views
    bint literal
    const uint64_t* key         # In rising order.
    const int32_t* start        # Each view's first option, and the end of the last.
    const int8_t* kind
    const int64_t* amount
    const uint32_t* weight


cdef int find_view(const Table* table, uint64_t key) noexcept nogil:
    """Its number, or -1."""
    cdef int low = 0, high = table.views, middle
    while low < high:
        middle = low + (high - low) // 2
        if table.key[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < table.views and table.key[low] == key else -1


cdef bint can_choose(const View* view, Move move) noexcept nogil:
    cdef const Public* public = view.public
    if move.kind != CHOOSE or public.decision == ARRANGING:
        return False
    if public.decision == SWAPPING:
        return move.amount <= FATAL_ROLE
    if move.amount >> view.hole.count:
        return False
    return public.decision == DRAWING or count_bits(move.amount) == public.to_choose


cdef void look_up(
    const Strategy* strategy, const View* view, Memory* memory, Policy* policy
) noexcept nogil:
    """The file may be anybody's, so its moves are checked."""
    cdef const Table* table = <const Table*>strategy.data
    cdef int found = find_view(table, key_hash(view, memory.log, table.literal)), option
    cdef Move move
    if found >= 0:
        for option in range(table.start[found], table.start[found + 1]):
            move = Move(table.kind[option], table.amount[option])
            if is_betting(view.public):
                if is_legal_bet(view.public, move):
                    add_option(policy, as_meant(view.public, move), table.weight[option])
            elif can_choose(view, move):
                move = move if table.literal else at_own_places(view.public, view.hole, move)
                add_option(policy, move, table.weight[option])
    if not policy.count:
        add_option(policy, default_move(view), 1)


cdef object checked(arrays, str name, dtype, Py_ssize_t size):
    """With room for one more, so that even an empty one has an address."""
    array = arrays[name]
    if array.dtype != dtype or array.ndim != 1 or len(array) != size:
        raise ValueError(f"its {name} have the wrong type or size")
    return np.concatenate([array, np.zeros(1, dtype)])


@cython.auto_pickle(False)
cdef class TabularBot(NativeBot):
    """A bot with a list of weighted moves for each view. Raises ValueError for unsound arrays."""

    cdef Table table
    cdef tuple arrays           # Those that `table` points into.

    def __init__(self, arrays):
        keys = checked(arrays, "keys", np.uint64, arrays["keys"].size)
        starts = checked(arrays, "starts", np.int32, len(keys))
        kinds = checked(arrays, "kinds", np.int8, int(starts[-2]))
        amounts = checked(arrays, "amounts", np.int64, int(starts[-2]))
        weights = checked(arrays, "weights", np.uint32, int(starts[-2]))
        options = np.diff(starts[:-1].astype(np.int64))
        if starts[0] or (options < 0).any() or (options > MAX_OPTIONS).any():
            raise ValueError("a view has too many or too few moves")
        if (keys[1:-1] <= keys[:-2]).any():
            raise ValueError("its keys are out of order")
        if (weights > WHOLE_WEIGHT).any() or (amounts < 0).any() or amounts[kinds <= CALL].any():
            raise ValueError("a move or its weight is out of range")
        self.arrays = keys, starts, kinds, amounts, weights
        self.table = Table(
            len(keys) - 1, checked(arrays, "literal", np.bool_, 1)[0],
            <uint64_t*>address_of(keys, "uint64", keys.shape),
            <int32_t*>address_of(starts, "int32", starts.shape),
            <int8_t*>address_of(kinds, "int8", kinds.shape),
            <int64_t*>address_of(amounts, "int64", amounts.shape),
            <uint32_t*>address_of(weights, "uint32", weights.shape),
        )
        self.strategy.decide = self.strategy.choose = draw_stated
        self.strategy.policy, self.strategy.data = look_up, &self.table
        self.strategy.needs_log = True
