"""From a block's counts to its row, in the order of `tournament.records.rows.row_type`."""
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memset

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.state cimport CALL, RAISE
from engine_ext.play.play_stats cimport (
    AT_SHOWDOWN, CALLED_FIRST_ROUND, CAME_OUT_AHEAD, MARKS, RAISED_FIRST_ROUND, WAS_ALL_IN,
    hands_with,
)
from engine_ext.estimators.luck cimport LUCK_PER_BET


cdef inline int64_t* add(int64_t* cell, const Shape* shape, int64_t value) noexcept:
    """And step to the same place in the next column."""
    cell[0] += value
    return cell + shape.places


cdef void add_play_stats(
    int64_t* cell, const PlayStats* play_stats, const Shape* shape, int game
) noexcept:
    cdef int64_t won = 0, shown = 0, hands = 0, bets = play_stats.bets_won
    cdef int index
    for index in range(shape.positions or MAX_SEATS):
        won += play_stats.chips[index][0] + play_stats.chips[index][1]
        shown += play_stats.chips[index][1]
    for index in range(MARKS):
        hands += play_stats.hands[index]
    cell = add(cell, shape, won)
    cell = add(cell, shape, play_stats.luck)
    cell = add(cell, shape, hands_with(play_stats, CALLED_FIRST_ROUND | RAISED_FIRST_ROUND, 0))
    cell = add(cell, shape, hands_with(play_stats, RAISED_FIRST_ROUND, 0))
    cell = add(cell, shape, play_stats.moves[<int>RAISE])
    cell = add(cell, shape, play_stats.moves[<int>CALL])
    cell = add(cell, shape, hands_with(play_stats, AT_SHOWDOWN, 0))
    cell = add(cell, shape, hands_with(play_stats, AT_SHOWDOWN, CAME_OUT_AHEAD))
    cell = add(cell, shape, hands_with(play_stats, WAS_ALL_IN, 0))
    cell = add(cell, shape, shown)
    for index in range(shape.positions):
        cell = add(cell, shape, play_stats.chips[index][0] + play_stats.chips[index][1])
    if shape.stacks_carry:
        cell = add(cell, shape, hands)
        for index in range(shape.positions):
            cell = add(cell, shape, play_stats.dealt[index])
    if shape.games > 1:
        if shape.small_bet:
            bets = won // shape.small_bet * LUCK_PER_BET - play_stats.luck
            bets += won % shape.small_bet * LUCK_PER_BET // shape.small_bet
        cell = add(cell + 3 * game * shape.places, shape, hands)
        add(add(cell, shape, won), shape, bets)


cdef bytes packed_row(const Tally* tally, const PlayStats* play_stats, Shape shape):
    """After the first three numbers, each column has one for each place in the line-up."""
    cdef int columns = 10 + shape.positions + shape.stacks_carry * (1 + shape.positions)
    cdef int place, game
    columns += 3 * shape.games * (shape.games > 1)
    cdef size_t size = (3 + columns * shape.places) * sizeof(int64_t)
    packed = PyBytes_FromStringAndSize(NULL, size)
    cdef int64_t* row = <int64_t*>memset(PyBytes_AS_STRING(packed), 0, size)
    row[0], row[1], row[2] = tally.decisions, <int64_t>tally.actions, tally.at_risk
    for place in range(shape.places):
        for game in range(shape.games):
            add_play_stats(&row[3 + place], &play_stats[place * shape.games + game], &shape, game)
    return packed
