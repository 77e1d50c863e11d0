# A table plays a sitting: a run of deals with the same bots in the same seats. It is resumable:
# `run_table` returns whenever it needs something from outside.
from libc.stdint cimport int64_t, uint8_t, uint64_t

from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport Deck
from engine_ext.estimators.estimator cimport Estimate, Estimator
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move, Public, Setup
from engine_ext.game.view cimport View
from engine_ext.play.leak_counts cimport LeakCounts
from engine_ext.play.move_log cimport MoveLog
from engine_ext.play.play_stats cimport PlayStats

cdef enum:                      # Why `run_table` returned.
    SITTING_OVER
    NEEDS_MOVE                  # The actor is not native. Answer with `give_move`.
    HAND_ENDED                  # Only with `report_hands`.
    PAUSED                      # Now and then, so that a long sitting can be interrupted.
    ILLEGAL_MOVE                # By a native bot, which is a fault of ours, or from a move log.

cdef enum:
    UNPREPARED, POSTED, AT_FIRST_BET


cdef struct Player:
    const Strategy* strategy    # NULL for a bot that is not native.
    View view
    Memory memory
    PlayStats* play_stats
    int marks                   # On this hand, so far.


cdef struct Sitting:
    int64_t hands               # Still to start.
    int64_t deal, deal_step     # The next deal's number, and the step to the one after.
    int button, button_step


cdef struct Tally:
    int64_t decisions
    uint64_t actions            # A hash of every move, and of every hand's result.
    int64_t at_risk             # The most that a seat bet in one hand, called or not.
    int64_t top_pot, next_pot   # The two biggest. In a game with no pot, the biggest wins.
    int64_t top_deal            # Of the first hand with `top_pot`.


cdef struct Table:
    Dealer dealer
    int seats
    bint in_hand, report_hands
    bint has_protected
    int prepared                # How far each `start` has got from its `setup`.
    int64_t held_back[MAX_SEATS]  # Under all-in protection, until the hand ends.
    uint64_t deck_key, bot_key
    int64_t deal                # The one in play.
    Sitting sitting
    Tally tally
    MoveLog* moves              # NULL unless they are kept.
    size_t first_move           # Where the hand in play begins among them.
    LeakCounts* leaks           # NULL unless they are counted.
    Deck fresh_deck
    Player player[MAX_SEATS]
    Setup setup[MAX_SEATS]      # For each place of the button.
    Public start[MAX_SEATS]
    const Estimator* estimator  # NULL if no luck is measured in this game.
    bint counts_squares         # Luck is measured in the run, if not in this game.
    uint64_t luck_key
    Estimate estimate
    MoveLog notes               # Of a hand to be reported: each one's `entry`, seat and text.


# For stacks that are reset each hand. The dealer's rules and `seats` must be in place.
cdef void fill_setups(Table* table, const int64_t* stacks) noexcept nogil
# Works out once how each hand starts. Call it only if the setups and the estimator will stay.
cdef void prepare_starts(Table* table) noexcept nogil
cdef int run_table(Table* table) noexcept nogil
# Returns False, with nothing changed, if the move is illegal.
cdef bint give_move(Table* table, Move move) noexcept nogil
# Gives the actor all-in protection, in place of the bet that it was asked for.
cdef void give_protection(Table* table) noexcept nogil
# Keeps the note of a seat's latest move, which was made when the hand's log had `entry` entries.
cdef void keep_note(
    Table* table, int seat, size_t entry, const uint8_t* text, size_t size
) noexcept nogil
