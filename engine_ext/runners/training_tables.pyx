"""Many tables that each play on until a learner must act, for the vector environment."""
cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from engine_ext.bindings.batch cimport ROW_OPTIONS, Batch, move_for, number_at, read_answer
from engine_ext.bindings.features cimport ACTION_COUNT, legal_bits, put_features
from engine_ext.bindings.game cimport Game
from engine_ext.bindings.memory cimport allocate
from engine_ext.bindings.policy cimport Option, draw_option
from engine_ext.bots.choices cimport default_move
from engine_ext.bots.native cimport Memory, Strategy
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.bits cimport bit, prefetch
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport Deck, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport Stream, below, next_word, subkey
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport Entry, Log, copy_log, free_log
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.rules cimport Phase
from engine_ext.game.state cimport BRINGING_IN, FOLD, HAND_OVER, Move, Public, Setup, is_betting
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport View, point_view, seat_luck

import numpy as np

from engine_ext.bindings.values import IllegalAction

cdef enum:
    LEARNER = -1                # In place of an opponent's number.
    NO_QUESTION = -1


cdef struct Place:              # What a seat's player keeps during a hand.
    Stream stream
    int64_t strength
    uint32_t situation
    int player


cdef struct Seating:            # All of a table that is not its dealer's. It has no pointers.
    uint64_t deck_key, bot_key
    uint64_t luck               # Of the deal in play.
    int64_t next_deal
    int seat                    # The learner's seat that is to act, or that acted last.
    bint is_new                 # The learner has not seen this hand yet.
    bint is_paid                # The learner has had this hand's reward.
    Place place[MAX_SEATS]


cdef struct TrainingTable:
    Seating seating
    Dealer dealer


cdef struct Opponent:
    const Strategy* strategy    # NULL for a batched bot.
    bint chooses                # A batched bot makes the choices that are not bets.


cdef struct Outputs:            # The arrays that a step fills, each with a row for each table.
    float* features
    float* last_features        # NULL unless a table is dealt again as soon as its hand ends.
    uint8_t* masks
    int64_t* seats
    double* rewards
    double* payouts
    uint8_t* ended
    uint8_t* illegal


cdef void* address_of(object array) except NULL:
    cdef Py_buffer memory
    PyObject_GetBuffer(array, &memory, PyBUF_WRITABLE)
    PyBuffer_Release(&memory)
    return memory.buf


cdef inline void fetch_early(const TrainingTable* table) noexcept:
    """Start loading a table before its turn, since the tables together outgrow the cache."""
    cdef const char* start = <const char*>&table.dealer.hand
    cdef int offset
    for offset in range(0, <const char*>&table.dealer.hand.public.step - start, 64):
        prefetch(start + offset)
    prefetch(&table.seating)
    prefetch(&table.seating.place[1])
    prefetch(&table.dealer.hand.hole)
    prefetch(&table.dealer.hand.hole[1].card)
    prefetch(&table.dealer.deck)
    prefetch(&table.dealer.deck.card[40])
    prefetch(&table.dealer.log)
    prefetch(&table.dealer.rules)
    for offset in range(0, 10 * <int>sizeof(Phase), 64):
        prefetch(<const char*>table.dealer.rules.phase + offset)
    prefetch(&table.dealer.rules.waits_for_shows)
    prefetch(&table.dealer.rules.max_bets)
    prefetch(&table.dealer.rules.blind)
    prefetch(&table.dealer.rules.rake)


cdef inline void look_from(View* view, const TrainingTable* table, int seat) noexcept:
    memset(view, 0, sizeof(View))
    point_view(view, &table.dealer, seat)
    view.luck = seat_luck(table.seating.luck, seat)


