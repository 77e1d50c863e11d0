# A row's hands and chips, broken down: each seat's hand goes into one cell of each breakdown.
#
# Runs save these counts by the cells' numbers, so no cell may change its meaning.
from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS, RANKS
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move, Setup

cdef enum:
    FLOP_STREETS = 4
    ROUNDS = 8                  # The last stands for all later ones too.
    RANK_PATTERNS = 2 * RANKS + 2
    SUIT_PATTERNS = 5
    POT_SIZES = 7

cdef enum:                      # Cells. One that has several after it is the first of its kind.
    # A tracker's figures. Their `hands` are the chances, and their `chips` the chances taken.
    THREE_BET, FOLD_TO_THREE_BET, CBET, FOLD_TO_CBET
    NOT_COUNTED                 # All the hands of a row whose counts are lost.
    FACED_NONE, FACED_HALF_POT, FACED_POT, FACED_OVERBET, FACED_ALL_IN
    NO_POT, POT
    SHOWDOWN_STREET = POT + POT_SIZES
    FLOP_STREET = SHOWDOWN_STREET + 1
    ROUND = FLOP_STREET + FLOP_STREETS
    SMALL_BLIND = ROUND + ROUNDS
    BIG_BLIND = SMALL_BLIND + 1
    BEFORE_BUTTON = BIG_BLIND + 1           # Plus the seats between, so this is the button's.
    AFTER_BUTTON = BEFORE_BUTTON + MAX_SEATS    # From one seat on, in a game without two blinds.
    TWO_CARDS = AFTER_BUTTON + MAX_SEATS - 1    # As in a grid, with the suited ones on one side.
    NO_CARD = TWO_CARDS + RANKS * RANKS
    ONE_CARD = NO_CARD + 1
    MORE_CARDS = ONE_CARD + RANKS
    OPPONENT = MORE_CARDS + RANK_PATTERNS * SUIT_PATTERNS   # Plus its place in the line-up.


cdef struct Count:
    int64_t hands, chips


cdef struct LeakCounts:
    Count* count                # By cell, and then by place in the line-up.
    int places, cells           # An event has only the tracker's cells, since it pays no chips.
    int place[MAX_SEATS]
    # The rest is of the hand in play.
    bint has_begun
    int round, street           # Those of the latest bet, and its street's cell.
    int raises                  # In that round, with its first bet.
    int opener, aggressor       # The first and the last to raise in the first round.
    bint has_cbet
    int start[MAX_SEATS]        # These three are cells.
    int faced[MAX_SEATS]
    int folded_on[MAX_SEATS]


cdef void clear_counts(LeakCounts* counts) noexcept nogil
# Call this before each move is made.
cdef void count_move(LeakCounts* counts, const Dealer* dealer, Move move) noexcept nogil
cdef void count_hand(LeakCounts* counts, const Dealer* dealer, const Setup* setup) noexcept nogil
# For each cell that has hands: the step from the last such, and each place's hands and chips.
# Numbers are written as in a move log, and chips with their sign as the lowest bit.
cdef bytes packed_counts(const LeakCounts* counts)
