# The betting abstraction: every way that a heads-up hand can go with a few sizes of bet.
from libc.stdint cimport int32_t, int64_t, uint32_t

from engine_ext.bots.native cimport ONE
from engine_ext.cards.card cimport Cards
from engine_ext.ranking.high cimport table_value

cdef enum:
    MOST = 3                    # After FOLD, CALL and RAISE: the largest raise that is allowed.
    MAX_SHARE = 1 << 30

cdef enum:                      # Whose hand is the better.
    BUTTON_WINS, OTHER_WINS, TIE
    OUTCOMES


cdef struct Node:               # A row of the array that `grow_tree` gives.
    int32_t first, count        # Its children, if any: a fold, a call, and raises that rise.
    int32_t player              # Who is to act: 0 for the button.
    int32_t round
    int32_t kind                # Of the move that led here,
    int32_t share               # and what it added to a call, in fractions of the pot after a call.


cdef class BettingTree:
    cdef object nodes, starts   # Held, since `node` and `start` point into them.
    cdef const Node* node
    # A table has a cell for each move of each bucket of each node. This is a node's first.
    cdef const int64_t* start
    cdef readonly int64_t cells, information_sets
    cdef readonly bint has_later_rounds  # Whether anyone ever acts after the flop is dealt.


cdef inline int32_t share_of_pot(int64_t added, int64_t pot) noexcept nogil:
    pot = max(pot, 1)
    return min((added * ONE + pot // 2) // pot, <int64_t>MAX_SHARE)


cdef inline int outcome_of(const Cards* holes, const Cards* board) noexcept nogil:
    """`holes` are the button's cards, and then the other player's."""
    cdef uint32_t button = table_value(holes[0].key + board.key, holes[0].mask | board.mask)
    cdef uint32_t other = table_value(holes[1].key + board.key, holes[1].mask | board.mask)
    return BUTTON_WINS if button > other else OTHER_WINS if other > button else TIE
