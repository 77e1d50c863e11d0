"""Plays the matches of a ring game. Each chair belongs to one place in the line-up."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.runners.table_runner cimport (
    TableRunner, game_at, players_of, seat_player, start_seating, use_game
)
from engine_ext.runners.python_seat cimport PythonSeat
from engine_ext.cards.bits cimport bit, lowest_bit
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport subkey
from engine_ext.game.state cimport Setup
from engine_ext.game.view cimport seat_luck
from engine_ext.play.button cimport Positions
from engine_ext.play.first_blinds cimport (
    Account, FirstBlinds, count_posts, pay_first_blinds, unpaid
)
from engine_ext.play.match cimport Seatings, keep_to_seatings, next_seating, start_seatings
from engine_ext.play.move_log cimport (
    ANSWER, NOT_ASKED, read_code, read_number, write_code, write_number
)
from engine_ext.play.ring cimport Ring, Traffic, Wishes, arrange_hand, follow_schedule, open_ring
from engine_ext.play.table cimport Sitting

from engine_ext.bindings.lobby import SEAT_CHOICES, Lobby
from engine_ext.bindings.values import WrongMoves

cdef tuple AWAY = ("sit_out", "leave")

cdef enum:                      # The cashier's counts.
    BUY_INS, BOUGHT_IN, CASHED_OUT, RAKE, COUNTS


cdef struct Chair:
    int place
    int player                  # Each newcomer has a new number.
    int64_t stack, bought, rebuys


@cython.final
@cython.auto_pickle(False)
cdef class RingRunner(TableRunner):
    """Plays blocks of a ring game, in which stacks carry over and players come and go."""

    cdef Ring ring
    cdef Traffic traffic
    cdef Chair chair[MAX_SEATS]
    cdef FirstBlinds first_blinds[MAX_SEATS]  # By chair.
    cdef bint charges_first_blinds
    cdef uint32_t broke, closed  # A chair is closed once its player has used up the rebuys.
    cdef int64_t buy_in[MAX_SEATS]
    cdef int64_t cashier[COUNTS][MAX_SEATS]
    cdef int64_t most_rebuys, hand
    cdef object rules
    cdef list sitters           # The Python bots, by chair.

    def __cinit__(self, structure, _dealing, rules, *_):
        self.row_kind = "ring"
        self.rules, self.sitters = rules, [None] * self.places
        self.charges_first_blinds = self.has_python and not rules.free_first_hands
        self.most_rebuys = -1 if rules.rebuys is None else rules.rebuys
        chances = rules.sit_out, rules.leave, rules.come_back, rules.post
        sit_out, leave, come_back, post = [round(chance * 2.0**32) for chance in chances]
        self.traffic = Traffic(sit_out, leave, come_back, post)
        for chair, stack in enumerate(structure.stacks):
            self.buy_in[chair] = stack

    cdef int play_hands(self, int64_t first, int64_t end) except -1:
        cdef Seatings walk
        cdef int chair
        memset(self.cashier, 0, sizeof(self.cashier))
        start_seatings(&walk, &self.schedule, first, end)
        keep_to_seatings(&walk, &self.schedule, self.seatings_from, self.seatings_below)
        while next_seating(&walk, &self.schedule):
            for chair in range(self.places):
                self.chair[chair] = Chair(walk.seated.place[chair], 0, 0, 0, 0)
            start_seating(self, &walk)
            self.play_sitting(walk.sitting, walk.turn)
        self.columns = {
            "buy_ins": self.cashier_column(BUY_INS),
            "bought_in": self.cashier_column(BOUGHT_IN),
            "cashed_out": self.cashier_column(CASHED_OUT),
            "rake": self.cashier_column(RAKE),
            "dealt": [self.hands_dealt],
        }
        return 0

    cdef list cashier_column(self, int count):
        return [self.cashier[count][place] for place in range(self.places)]

    cdef int play_sitting(self, Sitting sitting, int64_t turn) except -1:
        cdef Positions positions
        cdef int chair, game
        open_ring(&self.ring, self.places, sitting.button)
        use_game(self, 0, game_at(self, turn), self.places)
        self.broke = self.closed = self.hand = 0
        self.table.deal = sitting.deal
        for chair in range(self.places):
            self.chair[chair].player = chair
            self.sit_down(chair)
        while self.hand < sitting.hands:
            self.table.deal = sitting.deal + self.hand * sitting.deal_step
            game = game_at(self, turn + self.hand)
            use_game(self, 0, game, self.dealt_in)
            positions = arrange_hand(
                &self.ring, self.come_and_go(), &self.table.dealer.rules, self.game_count > 1
            )
            if positions.dealt:
                self.deal(&positions, game)
            elif not self.hand & 1023:
                PyErr_CheckSignals()
            self.hand += 1
        for chair in range(self.places):
            if self.ring.seated & bit(chair):
                self.leave(chair)
        return 0

    cdef inline int deal(self, const Positions* positions, int game) except -1:
        cdef Setup* setup = self.set_hand(positions, 0, game)
        cdef Chair* chair
        cdef int seat
        for seat in range(setup.seats):
            chair = &self.chair[self.label.chair[seat]]
            setup.stack[seat], self.label.player[seat] = chair.stack, chair.player
            seat_player(self, seat, chair.place, <PythonSeat>self.sitters[self.label.chair[seat]])
        if self.has_python:
            self.host.company, self.host.hands_due = (players_of(self), None), self.hand + 1
        if self.charges_first_blinds and self.table.dealer.rules.blind_count:
            self.count_first_blinds(positions, setup)
        self.play_hand(setup.button, self.table.deal)
        for seat in range(setup.seats):
            chair = &self.chair[self.label.chair[seat]]
            chair.stack = self.table.dealer.hand.public.stack[seat]
            self.cashier[<int>RAKE][chair.place] += self.table.dealer.raked[seat]
            self.broke |= <uint32_t>(chair.stack == 0) << self.label.chair[seat]
        return 0

    cdef void count_first_blinds(self, const Positions* positions, const Setup* setup) noexcept:
        cdef FirstBlinds* blinds
        cdef int seat, step
        for seat in range(setup.seats):
            blinds = &self.first_blinds[self.label.chair[seat]]
            count_posts(blinds, positions, self.label.chair[seat], &self.table.dealer.rules)
            if unpaid(blinds):
                blinds.seats = setup.seats
                for step in range(setup.seats):
                    blinds.account[step] = self.account_of((seat + step) % setup.seats, setup)

    cdef Account account_of(self, int seat, const Setup* setup) noexcept:
        cdef int position = (seat + setup.seats - setup.button) % setup.seats
        cdef int place = self.chair[self.label.chair[seat]].place
        return Account(
            &self.table.player[seat].play_stats.chips[position][0],
            &self.cashier[<int>CASHED_OUT][place],
        )

    cdef inline Wishes come_and_go(self) except *:
        cdef Ring* ring = &self.ring
        cdef uint32_t chairs
        cdef Wishes wishes
        if self.hand and self.traffic.sit_out | self.traffic.leave | ring.schedule.leaving:
            follow_schedule(ring, &self.traffic, subkey(~self.schedule.order_key, self.table.deal))
        while self.broke:
            self.rebuy(lowest_bit(self.broke))
            self.broke &= self.broke - 1
        chairs = (bit(self.places) - 1) & ~(ring.seated | ring.schedule.leaving | self.closed)
        while chairs:
            self.welcome(lowest_bit(chairs))
            chairs &= chairs - 1
        wishes = ring.schedule
        if self.has_python:
            self.ask_wishes(&wishes)
        chairs = wishes.leaving & ring.seated
        while chairs:
            self.leave(lowest_bit(chairs))
            chairs &= chairs - 1
        return wishes

    cdef int ask_wishes(self, Wishes* wishes) except -1:
        cdef uint32_t own
        cdef int chair
        for chair in range(self.places):
            if not self.is_asked(chair, "seat"):
                continue
            own = bit(chair)
            default = "post" if wishes.posting & own else "wait"
            if (wishes.resting | wishes.leaving) & own:
                default = "leave" if wishes.leaving & own else "sit_out"
            choice = self.answer(chair, "seat", default)
            if choice != default and (choice in AWAY or default in AWAY):
                self.first_blinds[chair].has_chosen = True
            if choice in AWAY:
                self.first_blinds[chair].was_away = True
            wishes.posting = wishes.posting & ~own | (own if choice == "post" else 0)
            wishes.resting = wishes.resting & ~own | (own if choice == "sit_out" else 0)
            wishes.leaving = wishes.leaving & ~own | (own if choice == "leave" else 0)
        return 0

    cdef inline int is_asked(self, int chair, str decision) except -1:
        """Whether the chair's player makes this choice. If so, `answer` must be called next."""
        cdef PythonSeat py_seat
        cdef int code = NOT_ASKED
        if self.strategies[self.lineup[self.chair[chair].place]] != NULL:
            return False
        if self.is_replaying:
            code = read_code(&self.replay.reader)
            if code != ANSWER and code != NOT_ASKED:
                raise WrongMoves
        elif (py_seat := self.sitters[chair]) is not None:
            if (py_seat.choose_seat if decision == "seat" else py_seat.choose_buy_in) is not None:
                code = ANSWER
        if self.table.moves != NULL:
            write_code(self.table.moves, code)
        return code == ANSWER

    cdef object answer(self, int chair, str decision, object default):
        cdef PythonSeat py_seat = self.sitters[chair]
        cdef bint is_seat = decision == "seat"
        if self.is_replaying:
            number = read_number(&self.replay.reader)
            most = len(SEAT_CHOICES) - 1 if is_seat else max(self.rules.max_buy_in, default)
            if not 0 <= number <= most:
                raise WrongMoves
            self.table.tally.decisions += 1
            return SEAT_CHOICES[number] if is_seat else number
        py_seat.seat = chair
        lobby = self.lobby(chair, decision, default)
        given = py_seat.consult(py_seat.choose_seat if is_seat else py_seat.choose_buy_in, lobby)
        if self.table.moves != NULL:
            write_number(self.table.moves, SEAT_CHOICES.index(given) if is_seat else given)
        return given

    cdef object lobby(self, int chair, str decision, object default):
        blinds = self.host.game.stakes.blinds
        owes = sum(blinds[-1:]) * (self.ring.owes_big >> chair & 1)
        owes += sum(blinds[:-1]) * (self.ring.owes_small >> chair & 1)
        last = self.ring.markers.big if len(blinds) > 1 else self.ring.markers.button
        stacks = tuple([self.chair[each].stack for each in range(self.places)])
        return Lobby(
            decision, default, self.hand, chair, stacks, last, owes,
            stacks[chair] - self.chair[chair].bought, self.rules.min_buy_in, self.rules.max_buy_in,
        )

    cdef int welcome(self, int chair) except -1:
        self.chair[chair].player += self.places
        self.ring.seated |= bit(chair)
        self.ring.owes_big |= bit(chair)
        self.ring.owes_small &= ~bit(chair)
        return self.sit_down(chair)

    cdef int sit_down(self, int chair) except -1:
        cdef uint64_t key = seat_luck(subkey(~self.table.bot_key, self.table.deal), chair)
        self.chair[chair].bought = 0
        memset(&self.first_blinds[chair], 0, sizeof(FirstBlinds))
        self.sitters[chair] = self.admit(self.chair[chair].place, chair, key)
        return self.buy(chair)

    cdef int rebuy(self, int chair) except -1:
        if self.chair[chair].rebuys == self.most_rebuys:
            self.closed |= bit(chair)
            return self.leave(chair)
        self.chair[chair].rebuys += 1
        return self.buy(chair)

    cdef int buy(self, int chair) except -1:
        cdef Chair* own = &self.chair[chair]
        cdef int64_t chips = self.buy_in[chair]
        if self.is_asked(chair, "buy_in"):
            chips = self.answer(chair, "buy_in", chips)
        if not chips:
            return self.leave(chair)
        own.stack = chips
        own.bought += chips
        self.cashier[<int>BUY_INS][own.place] += 1
        self.cashier[<int>BOUGHT_IN][own.place] += chips
        return 0

    cdef int leave(self, int chair) except -1:
        """The player cashes out and does not return. The schedule brings a newcomer later."""
        cdef PythonSeat py_seat = self.sitters[chair]
        self.cashier[<int>CASHED_OUT][self.chair[chair].place] += self.chair[chair].stack
        pay_first_blinds(&self.first_blinds[chair], self.chair[chair].stack)
        self.chair[chair].stack = 0
        self.ring.seated &= ~bit(chair)
        self.ring.schedule.leaving |= bit(chair)
        if py_seat is not None:
            self.sitters[chair], py_seat.seat = None, chair
            py_seat.stand_up()
        return 0
