"""What all formats share: putting a game and its bots at the table, and serving it."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from engine_ext.bindings.memory cimport allocate
from engine_ext.runners.python_seat cimport hand_number
from engine_ext.runners.call_slot cimport CallSlot
from engine_ext.bots.native cimport Memory, add_option
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport fill_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.events cimport free_log
from engine_ext.game.state cimport PROTECT, is_betting
from engine_ext.game.view cimport View, point_view
from engine_ext.play.button cimport fill_setup, seat_of
from engine_ext.play.known_deals cimport keep_deals
from engine_ext.play.leak_counts cimport NOT_COUNTED, OPPONENT, Count, clear_counts, packed_counts
from engine_ext.play.lines cimport free_lines, run_lines, start_lines
from engine_ext.play.move_log cimport NOTE, read_move, skip_text
from engine_ext.play.table cimport (
    HAND_ENDED, NEEDS_MOVE, PAUSED, SITTING_OVER, Sitting, Tally, give_protection, keep_note,
    run_table
)
from engine_ext.ranking.shared_samples cimport forget_samples, free_samples

from engine_ext.bindings.values import WrongMoves
from engine_ext.estimators.registry import estimator_named, luck_column


cdef int measure_tables(tuple games) except -1:
    """Give each game the built-in bots' tables of strength. All levels of a game share them."""
    cdef Game game, first
    firsts = {}
    for game in {game for level in games for by_size in level for game in by_size.values()}:
        if game.tables == NULL:
            first = firsts.setdefault(game.variant, game)
            game.tables = tables_for(&game.rules) if first is game else first.tables
    return 0


cdef void put_game(Table* table, Game game, Game last) noexcept:
    cdef int seat
    table.dealer.rules = game.rules
    if last is None or game.variant is not last.variant:
        # A game clears only the parts of a hand that it uses.
        memset(&table.dealer.hand, 0, sizeof(table.dealer.hand))
        fill_deck(&table.fresh_deck, game.rules.deck)
        for seat in range(MAX_SEATS):
            table.player[seat].memory.tables = game.tables
            table.player[seat].memory.log = &table.dealer.log
            point_view(&table.player[seat].view, &table.dealer, seat)


cdef Move from_tape(const Strategy* strategy, const View* _view, Memory* _memory) noexcept nogil:
    cdef Tape* tape = <Tape*>strategy
    cdef Move move
    tape.chances.count = 0
    while True:
        move = tape.move[0]
        tape.move += 1
        if move.kind < TAPED_WEIGHT:
            return move
        add_option(
            &tape.chances, Move(move.kind % TAPED_WEIGHT, move.amount), move.kind // TAPED_WEIGHT
        )


cdef void taped_chances(
    const Strategy* strategy, const View* _view, Memory* _memory, Policy* policy
) noexcept nogil:
    policy[0] = (<const Tape*>strategy).chances


cdef Move from_log(const Strategy* strategy, const View* view, Memory* _memory) noexcept nogil:
    cdef Replay* replay = <Replay*>strategy
    cdef MoveReader* reader = &replay.reader
    cdef Table* table = replay.table
    cdef int64_t size
    replay.latest = read_move(reader, view.public)
    if reader.byte != reader.end and reader.byte[0] == NOTE:
        reader.byte += 1
        if (size := skip_text(reader)) < 0:
            replay.latest = Move(-1, 0)
        else:
            keep_note(table, view.seat, table.dealer.log.count, reader.byte - size, size)
    return replay.latest


cdef int take_illegal_move(TableRunner runner) except -1:
    """All-in protection is in a move log, and is no move that a strategy can make."""
    cdef PythonSeat py_seat = runner.py_seats[runner.table.dealer.hand.public.actor]
    if py_seat is not None:     # A compiled bot's.
        return py_seat.decide()
    if not runner.is_replaying:
        raise RuntimeError("a built-in bot made an illegal move")
    if runner.replay.latest.kind != PROTECT or not is_betting(&runner.table.dealer.hand.public):
        raise WrongMoves
    give_protection(&runner.table)
    return 0


