"""Plays matches in which the stacks are reset each hand."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint64_t

from engine_ext.runners.table_runner cimport (
    TableRunner, game_at, seat_player, start_seating, use_game
)
from engine_ext.runners.python_seat cimport PythonSeat
from engine_ext.cards.rng cimport subkey
from engine_ext.game.view cimport seat_luck
from engine_ext.play.match cimport Seatings, keep_to_seatings, next_seating, start_seatings
from engine_ext.play.table cimport Sitting, fill_setups, prepare_starts


@cython.auto_pickle(False)
cdef class ResetRunner(TableRunner):
    """Plays blocks in which every hand starts with the same stacks."""

    def __cinit__(self, structure, *_):
        for seat, stack in enumerate(structure.stacks):
            self.stacks[seat] = stack
        self.moves_button = [not game.stakes.bring_in for game in structure.firsts]
        use_game(self, 0, 0, self.places)
        if self.game_count == 1:
            fill_setups(&self.table, self.stacks)
            prepare_starts(&self.table)

    cdef int play_hands(self, int64_t first, int64_t end) except -1:
        cdef Seatings walk
        start_seatings(&walk, &self.schedule, first, end)
        keep_to_seatings(&walk, &self.schedule, self.seatings_from, self.seatings_below)
        while next_seating(&walk, &self.schedule):
            self.table.sitting = walk.sitting
            start_seating(self, &walk)
            self.play_sitting(&walk.seated, walk.turn)
            if walk.seating == 0:
                PyErr_CheckSignals()
        return 0

    cdef int play_sitting(self, const Order* seated, int64_t turn) except -1:
        cdef uint64_t bots_key = subkey(~self.table.bot_key, self.table.sitting.deal)
        cdef PythonSeat py_seat
        cdef int seat
        self.table.deal = self.table.sitting.deal
        for seat in range(self.places):
            py_seat = self.admit(seated.place[seat], seat, seat_luck(bots_key, seat))
            seat_player(self, seat, seated.place[seat], py_seat)
        if self.game_count == 1:
            self.host.hands_due = self.table.sitting.hands
            self.serve_table()
        else:
            self.play_mix(seated, turn)
        for seat in range(self.places * self.has_python):
            if (py_seat := self.py_seats[seat]) is not None:
                py_seat.stand_up()
        return 0

    cdef int play_mix(self, const Order* seated, int64_t turn) except -1:
        cdef Sitting* sitting = &self.table.sitting
        cdef int64_t end = turn + sitting.hands, stretch
        cdef int seat
        self.host.hands_due = 0
        while turn < end:
            use_game(self, 0, game_at(self, turn), self.places)
            fill_setups(&self.table, self.stacks)
            for seat in range(self.places):
                seat_player(self, seat, seated.place[seat], self.py_seats[seat])
            sitting.hands = stretch = min(end - turn, self.game_hands - turn % self.game_hands)
            sitting.button = self.button_at(turn)
            sitting.button_step = self.moves_button[self.label.game]
            self.host.hands_due += stretch
            self.serve_table()
            turn += stretch
        return 0

    cdef int button_at(self, int64_t turn) except -1:
        """The seat that has the button at this turn of a mix. It stands still during stud."""
        cdef int64_t cycle = self.game_hands * self.game_count, moves = self.places - 1
        cdef int game
        for game in range(self.game_count):
            if self.moves_button[game]:
                moves += turn // cycle * self.game_hands
                moves += min(max(turn % cycle - game * self.game_hands, 0), self.game_hands)
        return moves % self.places
