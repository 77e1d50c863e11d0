"""Finds the moves of batched bots by playing many hands side by side.

Where stacks are reset and no bot has a memory, no hand depends on another. The moves go on a tape,
from which the rows are then played in order. So their results cannot depend on the batches.
"""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int64_t

from engine_ext.bindings.batch cimport ROW_OPTIONS, Batch
from engine_ext.runners.reset_runner cimport ResetRunner
from engine_ext.runners.table_runner cimport TAPED_WEIGHT, game_at, put_game
from engine_ext.bindings.game cimport Game
from engine_ext.bindings.memory cimport allocate
from engine_ext.bindings.policy cimport Option, draw_option
from engine_ext.bots.choices cimport default_move
from engine_ext.bots.native cimport Policy
from engine_ext.cards.bits cimport prefetch
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport free_log
from engine_ext.game.state cimport BRINGING_IN, Move, is_betting
from engine_ext.play.play_stats cimport PlayStats
from engine_ext.play.match cimport Seatings, next_seating, start_seatings
from engine_ext.play.table cimport (
    NEEDS_MOVE, Player, Sitting, Table, fill_setups, give_move, run_table
)

from engine_ext.bindings.values import IllegalAction

cdef enum:
    IDLE = -1


cdef struct OpenTable:
    int entrant[MAX_SEATS]
    int game, row
    int64_t hand                # Counted through all the rows, in the order that they are played.
    int64_t hand_number, match_hands  # Within its seating.
    Table table


cdef struct Note:
    int64_t hand
    Move move


cdef inline void fetch_early(const Table* table) noexcept:
    """Start loading a table before its turn, since the tables together outgrow the cache."""
    cdef const char* start = <const char*>&table.dealer.hand
    cdef int offset
    for offset in range(0, <const char*>&table.dealer.hand.public.step - start, 64):
        prefetch(start + offset)
    prefetch(&table.dealer.hand.hole)
    prefetch(&table.dealer.deck)
    prefetch(&table.dealer.log)
    prefetch(&table.dealer.rules)
    prefetch(&table.dealer.rules.phase[3])
    prefetch(&table.dealer.rules.limit)
    prefetch(&table.sitting)
    prefetch(&table.fresh_deck)
    prefetch(&table.player)
    prefetch(&table.setup)


