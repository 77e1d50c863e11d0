# What a table notes of each hand and each move, whether the stepper plays it or it follows a line.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.bits cimport bit, rarely, several
from engine_ext.cards.rng cimport subkey
from engine_ext.game.state cimport Move, Public
from engine_ext.game.view cimport seat_luck
from engine_ext.play.play_stats cimport AT_SHOWDOWN, CAME_OUT_AHEAD, WAS_ALL_IN, deed
from engine_ext.play.table cimport Player, Sitting, Table, Tally


cdef inline void seed_players(Table* table, int seats) noexcept nogil:
    """For the sitting's next deal."""
    cdef uint64_t bots_key = subkey(table.bot_key, table.sitting.deal)
    cdef Player* player
    cdef int seat
    for seat in range(seats):
        player = &table.player[seat]
        player.view.luck = player.memory.stream.state = seat_luck(bots_key, seat)
        player.memory.situation = player.marks = 0


cdef inline void step_sitting(Sitting* sitting, int seats) noexcept nogil:
    sitting.hands -= 1
    sitting.deal += sitting.deal_step
    sitting.button += sitting.button_step
    sitting.button *= sitting.button < seats


cdef inline void next_deal(Table* table) noexcept nogil:
    """The sitting's next deal is now the one in play."""
    table.deal = table.sitting.deal
    step_sitting(&table.sitting, table.seats)


cdef inline void add_to_hash(Tally* tally, uint64_t word) noexcept nogil:
    tally.actions = ((tally.actions << 23 | tally.actions >> 41) + word + 1) * 0x9FB21C651E98DF25ULL


cdef inline void tally_move(Table* table, int seat, Move move) noexcept nogil:
    table.tally.decisions += 1
    add_to_hash(&table.tally, <uint64_t>move.amount << 8 | move.kind << 4 | seat)


cdef inline void tally_risk(Tally* tally, const Public* public, int64_t total) noexcept nogil:
    """The actor's bets in this hand come to `total`. Chips that nobody can match are safe."""
    cdef int seat
    for seat in range(public.seats):
        if seat != public.actor and public.live & bit(seat):
            tally.at_risk = max(tally.at_risk, min(total, public.paid[seat] + public.stack[seat]))


cdef inline void tally_stake(Table* table, const Public* public, Move move) noexcept nogil:
    if rarely(public.base + move.amount > table.tally.at_risk):
        tally_risk(&table.tally, public, public.base + move.amount)


cdef inline void tally_bet(
    Table* table, Player* player, const Public* public, Move move
) noexcept nogil:
    """Arithmetic, because a branch on the round cannot be predicted."""
    cdef int kind = deed(public, move), is_late = public.round != 0
    player.play_stats.moves[kind] += is_late
    player.marks |= kind & (is_late - 1)
    tally_stake(table, public, move)


cdef inline int end_marks(const Public* public, int seat, int64_t won) noexcept nogil:
    cdef int is_live = public.live >> seat & 1
    return (
        (is_live & several(public.live)) * AT_SHOWDOWN + (won > 0) * CAME_OUT_AHEAD
        + (is_live & ~(public.active >> seat)) * WAS_ALL_IN
    )


cdef inline void tally_seat(
    Table* table, int seat, size_t position, int64_t won, int marks
) noexcept nogil:
    cdef Player* player = &table.player[seat]
    add_to_hash(&table.tally, won)
    player.play_stats.chips[position][(marks & AT_SHOWDOWN) != 0] += won
    player.play_stats.hands[player.marks + marks] += 1


cdef inline int64_t pot_of(const Table* table, const Public* public) noexcept nogil:
    """Of a hand that has ended. In a game with no pot, it is the biggest win."""
    cdef int64_t pot = public.dead
    cdef int seat
    for seat in range(public.seats):
        pot += public.paid[seat]
    if rarely(not pot):
        for seat in range(public.seats):
            pot = max(pot, public.stack[seat] - table.setup[public.button].stack[seat])
    return pot


cdef inline void tally_pot(Table* table, int64_t pot) noexcept nogil:
    cdef Tally* tally = &table.tally
    if rarely(pot > tally.next_pot):
        tally.next_pot = min(pot, tally.top_pot)
        if pot > tally.top_pot:
            tally.top_pot, tally.top_deal = pot, table.deal


cdef inline void tally_result(Table* table, const Public* public) noexcept nogil:
    cdef const int64_t* started_with = &table.setup[public.button].stack[0]
    cdef size_t seats = table.seats, seat, position = seats - public.button
    cdef int64_t won
    for seat in range(seats):
        won = public.stack[seat] - started_with[seat]
        position = 0 if position == seats else position
        tally_seat(table, seat, position, won, end_marks(public, seat, won))
        position += 1
    tally_pot(table, pot_of(table, public))