cdef int start_counting(TableRunner runner) except -1:
    cdef int cells = NOT_COUNTED if runner.row_kind == "events" else OPPONENT + runner.places
    runner.leak_counts.count = <Count*>allocate(cells * runner.places, sizeof(Count))
    runner.leak_counts.places, runner.leak_counts.cells = runner.places, cells
    runner.table.leaks = &runner.leak_counts
    return 0


cdef inline bint can_follow_lines(TableRunner runner) noexcept:
    """Only where nothing reads the dealer's own hand."""
    cdef const Table* table = &runner.table
    return (
        runner.lines.is_on
        and not (runner.has_python or runner.is_replaying or table.dealer.log.enabled)
        and table.moves == NULL and table.leaks == NULL
    )


@cython.auto_pickle(False)
cdef class TableRunner:
    """Plays blocks at one table. A subclass for each way with stacks says which hands.

    Each entrant is a NativeBot, or a function that makes a Python bot from an Rng.
    """

    def __cinit__(
        self, structure, dealing, _rules, entrants, Recorder recorder not None,
        CallSlot call_slot not None, fault_recorder,
    ):
        cdef int index
        if not 2 <= len(structure.stacks) <= MAX_SEATS:
            raise ValueError("the number of seats is out of range")
        self.games = structure.games
        self.game_count, self.game_hands = len(structure.names), structure.game_hands
        self.row_kind, self.columns = "reset", {}
        self.recorder, self.call_slot = recorder, call_slot
        self.host = Host.__new__(Host)
        self.host.table, self.host.call = &self.table, call_slot.call
        self.host.fault_recorder, self.host.protects = fault_recorder, dealing.protects
        self.host.bank = dealing.bank or 0
        self.host.shown_bank = dealing.bank or dealing.idle_bank or INFINITY
        self.deck_key, self.table.bot_key, self.schedule.order_key = dealing.keys[:3]
        self.table.deck_key = self.deck_key
        self.table.luck_key, self.luck_column = dealing.keys[3], luck_column(dealing.estimator)
        if dealing.estimator is not None:
            self.estimator = estimator_named(dealing.estimator)
            self.table.counts_squares = True
            self.table.estimate.state = allocate(1, self.estimator.estimator.state_size)
        self.table.seats = self.schedule.seats = self.places = len(structure.stacks)
        self.schedule.length, self.schedule.duplicate = dealing.match_length, dealing.duplicate
        self.host.number_step = self.places if dealing.duplicate else 1
        self.entrants, self.py_seats = list(entrants), [None] * MAX_SEATS
        self.look_ahead = LookAhead(self.host, self.py_seats)
        self.strategies = <const Strategy**>allocate(len(entrants), sizeof(Strategy*))
        needs_tables = False
        for index, entrant in enumerate(self.entrants):
            if isinstance(entrant, NativeBot):
                self.strategies[index] = &(<NativeBot>entrant).strategy
                needs_tables |= self.strategies[index].needs_tables
                self.needs_log |= self.strategies[index].needs_log
            else:
                self.has_python = True
        if needs_tables:
            measure_tables(self.games)
        self.tape.strategy.decide = self.tape.strategy.choose = from_tape
        self.tape.strategy.policy = taped_chances
        self.move_log.keeps_chances = dealing.keeps_chances or self.luck_column == "fitted"
        self.replay.strategy.decide = self.replay.strategy.choose = from_log
        self.replay.table = &self.table
        self.table.estimate.shared, self.shared_first = &self.shared, -1
        for index in range(MAX_SEATS):
            self.table.player[index].memory.shared = &self.shared

    def __dealloc__(self):
        free_log(&self.table.dealer.log)
        free_samples(&self.shared)
        free_lines(&self.lines)
        free(self.move_log.byte)
        free(self.table.notes.byte)
        PyMem_Free(self.table.estimate.state)
        PyMem_Free(self.strategies)
        PyMem_Free(self.lineup)
        PyMem_Free(self.play_stats)
        PyMem_Free(self.leak_counts.count)

    @property
    def moves(self):
        """The move log of what was last played, if it `keeps_moves`."""
        if self.move_log.out_of_memory:
            raise MemoryError("the block's moves do not fit in memory")
        return self.move_log.byte[:self.move_log.count] if self.move_log.count else b""

    @property
    def leaks(self):
        """The breakdowns of what was last played, if it `counts_leaks`."""
        return packed_counts(&self.leak_counts)

    def share_deals(self, size_t most_bytes):
        """Keep what is worked out of a block's deals for its other rows, in that much memory."""
        free_samples(&self.shared)
        self.shared.most_bytes = most_bytes // 8 * 5
        start_lines(&self.lines, &self.table, most_bytes // 8, most_bytes // 4)

    @property
    def samples_found(self):
        """How many sampled equities did not have to be worked out again."""
        return self.shared.found

    @property
    def lines_followed(self):
        """How many hands were played along kept lines, from first to last."""
        return self.lines.followed

    def set_entrant(self, int index, factory):
        """Have another function make the objects of a bot that is not native."""
        self.entrants[index] = factory

    def play(
        self, lineup, int64_t first, int64_t end, int64_t record_from, int64_t record_below,
        int64_t deals, dict excused not None, bytes tape=None, seatings=None, bytes moves=None,
    ):
        """Play a matchup's hands or events from `first`, which starts a match, up to `end`.

        Returns a row of the ledger, from `decisions` on, as 64-bit integers. Hands from
        `record_from` up to `record_below` go to the recorder. `deals` is 0 for the cards that
        matchups share, and each other number has cards of its own.
        `excused` names calls that are not to be made, each with its kind of incident. With a
        `tape` from a BatchRunner, no Python bot is called. With `moves`, a move log, no bot is
        called at all, and WrongMoves is raised if it is not of these hands. With `seatings`, a
        range, only those are played, or those events, counted from the first.
        """
        cdef int place
        if self.lineup == NULL:
            self.packer = RowPacker(self.places, self.row_kind, self.game_count, self.luck_column)
            self.packer.has_squares = self.table.counts_squares
            self.play_stats = <PlayStats*>allocate(self.places * self.game_count, sizeof(PlayStats))
            self.lineup = <int*>allocate(self.places, sizeof(int))
            if self.counts_leaks:
                start_counting(self)
        if self.table.leaks != NULL:
            clear_counts(self.table.leaks)
        for place in range(self.places):
            self.lineup[place] = lineup[place]
        self.record_from, self.record_below, self.hands_dealt = record_from, record_below, 0
        self.host.excused, self.top_hand = excused, 0
        self.tape.move = NULL if tape is None else <Move*><char*>tape
        cdef uint64_t deck_key = subkey(~self.deck_key, deals) if deals else self.deck_key
        if first != self.shared_first or deck_key != self.table.deck_key:
            forget_samples(&self.shared)
        elif self.lines.is_on and not self.has_python:  # The deals are worth keeping after all.
            keep_deals(&self.lines.deals, (end - first) // self.host.number_step)
        self.shared_first, self.table.deck_key = first, deck_key
        self.seatings_from, self.seatings_below = 0, INT64_MAX
        if seatings is not None:
            self.seatings_from, self.seatings_below = seatings.start, seatings.stop
        self.is_replaying, self.move_log.count = moves is not None, 0
        self.table.moves = &self.move_log if self.keeps_moves and moves is None else NULL
        if moves is not None:
            self.replay.reader.byte = <const uint8_t*>moves
            self.replay.reader.end = self.replay.reader.byte + len(moves)
        self.table.in_hand = self.table.has_protected = False
        self.table.notes.count = 0
        memset(&self.table.tally, 0, sizeof(Tally))
        memset(self.play_stats, 0, self.places * self.game_count * sizeof(PlayStats))
        for place in range(self.places * self.game_count * self.table.counts_squares):
            self.play_stats[place].bot = self.lineup[place // self.game_count]
        self.play_hands(first, end)
        if self.is_replaying and self.replay.reader.byte != self.replay.reader.end:
            raise WrongMoves
        cdef int64_t small_bet = self.table.dealer.rules.small_bet
        if self.row_kind == "events":
            small_bet = 0
        self.columns["top_hand"] = [self.top_hand]
        return self.packer.pack(&self.table.tally, self.play_stats, small_bet, self.columns)

    cdef int play_hands(self, int64_t _first, int64_t _end) except -1:
        raise NotImplementedError

    cdef int set_game(self, int level, int game, int dealt_in) except -1:
        cdef Game chosen = (<dict>(<tuple>self.games[level])[game])[dealt_in]
        cdef Table* table = &self.table
        self.label.level, self.label.game, self.dealt_in = level, game, dealt_in
        self.host.game_number = game
        if chosen is self.host.game:
            return 0
        put_game(table, chosen, self.host.game)
        self.host.game = chosen
        if self.estimator is not None:
            table.estimator = &self.estimator.estimator
            if not table.estimator.start_game(&table.estimate, &table.dealer):
                table.estimator = NULL
        return 0

    cdef PythonSeat admit(self, int place, int seat, uint64_t key):
        """A fresh object of a Python bot, or None for a native one."""
        cdef int entrant = self.lineup[place]
        if self.strategies[entrant] != NULL or self.tape.move != NULL or self.is_replaying:
            return None
        cdef PythonSeat py_seat = PythonSeat.__new__(PythonSeat)
        py_seat.host, py_seat.entrant, py_seat.seat = self.host, entrant, seat
        py_seat.factory, py_seat.key = self.entrants[entrant], key
        py_seat.sit_down()
        return py_seat

    cdef int serve_table(self) except -1:
        """Play the table's sitting."""
        cdef Table* table = &self.table
        cdef PythonSeat py_seat
        cdef int64_t number, uncounted = table.sitting.hands, top_pot = table.tally.top_pot
        cdef int need, seat
        cdef bint has_direct = False
        table.deal = table.sitting.deal
        table.report_hands = table.dealer.log.enabled = hand_number(self.host) < self.record_below
        for seat in range(table.seats * self.has_python):
            if (py_seat := self.py_seats[seat]) is not None:
                py_seat.join_sitting(seat)
                table.report_hands |= py_seat.hand_ended is not None
                table.dealer.log.enabled |= not py_seat.is_direct
                has_direct |= py_seat.is_direct
        for seat in range(table.seats * (self.needs_log or has_direct)):
            if table.player[seat].strategy != NULL:
                table.dealer.log.enabled |= table.player[seat].strategy.needs_log
        cdef bint looks_ahead = self.has_python and not has_direct and self.look_ahead.start()
        cdef bint has_lines = can_follow_lines(self)
        while True:
            need = run_lines(&self.lines, table) if has_lines else run_table(table)
            if need == SITTING_OVER:
                break
            if uncounted != table.sitting.hands + 1:  # The hand in play is not counted yet.
                self.host.call.hands += uncounted - table.sitting.hands - 1
                uncounted = table.sitting.hands + 1
            if need == NEEDS_MOVE:
                py_seat = <PythonSeat>self.py_seats[table.dealer.hand.public.actor]
                if looks_ahead:
                    self.look_ahead.decide(py_seat)
                else:
                    py_seat.decide()
                continue
            if need != HAND_ENDED and need != PAUSED:
                take_illegal_move(self)
            PyErr_CheckSignals()
            if need == HAND_ENDED:
                if self.record_from <= (number := hand_number(self.host)) < self.record_below:
                    self.recorder.add(table, number, &self.label)
                table.notes.count = 0
                for seat in range(table.seats * self.has_python):
                    py_seat = self.py_seats[seat]
                    if py_seat is not None and py_seat.hand_ended is not None:
                        py_seat.report_hand()
        self.host.call.hands += uncounted
        if table.tally.top_pot > top_pot:
            self.top_hand = table.tally.top_deal * self.host.number_step + self.host.number_offset
        return 0

    cdef Setup* set_hand(self, const Positions* positions, int level, int game) except NULL:
        """Set up a hand at a table whose players change. The caller adds them and their stacks."""
        cdef Setup* setup = &self.table.setup[seat_of(positions, positions.button)]
        self.table.seats = count_bits(positions.dealt)
        use_game(self, level, game, self.table.seats)
        fill_setup(setup, self.label.chair, positions, &self.table.dealer.rules)
        return setup

    cdef int play_hand(self, int button, int64_t deal) except -1:
        cdef int seat, position = self.table.seats - button
        self.table.sitting = Sitting(1, deal, 0, button, 0)
        self.serve_table()
        for seat in range(self.table.seats):
            position *= position != self.table.seats
            self.table.player[seat].play_stats.dealt[position] += 1
            position += 1
        self.hands_dealt += 1
        if not self.hands_dealt & 63:
            PyErr_CheckSignals()
        return 0