@cython.final
@cython.auto_pickle(False)
cdef class BatchRunner:
    """Keeps many hands open at once, so that a batched bot gets many decisions in one call."""

    cdef ResetRunner player
    cdef OpenTable* tables
    cdef int* questions         # By table: twice the entrant, and one more for a choice; or IDLE.
    cdef OpenTable** asked
    cdef Move* moves
    cdef int batch_size, table_count
    cdef PlayStats unused
    cdef list games
    # The rest are for the rows in play.
    cdef list rows, starts
    cdef dict methods
    cdef set failed
    cdef bytearray chooses
    cdef Note* notes
    cdef size_t note_count, note_room
    # Where the next hand is.
    cdef int row
    cdef int64_t hand
    cdef int lineup[MAX_SEATS]
    cdef Seatings walk

    def __cinit__(self, ResetRunner player not None, int batch_size):
        cdef Table* table
        cdef int index, seat
        self.player, self.batch_size = player, batch_size
        self.games = [by_size[player.places] for by_size in player.games[0]]
        self.tables = <OpenTable*>allocate(2 * batch_size, sizeof(OpenTable))
        self.table_count = 2 * batch_size  # So that each of two bots gets full batches.
        self.questions = <int*>allocate(self.table_count, sizeof(int))
        self.asked = <OpenTable**>allocate(batch_size, sizeof(OpenTable*))
        self.moves = <Move*>allocate(batch_size, sizeof(Move))
        for index in range(self.table_count):
            self.tables[index].game, table = -1, &self.tables[index].table
            table.seats = player.places
            table.dealer.log.enabled, table.dealer.log.skips_cards = True, not player.needs_log
            table.deck_key, table.bot_key = player.table.deck_key, player.table.bot_key
            for seat in range(player.places):
                table.player[seat].play_stats = &self.unused

    def __dealloc__(self):
        cdef int index
        for index in range(self.table_count):
            free_log(&self.tables[index].table.dealer.log)
        PyMem_Free(self.tables)
        PyMem_Free(self.questions)
        PyMem_Free(self.asked)
        PyMem_Free(self.moves)
        PyMem_Free(self.notes)

    def play(self, list rows not None, dict methods not None, report):
        """A tape for each row, or None where a bot failed. A row is a line-up, `first` and `end`.

        `methods` has, by entrant, its layout, `act`, and `choose` or None. `report` is told of
        each error, and may raise to give up.
        """
        cdef int index, entrant, idle = 0
        self.rows, self.methods, self.starts, self.failed = rows, methods, [], set()
        self.chooses = bytearray(len(self.player.entrants))
        for entrant in methods:
            self.chooses[entrant] = methods[entrant][2] is not None
        self.row, self.hand, self.note_count = -1, 0, 0
        start_seatings(&self.walk, &self.player.schedule, 0, 0)
        for index in range(self.table_count):
            self.abandon(&self.tables[index])
        index = 0
        while idle < self.table_count:
            idle += 1
            if self.questions[index] != IDLE:
                idle, index = 0, self.ask(index, report)
                PyErr_CheckSignals()
            index = (index + 1) % self.table_count
        return self.tapes()

    cdef bint next_row(self) except -1:
        cdef int place
        if self.row + 1 == len(self.rows):
            return False
        self.row += 1
        lineup, first, end = self.rows[self.row]
        for place in range(self.player.places):
            self.lineup[place] = lineup[place]
        start_seatings(&self.walk, &self.player.schedule, first, end)
        self.starts.append(self.hand)
        return True

    cdef bint start_hand(self, OpenTable* each) except -1:
        cdef Table* table = &each.table
        cdef Sitting* sitting = &self.walk.sitting
        cdef int seats = table.seats, seat, game
        while sitting.hands <= 0 and not next_seating(&self.walk, &self.player.schedule):
            if not self.next_row():
                return False
        if (game := game_at(self.player, self.walk.turn)) != each.game:
            put_game(table, <Game>self.games[game], None)
            fill_setups(table, self.player.stacks)
            each.game = game
        for seat in range(seats):
            each.entrant[seat] = self.lineup[self.walk.seated.place[seat]]
            table.player[seat].strategy = self.player.strategies[each.entrant[seat]]
        if self.player.game_count > 1:
            sitting.button = self.player.button_at(self.walk.turn)
        table.sitting = Sitting(1, sitting.deal, 0, sitting.button, 0)
        each.row, each.hand = self.row, self.hand
        each.hand_number = self.walk.turn - self.walk.match * self.player.schedule.length
        each.match_hands = each.hand_number + sitting.hands
        self.hand, self.walk.turn = self.hand + 1, self.walk.turn + 1
        sitting.hands -= 1
        sitting.deal += sitting.deal_step
        sitting.button = sitting.button + 1 if sitting.button + 1 < seats else 0
        return True

    cdef int abandon(self, OpenTable* each) except -1:
        each.table.in_hand = False
        each.table.sitting.hands = 0
        self.player.host.call.hands -= 1  # Since `advance` takes the hand for a finished one.
        return self.advance(each)

    cdef int advance(self, OpenTable* each) except -1:
        """Play this table on, to the next decision that is a batched bot's to make."""
        cdef const Player* player
        cdef int entrant
        cdef bint is_bet
        while True:
            if run_table(&each.table) != NEEDS_MOVE:
                self.player.host.call.hands += 1
                if not self.start_hand(each):
                    self.questions[each - self.tables] = IDLE
                    return 0
                continue
            player = &each.table.player[each.table.dealer.hand.public.actor]
            entrant, is_bet = each.entrant[player.view.seat], is_betting(player.view.public)
            if player.view.public.decision != BRINGING_IN and (is_bet or self.chooses[entrant]):
                self.questions[each - self.tables] = 2 * entrant + (not is_bet)
                return 0
            self.make(each, default_move(&player.view))

    cdef inline int note(self, OpenTable* each, Move move) except -1:
        cdef Note* notes
        if self.note_count == self.note_room:
            notes = <Note*>PyMem_Realloc(self.notes, (2 * self.note_room + 4096) * sizeof(Note))
            if notes == NULL:
                raise MemoryError
            self.notes, self.note_room = notes, 2 * self.note_room + 4096
        self.notes[self.note_count].hand, self.notes[self.note_count].move = each.hand, move
        self.note_count += 1
        return 0

    cdef inline bint make(self, OpenTable* each, Move move) except -1:
        self.note(each, move)
        return give_move(&each.table, move)

    cdef bint answer(self, OpenTable* each, Batch batch, int row) except -1:
        """Make the row's move, or draw it from the row's policy. Returns whether it was legal."""
        if batch.probabilities is None:
            return self.make(each, self.moves[row])
        cdef Option option[ROW_OPTIONS]
        cdef Policy chances
        cdef Move move
        cdef int index, count = batch.options_at(row, option)
        chances.count = 0
        cdef int drawn = draw_option(
            option, count, &batch.rows[row].view, self.player.table.luck_key,
            &chances if self.player.move_log.keeps_chances else NULL,
        )
        for index in range(chances.count):
            move = chances.move[index]
            self.note(each, Move(move.kind + TAPED_WEIGHT * chances.weight[index], move.amount))
        return drawn >= 0 and self.make(each, option[drawn].move)

    cdef int ask(self, int first, object report) except -1:
        """Ask for the tables with the same question as `first`. Returns the last one looked at."""
        cdef int question = self.questions[first], index = first, step
        cdef Batch batch = Batch.__new__(Batch)
        cdef Player* player
        cdef Dealer* dealer
        cdef OpenTable* each
        layout, *methods = self.methods[question >> 1]
        batch.reserve(layout, self.batch_size)
        for step in range(self.table_count):
            index = first + step - self.table_count * (first + step >= self.table_count)
            if self.questions[index] == question:
                each = &self.tables[index]
                self.asked[batch.size], dealer = each, &each.table.dealer
                player = &each.table.player[dealer.hand.public.actor]
                batch.add(
                    &player.view, &dealer.log, &player.memory.stream.state, each.game,
                    each.hand_number, each.match_hands,
                )
                if batch.size == self.batch_size:
                    break
        cdef bint has_failed = False
        try:
            batch.ask(methods[question & 1], self.moves)
        except BaseException as error:
            has_failed = True
            report(question >> 1, error)
        for step in range(batch.size):
            each = self.asked[step]
            fetch_early(&self.asked[min(step + 1, batch.size - 1)].table)
            if not has_failed and self.answer(each, batch, step):
                self.advance(each)
                continue
            if not has_failed:
                report(question >> 1, IllegalAction("an action was not legal"))
            self.failed.add(each.row)
            self.abandon(each)
        return index

    cdef list tapes(self):
        """Sort the noted moves by hand, and cut them into a tape for each row."""
        cdef int64_t* first = <int64_t*>allocate(self.hand + 2, sizeof(int64_t))
        cdef Move* moves = NULL
        cdef int64_t hand, start, end
        cdef size_t index
        try:
            moves = <Move*>allocate(self.note_count + 1, sizeof(Move))
            for index in range(self.note_count):
                first[self.notes[index].hand + 2] += 1
            for hand in range(self.hand):
                first[hand + 2] += first[hand + 1]
            for index in range(self.note_count):
                hand = self.notes[index].hand + 1
                moves[first[hand]] = self.notes[index].move
                first[hand] += 1
            tapes = []
            for row, (start, end) in enumerate(zip(self.starts, [*self.starts[1:], self.hand])):
                size = (first[end] - first[start]) * sizeof(Move)
                tape = PyBytes_FromStringAndSize(<char*>moves + first[start] * sizeof(Move), size)
                tapes.append(None if row in self.failed else tape)
            return tapes
        finally:
            PyMem_Free(first)
            PyMem_Free(moves)
