"""Plays blocks of hands, for any mix of native and Python bots."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.guest cimport Guest, Host, hand_number
from engine_ext.bindings.recorder cimport Recorder
from engine_ext.bindings.watch cimport Watch
from engine_ext.bots.builtin cimport make_strategy
from engine_ext.bots.native cimport Strategy
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport subkey
from engine_ext.game.events cimport free_log
from engine_ext.game.state cimport CALL, RAISE
from engine_ext.game.view cimport seat_luck
from engine_ext.play.habits cimport (
    AT_SHOWDOWN, CALLED_FIRST_ROUND, CAME_OUT_AHEAD, RAISED_FIRST_ROUND, WAS_ALL_IN, Habits,
    hands_with,
)
from engine_ext.play.luck cimport NO_LUCK, luck_method
from engine_ext.play.match cimport Order, Schedule, draw_order, plan_sitting
from engine_ext.play.table cimport (
    HAND_ENDED, NEEDS_MOVE, PAUSED, SITTING_OVER, Table, Tally, prepare_table, run_table
)

cdef enum:
    COLUMNS = 10                # Chips, luck and eight counts. The positions follow.


cdef bytes packed_row(const Tally* tally, const Habits* places, int seats):
    """After the first two numbers, each column has one for each place in the line-up."""
    cdef int64_t row[2 + (COLUMNS + MAX_SEATS) * MAX_SEATS]
    cdef int64_t* cell
    cdef const Habits* habits
    cdef int64_t won
    cdef int place, position
    row[0], row[1] = tally.decisions, <int64_t>tally.actions
    for place in range(seats):
        habits, cell = &places[place], &row[2 + place]
        cell[0] = cell[9 * seats] = 0
        for position in range(seats):
            won = habits.chips[position][0] + habits.chips[position][1]
            cell[(COLUMNS + position) * seats] = won
            cell[0] += won
            cell[9 * seats] += habits.chips[position][1]
        cell[seats] = habits.luck
        cell[2 * seats] = hands_with(habits, CALLED_FIRST_ROUND | RAISED_FIRST_ROUND, 0)
        cell[3 * seats] = hands_with(habits, RAISED_FIRST_ROUND, 0)
        cell[4 * seats], cell[5 * seats] = habits.moves[<int>RAISE], habits.moves[<int>CALL]
        cell[6 * seats] = hands_with(habits, AT_SHOWDOWN, 0)
        cell[7 * seats] = hands_with(habits, AT_SHOWDOWN, CAME_OUT_AHEAD)
        cell[8 * seats] = hands_with(habits, WAS_ALL_IN, 0)
    return (<char*>row)[:(2 + (COLUMNS + seats) * seats) * sizeof(int64_t)]


@cython.final
@cython.auto_pickle(False)
cdef class NativeBot:
    """A built-in bot with its settings, ready for one game."""

    cdef Strategy strategy

    def __cinit__(self, Game game not None, str name, dict settings):
        make_strategy(&self.strategy, name, settings, &game.rules)


@cython.final
@cython.auto_pickle(False)
cdef class BlockPlayer:
    """Each entrant is a NativeBot, or a function that makes a Python bot from an Rng."""

    cdef Host host
    cdef Watch watch
    cdef list entrants, guests
    cdef Table table
    cdef Schedule schedule
    cdef int entrant_in[MAX_SEATS]
    cdef Habits habits[MAX_SEATS]
    cdef readonly Recorder recorder
    cdef int64_t record_from, record_below

    def __cinit__(
        self, Game game not None, stacks, entrants, match_length, duplicate, keys,
        Recorder recorder not None, Watch watch not None, steward, protects, measures_luck,
    ):
        cdef int64_t chips[MAX_SEATS]
        if not 2 <= len(stacks) <= MAX_SEATS:
            raise ValueError("the number of seats is out of range")
        self.watch = watch
        self.host = Host.__new__(Host)
        self.host.game, self.host.table, self.host.call = game, &self.table, watch.call
        self.host.steward, self.host.protects = steward, protects
        self.host.hands_per_deal = len(stacks) if duplicate else 1
        self.recorder = recorder
        self.entrants = list(entrants)
        self.guests = [None] * len(stacks)
        self.table.dealer.rules = game.rules
        self.table.seats = self.schedule.seats = len(stacks)
        self.table.deck_key, self.table.luck_key, self.schedule.order_key = keys[:3]
        self.table.luck.key = keys[3]
        self.table.luck.method = luck_method(&self.table.dealer) if measures_luck else NO_LUCK
        self.schedule.length = match_length
        self.schedule.duplicate = duplicate
        for seat, stack in enumerate(stacks):
            chips[seat] = stack
        prepare_table(&self.table, chips)

    def __dealloc__(self):
        free_log(&self.table.dealer.log)

    def play(
        self, lineup, int64_t first, int64_t end, int64_t record_from, int64_t record_below,
        dict excused not None,
    ):
        """Play a matchup's hands from `first`, which starts a match, up to `end`.

        Returns a row of the ledger, from `decisions` on, as 64-bit integers. Hands from
        `record_from` up to `record_below` go to the recorder.
        `excused` names calls that are not to be made, and says of each whether it was late.
        """
        cdef int seats = self.table.seats, seating, seat, place
        cdef int64_t match, match_hands = self.schedule.length * seats
        cdef int entrant_at[MAX_SEATS]
        cdef Order order
        for seat in range(seats):
            entrant_at[seat] = lineup[seat]
        self.record_from, self.record_below = record_from, record_below
        self.host.excused = excused
        memset(&self.table.tally, 0, sizeof(Tally))
        memset(self.habits, 0, seats * sizeof(Habits))
        for match in range(first // match_hands, (end + match_hands - 1) // match_hands):
            order = draw_order(&self.schedule, match)
            for seating in range(seats):
                for seat in range(seats):
                    place = order.place[(seat + seating) % seats]
                    self.entrant_in[seat] = entrant_at[place]
                    self.table.player[seat].habits = &self.habits[place]
                self.table.sitting = plan_sitting(&self.schedule, match, seating, end)
                self.host.seating = seating * self.schedule.duplicate
                if self.table.sitting.hands > 0:
                    self.seat_bots()
                    self.serve_table()
            PyErr_CheckSignals()
        return packed_row(&self.table.tally, self.habits, seats)

    cdef int seat_bots(self) except -1:
        cdef Table* table = &self.table
        cdef uint64_t luck = subkey(~table.luck_key, table.sitting.deal)
        cdef Guest guest
        cdef int seat
        table.deal = table.sitting.deal
        table.in_hand = table.has_protected = False
        table.report_hands = table.dealer.log.enabled = hand_number(self.host) < self.record_below
        for seat in range(table.seats):
            entrant = self.entrants[self.entrant_in[seat]]
            if isinstance(entrant, NativeBot):
                table.player[seat].strategy = &(<NativeBot>entrant).strategy
                self.guests[seat] = None
                continue
            self.guests[seat] = guest = Guest.__new__(Guest)
            guest.host, guest.entrant, guest.seat = self.host, self.entrant_in[seat], seat
            guest.factory, guest.key = entrant, seat_luck(luck, seat)
            guest.sit_down()
            table.player[seat].strategy = NULL
            table.report_hands |= guest.hand_ended is not None
            table.dealer.log.enabled = True
        return 0

    cdef int serve_table(self) except -1:
        cdef Guest guest
        cdef int64_t number
        cdef int need
        while True:
            need = run_table(&self.table)
            if need == NEEDS_MOVE:
                (<Guest>self.guests[self.table.dealer.hand.public.actor]).decide()
            elif need == HAND_ENDED:
                number = hand_number(self.host)
                if self.record_from <= number < self.record_below:
                    self.recorder.add(&self.table, number, self.entrant_in)
                PyErr_CheckSignals()
                for guest in self.guests:
                    if guest is not None and guest.hand_ended is not None:
                        guest.report_hand()
            elif need == PAUSED:
                PyErr_CheckSignals()
            elif need == SITTING_OVER:
                for guest in self.guests:
                    if guest is not None:
                        guest.stand_up()
                return 0
            else:
                raise RuntimeError("a built-in bot made an illegal move")
