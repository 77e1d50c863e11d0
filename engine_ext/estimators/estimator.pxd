# An estimator watches each hand and says how much of each seat's result was luck. The rates are
# the chips less that luck, so it must average zero whatever the bots do.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move
from engine_ext.ranking.shared_samples cimport SharedSamples

cdef enum:
    LUCK_PER_BET = 1 << 16      # Luck is counted in this many parts of a small bet.

cdef enum:
    FIRST_DEAL = -2             # In place of a move's kind: a hand's first cards were dealt.


cdef struct Estimate:           # What an estimator works on, at one table.
    uint64_t key                # Of this deal's random numbers. All its seatings have the same.
    int64_t gained[MAX_SEATS]   # Each seat's luck in this hand. It is zero when the hand starts.
    void* state                 # The estimator's own `state_size` bytes, which are zero at first.
    SharedSamples* shared       # The table's, or NULL.


# The hooks cannot change the hand, so play is the same with any estimator or with none. A table
# plays its blocks in any order, so nothing that a hook keeps from one hand may affect the next.
cdef struct Estimator:
    const char* column          # Its column in the ledger, and its key among a config's revisions.
    int revision                # Raise it when any hand's luck would come out otherwise.
    size_t state_size
    # The table has a new game. If this returns False, no other hook is called in that game.
    bint (*start_game)(Estimate* estimate, const Dealer* dealer) noexcept nogil
    # The posts are in, and no card is dealt. `after_move` comes next, with FIRST_DEAL.
    void (*start_hand)(Estimate* estimate, const Dealer* dealer) noexcept nogil
    void (*before_move)(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil
    # The hand has run on to its next decision, or to its end.
    void (*after_move)(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil


cdef class EstimatorHandle:
    cdef Estimator estimator


# An estimator's module keeps what this returns in a variable named ESTIMATOR.
cdef EstimatorHandle handle_of(Estimator estimator)
# `apply_move`, between the estimator's two hooks.
cdef void apply_watched_move(
    const Estimator* estimator, Estimate* estimate, Dealer* dealer, Move move
) noexcept nogil
