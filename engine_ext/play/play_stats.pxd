# How a bot plays, counted as cheaply as can be: a histogram now, and the sums once for a block.
from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.state cimport RAISE, Move, Public

cdef enum:                      # Marks on a seat's hand. A move's kind is its own mark.
    CALLED_FIRST_ROUND = 1
    RAISED_FIRST_ROUND = 2
    AT_SHOWDOWN = 4
    CAME_OUT_AHEAD = 8
    WAS_ALL_IN = 16
    MARKS = 32


cdef struct PlayStats:             # Of one place in the line-up, in one game.
    int64_t hands[MARKS]
    int64_t moves[RAISE + 1]                # After the first round, by `deed`.
    int64_t chips[MAX_SEATS][2]             # By seats from the button, and by showdown.
    int64_t luck
    int bot                                 # Places that hold the same bot have the same number.
    double squares                          # Of what that bot won in a hand, at all its seats.
    # Kept only where stacks carry over.
    int64_t dealt[MAX_SEATS]                # Hands, by seats from the button.
    int64_t bets_won                        # In an event: in the parts of a bet that luck is in.


cdef inline int deed(const Public* public, Move move) noexcept nogil:
    """CALL or RAISE for a bet that puts chips in by choice, and otherwise 0."""
    return move.kind & (RAISE | faces_bet(public))


cdef inline int64_t hands_with(const PlayStats* play_stats, int any_of, int all_of) noexcept:
    cdef int64_t count = 0
    cdef int marks
    for marks in range(MARKS):
        if marks & any_of and marks & all_of == all_of:
            count += play_stats.hands[marks]
    return count
