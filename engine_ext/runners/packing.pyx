"""From a block's counts to its row, as `row_layout` lays it out."""
cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memset

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.estimators.estimator cimport LUCK_PER_BET
from engine_ext.game.state cimport CALL, RAISE
from engine_ext.play.play_stats cimport (
    AT_SHOWDOWN, CALLED_FIRST_ROUND, CAME_OUT_AHEAD, MARKS, RAISED_FIRST_ROUND, WAS_ALL_IN,
    hands_with,
)

from collections import defaultdict
from math import prod

from engine_ext.runners.row_layout import FITTED, GAME_STATS, PER_SQUARED_BET, row_columns

cdef enum:
    ABSENT = -1
    NOT_COUNTED = -1

cdef int PER_SQUARE = PER_SQUARED_BET


cdef void add_play_stats(
    RowPacker packer, int64_t* cell, const PlayStats* stats, int game, int64_t small_bet
) noexcept:
    """Add one place's counts in one game. `cell` is the row, moved along by that place."""
    cdef const Offsets* at = &packer.at
    cdef int64_t won = 0, shown = 0, hands = 0, bets = stats.bets_won
    cdef int index
    for index in range(MAX_SEATS):
        won += stats.chips[index][0] + stats.chips[index][1]
        shown += stats.chips[index][1]
    for index in range(MARKS):
        hands += stats.hands[index]
    cell[at.chips] += won
    cell[at.luck] += stats.luck
    if at.fitted != ABSENT:
        cell[at.fitted] += stats.luck
        cell[at.trial] += stats.luck
    cell[at.vpip] += hands_with(stats, CALLED_FIRST_ROUND | RAISED_FIRST_ROUND, 0)
    cell[at.pfr] += hands_with(stats, RAISED_FIRST_ROUND, 0)
    cell[at.raises] += stats.moves[<int>RAISE]
    cell[at.calls] += stats.moves[<int>CALL]
    cell[at.showdowns] += hands_with(stats, AT_SHOWDOWN, 0)
    cell[at.showdown_wins] += hands_with(stats, AT_SHOWDOWN, CAME_OUT_AHEAD)
    cell[at.all_ins] += hands_with(stats, WAS_ALL_IN, 0)
    cell[at.showdown_chips] += shown
    if at.dealt_in != ABSENT:
        cell[at.dealt_in] += hands
    if at.chips_0 != ABSENT:
        for index in range(packer.places):
            cell[at.chips_0 + index * packer.places] += (
                stats.chips[index][0] + stats.chips[index][1]
            )
    if at.hands_0 != ABSENT:
        for index in range(packer.places):
            cell[at.hands_0 + index * packer.places] += stats.dealt[index]
    if at.game_0_hands != ABSENT:
        if small_bet:
            bets = won // small_bet * LUCK_PER_BET - stats.luck
            bets += won % small_bet * LUCK_PER_BET // small_bet
        cell += game * packer.game_size
        cell[at.game_0_hands], cell[at.game_0_chips], cell[at.game_0_won] = hands, won, bets


cdef int64_t squares_of(const PlayStats* by_game, int games, double small_bet) noexcept:
    """In parts of a squared small bet, if so many fit in a column."""
    cdef double total = 0
    cdef int game
    for game in range(games):
        total += by_game[game].squares
    total = total / small_bet / small_bet * <double>PER_SQUARE + 0.5
    return <int64_t>total if total < 9e18 else NOT_COUNTED


@cython.auto_pickle(False)
cdef class RowPacker:
    """Writes each of a block's counts into the column that has its name."""

    def __cinit__(self, int places, str kind, int games, str luck):
        self.places, self.games, self.game_size = places, games, len(GAME_STATS) * places
        self.offsets = {}
        for name, shape in row_columns(places, kind, games, luck).items():
            self.offsets[name] = self.size
            self.size += prod(shape)
        measured = self.offsets["luck" if luck == FITTED else luck]
        self.at = defaultdict(lambda: ABSENT, self.offsets, luck=measured)

    cdef bytes pack(
        self, const Tally* tally, const PlayStats* play_stats, int64_t small_bet, dict own
    ):
        cdef size_t size = self.size * sizeof(int64_t)
        cdef int place, game, start
        packed = PyBytes_FromStringAndSize(NULL, size)
        cdef int64_t* row = <int64_t*>memset(PyBytes_AS_STRING(packed), 0, size)
        row[self.at.decisions], row[self.at.actions] = tally.decisions, <int64_t>tally.actions
        row[self.at.at_risk] = tally.at_risk
        row[self.at.top_pot], row[self.at.next_pot] = tally.top_pot, tally.next_pot
        for place in range(self.places):
            for game in range(self.games):
                add_play_stats(
                    self, &row[place], &play_stats[place * self.games + game], game, small_bet
                )
            if self.at.squares != ABSENT:
                row[self.at.squares + place] = (
                    squares_of(&play_stats[place * self.games], self.games, small_bet)
                    if self.has_squares else NOT_COUNTED
                )
        for name, values in own.items():
            start = self.offsets[name]
            for place, value in enumerate(values):
                row[start + place] = value
        return packed
