"""Plays sit-and-gos and multi-table events.

A match is one draw for seats, played once for each bot in the line-up: each time every entrant's
chair goes to the next bot. In duplicate the cards are the same, by table and by round.
"""
cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.memory cimport allocate
from engine_ext.runners.table_runner cimport TableRunner, game_at, players_of, seat_player, use_game
from engine_ext.runners.python_seat cimport PythonSeat
from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport Stream, below, subkey
from engine_ext.game.state cimport Setup, seat_after
from engine_ext.play.button cimport Positions, move_button, move_dead_button
from engine_ext.play.floor cimport (
    Felt, Floor, balance_tables, draw_seats, free_chair, tables_needed
)
from engine_ext.estimators.estimator cimport LUCK_PER_BET
from engine_ext.play.places cimport Entrant, Exit, Finish, award_places, rank_at_table

from engine_ext.bindings.spec import BUY_IN
from engine_ext.bindings.values import EventState


@cython.final
@cython.auto_pickle(False)
cdef class EventRunner(TableRunner):
    """Plays blocks of events. Its one table deals for each table of the floor in turn."""

    cdef Floor floor
    cdef Entrant* entrant
    cdef Exit* exits            # Those who have gone out in this round.
    cdef int64_t* paid_to
    cdef int64_t* level_hands
    cdef int64_t* takings       # By place in the line-up: its entries, and then its prizes.
    cdef int* order
    cdef int entrants, tables, levels, exit_count, bots
    cdef int64_t stack, hand_numbers
    cdef list sitters           # The Python bots, by player.
    cdef object payouts, state
    cdef readonly bytes finishes  # Of the last row: for each event, each player's.

    def __cinit__(self, structure, _dealing, rules, *_):
        cdef int index
        self.row_kind = "events"
        self.places, self.entrants = rules.bots, rules.entrants
        self.stack, self.hand_numbers = structure.stacks[0], rules.hand_numbers
        self.floor.chairs, self.levels = len(structure.stacks), len(structure.level_hands)
        self.tables = tables_needed(self.entrants, self.floor.chairs)
        self.host.number_step = 0
        self.sitters = [None] * self.entrants
        self.payouts = tuple([prize / BUY_IN for prize in rules.prizes])
        self.floor.table = <Felt*>allocate(self.tables, sizeof(Felt))
        self.floor.open = <int*>allocate(self.tables, sizeof(int))
        self.entrant = <Entrant*>allocate(self.entrants, sizeof(Entrant))
        self.exits = <Exit*>allocate(self.entrants, sizeof(Exit))
        self.paid_to = <int64_t*>allocate(self.entrants + 1, sizeof(int64_t))
        self.level_hands = <int64_t*>allocate(self.levels, sizeof(int64_t))
        self.takings = <int64_t*>allocate(2 * self.places, sizeof(int64_t))
        self.order = <int*>allocate(self.places, sizeof(int))
        for index, prize in enumerate(rules.prizes + (0,) * (self.entrants - len(rules.prizes))):
            self.paid_to[index + 1] = self.paid_to[index] + prize
        for index in range(self.levels):
            self.level_hands[index] = structure.level_hands[index]

    def __dealloc__(self):
        PyMem_Free(self.floor.table)
        PyMem_Free(self.floor.open)
        PyMem_Free(self.entrant)
        PyMem_Free(self.exits)
        PyMem_Free(self.paid_to)
        PyMem_Free(self.level_hands)
        PyMem_Free(self.takings)
        PyMem_Free(self.order)

    cdef int play_hands(self, int64_t first, int64_t end) except -1:
        cdef int64_t event
        cdef Entrant* entrant
        cdef int player
        first, end = first + self.seatings_from, first + min(self.seatings_below, end - first)
        # Once bots are disqualified, those that are left repeat to fill the line-up.
        self.bots = len({self.lineup[place] for place in range(self.places)})
        memset(self.takings, 0, 2 * self.places * sizeof(int64_t))
        finishes = PyBytes_FromStringAndSize(NULL, (end - first) * self.entrants * sizeof(Finish))
        cdef Finish* finish = <Finish*>PyBytes_AS_STRING(finishes)
        for event in range(first, end):
            self.play_event(event)
            for player in range(self.entrants):
                entrant = &self.entrant[player]
                self.takings[entrant.place] += 1
                self.takings[self.places + entrant.place] += entrant.prize
                finish[0] = entrant.finish
                finish += 1
        self.finishes = finishes
        takings = [self.takings[cell] for cell in range(2 * self.places)]
        self.columns = {
            "entries": takings[:self.places],
            "prizes": takings[self.places:],
            "dealt": [self.hands_dealt],
            "first_event": [first],
        }
        return 0

    cdef void fill_field(self, int64_t match, int rotation, int64_t draw) noexcept:
        cdef Stream stream = Stream(subkey(self.schedule.order_key, match))
        cdef int index, other, turn = rotation % self.bots
        for index in range(self.bots):
            other = below(&stream, index + 1)
            self.order[index] = self.order[other]
            self.order[other] = index
        self.floor.stream.state = subkey(~self.schedule.order_key, draw)
        for index in range(self.entrants):
            other = below(&self.floor.stream, index + 1)
            self.entrant[index].place = self.entrant[other].place
            self.entrant[other].place = self.order[turn]
            turn = turn + 1 if turn + 1 < self.bots else 0
        draw_seats(&self.floor, self.entrants)

    cdef int register(self, uint64_t key) except -1:
        cdef const Felt* table
        cdef Entrant* entrant
        cdef int number, chair, player
        for number in range(self.tables):
            table = &self.floor.table[number]
            for chair in range(self.floor.chairs):
                if table.seated & bit(chair):
                    player = table.player[chair]
                    entrant = &self.entrant[player]
                    entrant.stack, entrant.had_big_blind = self.stack, False
                    entrant.finish = Finish(
                        self.lineup[entrant.place], number * self.floor.chairs + chair, 0, 0, 0
                    )
                    if self.has_python:
                        py_seat = self.admit(entrant.place, player, subkey(key, player))
                        self.sitters[player] = py_seat
        return 0

    cdef int play_event(self, int64_t event) except -1:
        cdef int64_t match = event // self.places, turn = 0, left = self.level_hands[0]
        cdef int64_t draw = match if self.schedule.duplicate else event
        cdef int64_t deal = draw * self.hand_numbers
        cdef int level = 0, index, number
        self.host.number_offset = event * self.hand_numbers
        self.fill_field(match, event - match * self.places, draw)
        self.register(subkey(~self.table.bot_key, deal))
        while self.floor.players > 1:
            if not left:
                level += 1
                if level == self.levels:
                    break
                left = self.level_hands[level]
            if self.has_python:
                self.state, self.host.hands_due = self.state_now(level, left), turn + 1
            self.exit_count = 0
            for index in range(self.floor.tables):
                number = self.floor.open[index]
                if self.floor.table[number].size > 1:
                    self.deal(number, level, game_at(self, turn), deal + number)
            if self.exit_count:
                self.award(self.floor.players)
                balance_tables(&self.floor)
            turn, left, deal = turn + 1, left - 1, deal + self.tables
        return self.award_by_chips()

    cdef object state_now(self, int level, int64_t left):
        stacks = tuple([self.entrant[player].stack for player in range(self.entrants)])
        return EventState(level + 1, left, self.entrants, self.floor.players, stacks, self.payouts)

    cdef inline Positions move_blinds(self, Felt* table) noexcept:
        cdef int big = seat_after(table.seated, table.markers.big), other
        if self.table.dealer.rules.blind_count < 2:
            return move_button(
                &table.markers, table.seated, &self.table.dealer.rules, self.game_count > 1
            )
        if table.size == 2 and self.entrant[table.player[big]].had_big_blind:  # At another table.
            other = seat_after(table.seated, big)
            big = big if self.entrant[table.player[other]].had_big_blind else other
        return move_dead_button(&table.markers, table.seated, big)

    cdef inline int deal(self, int number, int level, int game, int64_t deal) except -1:
        cdef Felt* table = &self.floor.table[number]
        cdef Entrant* entrant
        cdef PythonSeat py_seat
        cdef int seat, player
        use_game(self, level, game, table.size)
        cdef Positions positions = self.move_blinds(table)
        cdef Setup* setup = self.set_hand(&positions, level, game)
        for seat in range(setup.seats):
            self.label.player[seat] = player = table.player[self.label.chair[seat]]
            entrant = &self.entrant[player]
            entrant.had_big_blind = self.label.chair[seat] == positions.big
            entrant.finish.hands += 1
            setup.stack[seat] = entrant.stack
            py_seat = <PythonSeat>self.sitters[player] if self.has_python else None
            seat_player(self, seat, entrant.place, py_seat)
        if self.has_python:
            self.host.company = players_of(self), self.state
        self.label.table = number
        self.play_hand(setup.button, deal)
        self.host.number_offset += 1
        self.count_stacks(setup, number)
        return 0

    cdef inline void count_stacks(self, const Setup* setup, int number) noexcept:
        cdef const int64_t* stacks = &self.table.dealer.hand.public.stack[0]
        cdef Exit* exits = &self.exits[self.exit_count]
        cdef int64_t lost[MAX_SEATS]
        cdef int seat, out = 0
        for seat in range(setup.seats):
            self.entrant[self.label.player[seat]].stack = stacks[seat]
            if self.game_count > 1:
                self.table.player[seat].play_stats.bets_won += (
                    (stacks[seat] - setup.stack[seat]) * LUCK_PER_BET
                    // self.table.dealer.rules.small_bet
                )
            if not stacks[seat]:
                exits[out].player, lost[out] = self.label.player[seat], setup.stack[seat]
                out += 1
                free_chair(&self.floor, number, self.label.chair[seat])
        rank_at_table(exits, lost, out)
        self.exit_count += out

    cdef int award(self, int ahead) except -1:
        cdef PythonSeat py_seat
        cdef int index
        award_places(self.entrant, self.exits, self.exit_count, ahead, self.paid_to)
        for index in range(self.exit_count * self.has_python):
            if (py_seat := self.sitters[self.exits[index].player]) is not None:
                py_seat.stand_up()
        return 0

    cdef int award_by_chips(self) except -1:
        """Pay the winner; or all who are left, by their chips, if every pot is split."""
        cdef int player
        self.exit_count = 0
        for player in range(self.entrants):
            if self.entrant[player].stack:
                self.exits[self.exit_count] = Exit(-self.entrant[player].stack, player)
                self.exit_count += 1
        return self.award(0)
