from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.game cimport Game
from engine_ext.estimators.estimator cimport EstimatorHandle
from engine_ext.runners.look_ahead cimport LookAhead
from engine_ext.runners.packing cimport RowPacker
from engine_ext.runners.python_seat cimport PythonSeat, Host
from engine_ext.runners.recorder cimport Label, Recorder
from engine_ext.bots.native cimport Policy, Strategy
from engine_ext.game.state cimport Move, Setup
from engine_ext.play.button cimport Positions
from engine_ext.play.play_stats cimport PlayStats
from engine_ext.play.leak_counts cimport LeakCounts
from engine_ext.play.lines cimport Lines
from engine_ext.play.match cimport Schedule, Seatings, plan_sitting
from engine_ext.play.move_log cimport MoveLog, MoveReader
from engine_ext.play.table cimport Player, Table
from engine_ext.ranking.shared_samples cimport SharedSamples


# On a tape a bet's options come before it, each with its weight times this added to its kind.
cdef enum:
    TAPED_WEIGHT = 256


cdef struct Tape:               # A strategy that makes the moves that a BatchRunner found.
    Strategy strategy
    const Move* move            # The next, or NULL if there is no tape.
    Policy chances              # Of the latest.


cdef struct Replay:             # A strategy that makes every seat's moves from a move log.
    Strategy strategy
    Table* table
    MoveReader reader
    Move latest


cdef class TableRunner:
    cdef Table table
    cdef Host host
    cdef Label label
    cdef Schedule schedule
    cdef readonly Recorder recorder
    cdef object call_slot       # Held, since the host points into it.
    cdef list entrants
    cdef list py_seats          # By seat, in the hand in play.
    cdef LookAhead look_ahead
    cdef bint has_python
    cdef bint needs_log         # Some native entrant does.
    cdef EstimatorHandle estimator  # None if luck is not measured.
    cdef str row_kind, luck_column  # As `row_columns` takes them.
    cdef RowPacker packer
    cdef const Strategy** strategies  # By entrant. A Python bot has NULL.
    cdef tuple games
    cdef int game_count, dealt_in
    cdef int64_t game_hands
    cdef uint64_t deck_key      # Of the deals that matchups share.
    cdef public bint keeps_moves
    cdef public bint counts_leaks  # Set it before the first row.
    cdef public int64_t row_end  # Where the row really ends, if only its start is played; else 0.
    cdef Lines lines
    cdef SharedSamples shared   # Those of one block's deals, which are told by its first hand
    cdef int64_t shared_first   # and the table's deck key.
    # The rest are for the row in play.
    cdef Tape tape
    cdef MoveLog move_log
    cdef LeakCounts leak_counts
    cdef Replay replay
    cdef bint is_replaying
    cdef int64_t seatings_from, seatings_below
    cdef int places
    cdef int* lineup
    cdef PlayStats* play_stats  # By place in the line-up, and then by game.
    cdef int64_t record_from, record_below, hands_dealt
    cdef int64_t top_hand       # The number of the first hand with the tally's `top_pot`.
    cdef dict columns           # The format's own, each a list of numbers, by name.

    cdef int play_hands(self, int64_t first, int64_t end) except -1
    cdef int set_game(self, int level, int game, int dealt_in) except -1
    cdef PythonSeat admit(self, int place, int seat, uint64_t key)
    cdef int serve_table(self) except -1
    cdef Setup* set_hand(self, const Positions* positions, int level, int game) except NULL
    cdef int play_hand(self, int button, int64_t deal) except -1


# `last` is the game that the table had, or None.
cdef void put_game(Table* table, Game game, Game last) noexcept


cdef inline int game_at(TableRunner runner, int64_t turn) noexcept:
    if runner.game_count == 1:
        return 0
    return turn // runner.game_hands % runner.game_count


cdef inline int use_game(TableRunner runner, int level, int game, int dealt_in) except -1:
    cdef const Label* label = &runner.label
    if label.level != level or label.game != game or runner.dealt_in != dealt_in:
        return runner.set_game(level, game, dealt_in)
    return 0


cdef inline int seat_player(TableRunner runner, int seat, int place, PythonSeat py_seat) except -1:
    cdef Player* player = &runner.table.player[seat]
    runner.label.entrant[seat] = runner.lineup[place]
    runner.leak_counts.place[seat] = place
    player.strategy = runner.strategies[runner.lineup[place]]
    player.play_stats = &runner.play_stats[place * runner.game_count + runner.label.game]
    if runner.has_python:
        runner.py_seats[seat] = py_seat
        if py_seat is None and player.strategy == NULL:
            player.strategy = &runner.tape.strategy
    if runner.is_replaying:
        player.strategy = &runner.replay.strategy
    return 0


cdef inline void start_seating(TableRunner runner, const Seatings* walk) noexcept:
    cdef int64_t end = max(walk.end, runner.row_end)
    runner.host.number_offset = walk.seating if runner.schedule.duplicate else 0
    runner.host.match_hands = plan_sitting(&runner.schedule, walk.match, walk.seating, end).hands


cdef inline tuple players_of(TableRunner runner):
    return tuple([runner.label.player[seat] for seat in range(runner.table.seats)])
