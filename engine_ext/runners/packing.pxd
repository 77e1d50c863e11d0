from libc.stdint cimport int64_t

from engine_ext.play.play_stats cimport PlayStats
from engine_ext.play.table cimport Tally


cdef struct Offsets:            # Where each of these columns starts in a row, or ABSENT.
    int decisions, actions, at_risk, chips, luck, fitted, trial, squares
    int top_pot, next_pot
    int vpip, pfr, raises, calls, showdowns, showdown_wins, all_ins, showdown_chips
    int dealt_in, chips_0, hands_0, game_0_hands, game_0_chips, game_0_won


cdef class RowPacker:
    cdef int places, games, size
    cdef int game_size          # From one game's column to the same column of the next game.
    cdef object offsets         # Of every column, by its name.
    cdef Offsets at
    cdef bint has_squares       # They are counted only beside luck, to keep the plain loop fast.

    # `small_bet` is 0 in an event, where it rises. `own` has the format's own columns, by name.
    cdef bytes pack(
        self, const Tally* tally, const PlayStats* play_stats, int64_t small_bet, dict own
    )