@cython.final
@cython.auto_pickle(False)
cdef class TrainingTables:
    """Each hand draws its button, the learner's seat, and its other players from `opponents`.

    An opponent is a NativeBot, a `Batched`, or None for one more seat of the learner's.
    """

    cdef Game game
    cdef object layout
    cdef list opponents
    cdef Opponent* opponent
    cdef TrainingTable* tables
    cdef int* questions         # By table: twice the opponent, and one more for a choice.
    cdef int* asked
    cdef Move* moves
    cdef int count, seats, width, randoms, opponent_count, waiting
    cdef bint redeals_at_once
    cdef Deck fresh_deck
    cdef Setup setup[MAX_SEATS]  # For each place of the button.
    cdef Outputs out

    def __cinit__(
        self, Game game not None, stacks, layout, int count, list opponents, bint redeals_at_once
    ):
        cdef bint needs_log = False
        cdef int index
        if count < 1 or not 2 <= len(stacks) == layout.seats <= MAX_SEATS or not opponents:
            raise ValueError("the tables, seats or opponents are out of range")
        self.game, self.layout, self.opponents = game, layout, opponents
        self.seats, self.width, self.randoms = layout.seats, layout.features, layout.randoms
        self.opponent_count, self.redeals_at_once = len(opponents), redeals_at_once
        self.opponent = <Opponent*>allocate(len(opponents), sizeof(Opponent))
        for index, bot in enumerate(opponents):
            if isinstance(bot, NativeBot):
                self.opponent[index].strategy = &(<NativeBot>bot).strategy
                needs_log |= self.opponent[index].strategy.needs_log
                if self.opponent[index].strategy.needs_tables and game.tables == NULL:
                    game.tables = tables_for(&game.rules)
            elif bot is not None:
                self.opponent[index].chooses = bot.choose is not None
        fill_deck(&self.fresh_deck, game.rules.deck)
        for index in range(self.seats):
            self.setup[index].seats, self.setup[index].seated = self.seats, bit(self.seats) - 1
            self.setup[index].button = index
            for seat, stack in enumerate(stacks):
                self.setup[index].stack[seat] = stack
            assign_posts(&game.rules, &self.setup[index])
        self.questions = <int*>allocate(count, sizeof(int))
        self.asked = <int*>allocate(count, sizeof(int))
        self.moves = <Move*>allocate(count, sizeof(Move))
        self.tables = <TrainingTable*>allocate(count, sizeof(TrainingTable))
        self.count = count
        for index in range(count):
            self.tables[index].dealer.rules = game.rules
            self.tables[index].dealer.log.enabled = True
            self.tables[index].dealer.log.skips_cards = not needs_log

    def __dealloc__(self):
        cdef int index
        for index in range(self.count):
            free_log(&self.tables[index].dealer.log)
        PyMem_Free(self.tables)
        PyMem_Free(self.opponent)
        PyMem_Free(self.questions)
        PyMem_Free(self.asked)
        PyMem_Free(self.moves)

    def seed(self, int index, uint64_t deck_key, uint64_t bot_key):
        """From its next hand on, the table has the deals of a run with these keys."""
        if not 0 <= index < self.count:
            raise IndexError(index)
        cdef Seating* seating = &self.tables[index].seating
        seating.deck_key, seating.bot_key, seating.next_deal = deck_key, bot_key, 0

    def reset(self, bytes chosen not None):
        """Deal at each table whose byte is not 0. Returns the arrays that `step` does."""
        cdef int index
        arrays = self.new_outputs()
        for index in range(self.count):
            if chosen[index]:
                self.deal(&self.tables[index])
            self.tables[index].seating.is_new = True
            self.play_on(index)
        self.ask_opponents()
        return arrays

    def step(self, answer):
        """Act at each table. Returns new arrays, by their names in `Outputs`."""
        cdef bytes actions, totals
        cdef TrainingTable* table
        cdef const Public* public
        cdef int64_t total
        cdef int index
        actions, totals = answer
        if len(actions) != 8 * self.count or (totals is not None and len(totals) != len(actions)):
            raise ValueError("there must be an action for each table")
        arrays = self.new_outputs()
        for index in range(self.count):
            fetch_early(&self.tables[min(index + 2, self.count - 1)])
            prefetch(self.tables[min(index + 1, self.count - 1)].dealer.log.entry)
            table = &self.tables[index]
            public, table.seating.is_new = &table.dealer.hand.public, False
            if table.seating.is_paid:
                self.deal(table)
            elif public.decision != HAND_OVER:
                total = public.min_raise_to if totals is None else number_at(totals, index)
                self.act(index, move_for(public, number_at(actions, index), total))
            self.play_on(index)
        self.ask_opponents()
        return arrays

    def checked(self, answer):
        """A BatchBot's answer, as `step` takes it. Raises WrongType."""
        return read_answer(answer, self.count)

    def batch(self):
        """The learner's decisions, which stay as they are when the tables move on."""
        cdef Batch batch = Batch.__new__(Batch)
        cdef TrainingTable* table
        cdef Stream stream
        cdef View view
        cdef int index
        batch.reserve(self.layout, self.count)
        batch.checks_at_end, batch.owners = True, self.game
        for index in range(self.count):
            table = &self.tables[index]
            look_from(&view, table, table.seating.seat)
            view.rules, stream = &self.game.rules, table.seating.place[view.seat].stream
            batch.add(&view, &table.dealer.log, &stream.state, 0, 0, 1)
        batch.detach()
        return batch

    def saved(self):
        """Each table as it stands, for `restore`."""
        cdef const Log* log
        cdef int index
        tables = []
        for index in range(self.count):
            log = &self.tables[index].dealer.log
            entries = (<char*>log.entry)[:log.count * sizeof(Entry)] if log.count else b""
            tables.append(((<char*>&self.tables[index])[:self.saved_size()], entries))
        return tables

    def restore(self, list tables not None):
        cdef bytes state, entries
        cdef Log log
        cdef Log* own
        cdef int index
        for index in range(self.count):
            state, entries = tables[index]
            if len(state) != self.saved_size():
                raise ValueError("this environment was pickled by another release")
            memcpy(&self.tables[index], <char*>state, len(state))
            own = &self.tables[index].dealer.log
            log = own[0]
            log.count, log.entry = len(entries) // sizeof(Entry), <Entry*><char*>entries
            copy_log(own, &log)

    cdef Py_ssize_t saved_size(self) noexcept:
        """Of the part of a table that comes before its first pointer."""
        return <char*>&self.tables.dealer.log - <char*>self.tables

    cdef dict new_outputs(self):
        """A caller may keep what it was given, so no array is used twice."""
        cdef dict arrays = {
            "features": np.empty((self.count, self.width), np.float32),
            "masks": np.empty((self.count, ACTION_COUNT), np.int8),
            "seats": np.empty(self.count, np.int64),
            "rewards": np.zeros(self.count, np.float64),
            "payouts": np.zeros((self.count, self.seats), np.float64),
            "ended": np.zeros(self.count, np.bool_),
            "illegal": np.zeros(self.count, np.bool_),
        }
        self.out.features = <float*>address_of(arrays["features"])
        self.out.masks = <uint8_t*>address_of(arrays["masks"])
        self.out.seats = <int64_t*>address_of(arrays["seats"])
        self.out.rewards = <double*>address_of(arrays["rewards"])
        self.out.payouts = <double*>address_of(arrays["payouts"])
        self.out.ended = <uint8_t*>address_of(arrays["ended"])
        self.out.illegal = <uint8_t*>address_of(arrays["illegal"])
        if self.redeals_at_once:
            arrays["last_features"] = np.empty((self.count, self.width), np.float32)
            self.out.last_features = <float*>address_of(arrays["last_features"])
        self.waiting = 0
        return arrays

    cdef void draw_players(self, Seating* seating, Stream* stream) noexcept:
        """Each opponent sits once before any sits twice."""
        cdef int drawn[MAX_SEATS]
        cdef int index = 0, other, player
        while index < self.seats - 1:
            drawn[index] = below(stream, self.opponent_count)
            other = index - index % self.opponent_count
            while drawn[other] != drawn[index]:
                other += 1
            index += other == index
        seating.place[0].player = LEARNER
        for index in range(1, self.seats):
            player = drawn[index - 1]
            other = below(stream, index + 1)
            seating.place[index].player = seating.place[other].player
            seating.place[other].player = LEARNER if self.opponents[player] is None else player

    cdef void deal(self, TrainingTable* table) noexcept:
        cdef Seating* seating = &table.seating
        cdef Stream stream = Stream(subkey(~seating.bot_key, seating.next_deal))
        cdef int seat
        self.draw_players(seating, &stream)
        seating.luck = subkey(seating.bot_key, seating.next_deal)
        for seat in range(self.seats):
            seating.place[seat].stream.state = seat_luck(seating.luck, seat)
            seating.place[seat].situation = 0
            if seating.place[seat].player == LEARNER:
                seating.seat = seat
        table.dealer.deck = self.fresh_deck
        shuffle_deck(&table.dealer.deck, subkey(seating.deck_key, seating.next_deal))
        begin_hand(&table.dealer, &self.setup[below(&stream, self.seats)])
        seating.next_deal += 1
        seating.is_new, seating.is_paid = True, False

    cdef void make(self, TrainingTable* table, Move move) noexcept:
        if is_betting(&table.dealer.hand.public):
            move = as_meant(&table.dealer.hand.public, move)
        apply_move(&table.dealer, move)

    cdef void act(self, int index, Move move) noexcept:
        """Make the learner's move. An illegal one checks or folds."""
        cdef TrainingTable* table = &self.tables[index]
        cdef const Public* public = &table.dealer.hand.public
        cdef int _
        if not is_legal_bet(public, move) or (move.kind == FOLD and not public.to_call):
            self.out.illegal[index], move = True, Move(FOLD, 0)
        for _ in range(self.randoms):
            next_word(&table.seating.place[public.actor].stream)
        self.make(table, move)

    cdef int play_native(self, TrainingTable* table, const View* view) except -1:
        cdef Place* place = &table.seating.place[view.seat]
        cdef const Strategy* strategy = self.opponent[place.player].strategy
        cdef Memory memory
        cdef Move move
        memset(&memory, 0, sizeof(Memory))
        memory.stream, memory.strength = place.stream, place.strength
        memory.situation, memory.tables = place.situation, self.game.tables
        memory.log = &table.dealer.log
        if is_betting(view.public):
            move = strategy.decide(strategy, view, &memory)
        else:
            move = strategy.choose(strategy, view, &memory)
        if not is_legal(&table.dealer, move):
            raise RuntimeError("a built-in bot made an illegal move")
        place.stream, place.strength = memory.stream, memory.strength
        place.situation = memory.situation
        self.make(table, move)
        return 0

    cdef int advance(self, TrainingTable* table) except -2:
        """Play to the learner's bet or the end of the hand, or return a batched bot's question."""
        cdef const Public* public = &table.dealer.hand.public
        cdef View view
        cdef int player
        cdef bint is_bet
        while public.decision != HAND_OVER:
            player = table.seating.place[public.actor].player
            is_bet = is_betting(public) and public.decision != BRINGING_IN
            if player == LEARNER and is_bet:
                table.seating.seat = public.actor
                break
            look_from(&view, table, public.actor)
            if player != LEARNER and self.opponent[player].strategy != NULL:
                self.play_native(table, &view)
            elif is_bet or (
                player != LEARNER and self.opponent[player].chooses and not is_betting(public)
            ):
                return 2 * player + (not is_bet)
            else:
                self.make(table, default_move(&view))
        if table.dealer.log.out_of_memory:
            raise MemoryError
        return NO_QUESTION

    cdef int play_on(self, int index) except -1:
        """Advance a table, and fill in its outputs unless it must wait for a batched bot.

        A hand that ends before the learner acts is shown all the same, and is paid a step later.
        """
        cdef TrainingTable* table = &self.tables[index]
        cdef int action, legal
        while True:
            self.questions[index] = self.advance(table)
            if self.questions[index] != NO_QUESTION:
                self.waiting += 1
                return 0
            if table.dealer.hand.public.decision != HAND_OVER or table.seating.is_new:
                break
            self.pay(index)
            if not self.redeals_at_once:
                break
            self.encode(index, self.out.last_features)
            self.deal(table)
        legal = self.encode(index, self.out.features)
        for action in range(ACTION_COUNT):
            self.out.masks[index * ACTION_COUNT + action] = legal >> action & 1
        self.out.seats[index] = table.seating.seat
        return 0

    cdef void pay(self, int index) noexcept:
        cdef TrainingTable* table = &self.tables[index]
        cdef double* payouts = self.out.payouts + index * self.seats
        cdef int seat
        for seat in range(self.seats):
            payouts[seat] = table.dealer.hand.public.stack[seat] - self.setup[0].stack[seat]
            payouts[seat] /= self.game.rules.small_bet
        self.out.rewards[index] = payouts[table.seating.seat]
        self.out.ended[index] = table.seating.is_paid = True

    cdef int encode(self, int index, float* rows) noexcept:
        """Write the learner's row, and return its legal actions."""
        cdef const TrainingTable* table = &self.tables[index]
        cdef View view
        look_from(&view, table, table.seating.seat)
        cdef int legal = legal_bits(&view, True)
        rows += <size_t>index * self.width
        put_features(rows, self.width, self.seats, &view, &table.dealer.log, legal)
        return legal

    cdef int ask_opponents(self) except -1:
        cdef int index = 0
        while self.waiting:
            if self.questions[index] != NO_QUESTION:
                self.ask(self.questions[index])
            index = (index + 1) % self.count
        return 0

    cdef int ask(self, int question) except -1:
        """Put one batch to an opponent, of all the tables that have this question for it."""
        cdef Batch batch = Batch.__new__(Batch)
        cdef TrainingTable* table
        cdef Stream* stream
        cdef View view
        cdef int index, row
        bot = self.opponents[question >> 1]
        batch.reserve(bot.layout, self.waiting)
        for index in range(self.count):
            if self.questions[index] == question:
                table, self.asked[batch.size] = &self.tables[index], index
                look_from(&view, table, table.dealer.hand.public.actor)
                stream = &table.seating.place[view.seat].stream
                batch.add(&view, &table.dealer.log, &stream.state, 0, 0, 1)
        batch.ask(bot.choose if question & 1 else bot.act, self.moves)
        self.waiting -= batch.size
        for row in range(batch.size):
            fetch_early(&self.tables[self.asked[min(row + 2, batch.size - 1)]])
            table = &self.tables[self.asked[row]]
            if batch.probabilities is not None:
                self.moves[row] = drawn_move(batch, row, ~table.seating.deck_key)
            if not is_legal(&table.dealer, self.moves[row]):
                raise IllegalAction(
                    f"opponents[{question >> 1}] gave an illegal action in row {row} of its batch. "
                    "See batch.legal."
                )
            self.make(table, self.moves[row])
            self.play_on(self.asked[row])
        return 0


cdef Move drawn_move(Batch batch, int row, uint64_t secret) noexcept:
    """From the policy that the row was answered with."""
    cdef Option option[ROW_OPTIONS]
    cdef int count = batch.options_at(row, option)
    cdef int drawn = draw_option(option, count, &batch.rows[row].view, secret, NULL)
    return option[drawn].move if drawn >= 0 else Move(-1, 0)
