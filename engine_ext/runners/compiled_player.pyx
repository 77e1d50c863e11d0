"""Calls a compiled bot. A table asks it directly, and all else as it would a Python bot."""
cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport realloc
from libc.string cimport memset, strlen

from engine_ext.bindings.moves cimport action_of, legal_moves_text
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView
from engine_ext.bots.choices cimport default_move
from engine_ext.bots.compiled_view cimport list_events, show_hand, show_table
from engine_ext.bots.native cimport Memory
from engine_ext.bots.poker_bot cimport POKER_VERSION, PokerEvent
from engine_ext.cards.bits cimport rarely
from engine_ext.cards.deck cimport shuffle_deck
from engine_ext.cards.rng cimport Stream, below, next_word, subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport Log
from engine_ext.game.outlook cimport sampled_share
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.state cimport CALL, CHOOSE, FOLD, HAND_OVER, PROTECT, RAISE, is_betting
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport View, is_to_act
from engine_ext.play.move_log cimport MoveLog, MoveReader, read_move
from engine_ext.play.table cimport Player
from engine_ext.ranking.equity cimport WHOLE_POT
from engine_ext.ranking.shared_samples cimport SharedSamples
from engine_ext.ranking.value cimport hand_value
from engine_ext.runners.call_slot cimport begin_call, end_call
from engine_ext.runners.decision_timer cimport end_decision, start_decision

import sys

from engine_ext.bindings.values import IllegalAction

cdef extern from *:
    """
    #include <stdio.h>
    #include <unistd.h>

    #ifdef __GLIBC__
    static int (*take_printed)(const char*, size_t);

    static ssize_t write_printed(void* cookie, const char* text, size_t size) {
        if (PyGILState_Check() && take_printed(text, size))
            return size;
        return write(1, text, size);
    }

    /* What C code then prints is offered to `take`, unless it comes from a thread of its own. */
    static void divert_stdout(int (*take)(const char*, size_t)) {
        cookie_io_functions_t functions = {.write = write_printed};
        FILE* stream = take_printed ? NULL : fopencookie(NULL, "w", functions);
        if (stream != NULL) {
            fflush(stdout);
            setvbuf(stream, NULL, _IONBF, 0);
            take_printed = take, stdout = stream;
        }
    }
    #else
    #define divert_stdout(take)
    #endif
    """
    void divert_stdout(bint (*take)(const char*, size_t) noexcept)

VERSION = POKER_VERSION

cdef enum:
    MAX_SAMPLES = 10_000_000

ctypedef Move (*AtTable)(const Strategy*, const View*, Memory*) noexcept nogil

cdef struct OpenCall:           # It is kept here, so that no pointer in a view leads to a table.
    const View* view            # NULL between calls.
    const Log* log
    Table* table                # If that log is off, one is made from this table's moves.
    Stream* stream
    SharedSamples* shared
    bint has_listed, lacks_memory
    size_t event_count

# The interpreter's lock is held throughout a call, so one of each of these is enough.
cdef OpenCall call
cdef PokerEvent* events = NULL
cdef size_t event_capacity = 0
cdef Dealer spare


cdef const Log* log_from_moves(Table* table) noexcept:
    """Play the table's hand again up to now. Most bots never read a log, and are spared one."""
    cdef const MoveLog* moves = table.moves
    cdef MoveReader reader = MoveReader(NULL, NULL)
    cdef Move move
    if moves.count:
        reader = MoveReader(&moves.byte[table.first_move], &moves.byte[moves.count])
    memset(&spare.hand, 0, sizeof(spare.hand))
    spare.rules, spare.deck, spare.log.enabled = table.dealer.rules, table.fresh_deck, True
    spare.log.out_of_memory = moves.out_of_memory
    shuffle_deck(&spare.deck, subkey(table.deck_key, table.deal))
    begin_hand(&spare, &table.setup[table.dealer.hand.public.button])
    while reader.byte != reader.end and not spare.log.out_of_memory:
        move = read_move(&reader, &spare.hand.public)
        if move.kind == PROTECT:
            protect_actor(&spare)
        else:
            apply_move(&spare, move)
    return &spare.log


cdef size_t entries_so_far(Table* table) noexcept:
    return table.dealer.log.count if table.dealer.log.enabled else log_from_moves(table).count


cdef uint32_t randrange(uint32_t bound) noexcept:
    return below(call.stream, bound) if call.view != NULL and bound else 0


cdef double random() noexcept:
    return (next_word(call.stream) >> 11) / 9007199254740992.0 if call.view != NULL else 0


cdef void list_history() noexcept:
    global events, event_capacity
    cdef const Log* log = call.log
    cdef void* larger
    if not log.enabled and call.table != NULL:
        log = log_from_moves(call.table)
    if log.count > event_capacity:
        if (larger := realloc(events, 2 * log.count * sizeof(PokerEvent))) != NULL:
            events, event_capacity = <PokerEvent*>larger, 2 * log.count
            memset(events, 0, event_capacity * sizeof(PokerEvent))
    call.has_listed, call.lacks_memory = True, log.out_of_memory or log.count > event_capacity
    call.event_count = 0 if call.lacks_memory else list_events(events, log, call.view.seat)


cdef void wipe_history() noexcept:
    """All bots share the list, and one may read past its count or keep a pointer to it."""
    if call.event_count:
        memset(events, 0, call.event_count * sizeof(PokerEvent))
        call.event_count = 0


cdef inline void close_call() noexcept:
    call.view = NULL
    if rarely(call.has_listed):
        wipe_history()


cdef const PokerEvent* history(size_t* count) noexcept:
    if call.view != NULL and not call.has_listed:
        list_history()
    count[0] = call.event_count if call.view != NULL else 0
    return events


cdef double equity(int32_t samples) noexcept:
    if call.view == NULL or samples < 1 or not call.view.rules.small_bet:
        return NAN
    cdef const View* view = call.view
    cdef int64_t taken = min(samples, <int32_t>MAX_SAMPLES)
    if not view.public.live >> view.seat & 1:
        return 0
    return sampled_share(view, taken, call.shared) / <double>(taken * WHOLE_POT)


cdef uint32_t rank_hand() noexcept:
    if call.view == NULL:
        return 0
    cdef const View* view = call.view
    return hand_value(&view.rules.ranking, 0, view.hole, &view.public.board, view.public.wild)


cdef PokerMove default_answer() noexcept:
    if call.view == NULL or not is_to_act(call.view):
        return PokerMove(FOLD, 0)
    cdef Move move = default_move(call.view)
    return PokerMove(move.kind, move.amount)


cdef bint print_text(const char* text, size_t size, str end) noexcept:
    """Python code runs here, so the clock may ring. The call then stays marked as late."""
    global call
    cdef OpenCall open_call = call  # Another thread may ask another bot meanwhile.
    if call.view == NULL:
        return False
    try:
        sys.stdout.write(text[:size].decode("utf-8", "replace") + end)
    except BaseException:
        pass
    call = open_call
    return True


cdef void print_line(const char* line) noexcept:
    if line != NULL:
        print_text(line, strlen(line), "\n")


cdef bint take_printf(const char* text, size_t size) noexcept:
    return print_text(text, size, "")


@cython.final
@cython.auto_pickle(False)
cdef class Library:
    """The addresses of a loaded library's functions, with 0 for any that it lacks.

    Called with an Rng, it makes a player.
    """

    def __cinit__(self, size_t act, size_t choose, size_t hand_ended, size_t new, size_t free):
        self.act, self.choose, self.hand_ended = <Decide>act, <Decide>choose, <HandEnded>hand_ended
        self.make, self.release = <New>new, <Free>free
        self.shown.randrange, self.shown.random, self.shown.history = randrange, random, history
        self.shown.equity, self.shown.rank_hand = equity, rank_hand
        self.shown.default_move, self.shown.print = default_answer, print_line
        divert_stdout(take_printf)

    def __call__(self, Rng rng not None):
        return make_player(self, rng)


cdef CompiledPlayer make_player(Library library, Rng rng):
    cdef CompiledPlayer player = CompiledPlayer.__new__(CompiledPlayer)
    cdef Direct* direct = &player.direct
    player.library, player.rng, player.is_made = library, rng, True
    direct.library, direct.shown = <void*>library, &library.shown
    direct.act, direct.choose = library.act, library.choose
    if library.make != NULL:
        direct.state = library.make(next_word(&rng.stream))
    return player


cdef int set_table(Library library, Game game, int seats, tuple company) except -1:
    cdef PokerView* shown = &library.shown
    cdef int index
    if game is not library.game or seats != shown.seats or (
        company is None and library.company is not None
    ):
        show_table(shown, &game.rules, seats)
        library.game = None
        shown.variant = library.variant = game.variant.name.encode()
        for index, blind in enumerate(game.stakes.blinds):
            shown.blinds[index] = blind
    if company is not None:
        players, event = company
        for index in range(seats):
            shown.players[index] = players[index]
        if event is not None:
            shown.level, shown.players_left = event.level, event.players_left
    library.table, library.game, library.company = NULL, game, company
    return 0


cdef void return_to_table(Library library, const Direct* direct) noexcept:
    """Tables may take turns in mid-hand, so the library has played at another meanwhile."""
    library.shown, library.table, library.game = direct.seated, direct.place.table, None


cdef inline void open_at_table(Direct* direct, const View* view, Memory* memory) noexcept:
    cdef Table* table = direct.place.table
    if rarely((<Library>direct.library).table != table):
        return_to_table(<Library>direct.library, direct)
    direct.shown.hand_number = direct.place.hands_due - table.sitting.hands - 1
    call.view, call.log, call.table, call.has_listed = view, &table.dealer.log, table, False
    call.stream, call.shared = &memory.stream, memory.shared


cdef int open_for(CompiledPlayer player, SeatView seen) except -1:
    cdef PokerView* shown = player.direct.shown
    set_table(player.library, seen.game, seen.view.public.seats, seen.company)
    shown.hand_number, shown.match_length = seen.hand_number, seen.match_hands
    shown.time_left = seen.time_left
    call.view, call.log, call.table, call.has_listed = &seen.view, seen.log, NULL, False
    call.stream, call.shared = &player.rng.stream, seen.shared
    return 0


cdef inline Move answer_of(Direct* direct, Decide decide) noexcept:
    """Make the call that has been opened. The answer may be illegal."""
    cdef const View* view = call.view
    cdef PokerMove answer
    if rarely(decide == NULL):
        answer = default_answer()
    else:
        show_hand(direct.shown, view)
        answer = decide(direct.state, direct.shown)
    close_call()
    return Move(answer.kind, answer.amount * (<uint64_t>answer.kind > CALL))


cdef int tell(CompiledPlayer player, const int64_t* started_with) except -1:
    """Likewise, for the end of a hand."""
    cdef PokerView* shown = player.direct.shown
    cdef int seat
    show_hand(shown, call.view)
    shown.decision = HAND_OVER
    shown.to_call = shown.min_raise_to = shown.max_raise_to = shown.big_raise_to = 0
    for seat in range(shown.seats):
        shown.payouts[seat] = shown.stacks[seat] - started_with[seat]
    player.library.hand_ended(player.direct.state, shown)
    close_call()
    memset(shown.payouts, 0, sizeof(shown.payouts))
    player.library.wants_log |= call.has_listed
    return check_memory()


cdef int check_memory() except -1:
    if call.has_listed and call.lacks_memory:
        raise MemoryError("the hand's history does not fit in memory")
    return 0


cdef inline Move on_the_clock(
    Direct* direct, Decide decide, const View* view, Memory* memory
) noexcept:
    cdef const Place* place = &direct.place
    cdef Table* table = place.table
    cdef Call* slot = place.call
    cdef int64_t hand = table.deal * place.number_step + place.number_offset
    begin_call(slot, place.entrant, hand, place.seat, table.tally.decisions)
    slot.entry = <int64_t>table.dealer.log.count if table.dealer.log.enabled else -1
    start_decision(&slot.timer, place.timing, slot.number)
    open_at_table(direct, view, memory)
    cdef Move answer = answer_of(direct, decide)
    direct.answer = answer
    end_decision(&slot.timer, place.timing, slot.number)
    if rarely(end_call(slot)):
        answer.kind = -1
    if rarely(call.has_listed):
        direct.strategy.needs_log = True
        if call.lacks_memory:
            answer.kind = -1
    return answer


cdef Move bet_directly(Direct* direct, const View* view, Memory* memory) noexcept:
    return on_the_clock(direct, direct.act, view, memory)


cdef Move choose_directly(Direct* direct, const View* view, Memory* memory) noexcept:
    return on_the_clock(direct, direct.choose, view, memory)


cdef object refusal_of_move(Move move, const View* view):
    problem = f"gave a move of kind {move.kind}, which is no kind, as when a `return` is missing"
    if move.kind == RAISE:
        problem = f"cannot raise to {move.amount}"
    elif move.kind == CHOOSE:
        problem = f"cannot choose {move.amount}"
    elif move.kind == FOLD or move.kind == CALL:
        problem = f"cannot {'fold' if move.kind == FOLD else 'call'}"
    return IllegalAction(f"seat {view.seat} {problem}. Legal: {legal_moves_text(view)}.")


cdef bint is_legal_in(const View* view, Move move) noexcept:
    spare.hand.public = view.public[0]
    spare.hand.hole[view.seat] = view.hole[0]
    return is_legal(&spare, move)


@cython.final
@cython.no_gc
@cython.freelist(16)
@cython.auto_pickle(False)
cdef class CompiledPlayer:
    """A compiled bot in one seating. It has the methods that the engine calls on a Bot."""

    def __init__(self):
        raise TypeError("a player comes from a Library")

    def __dealloc__(self):
        if self.library is not None:
            self.library.wants_log |= self.direct.strategy.needs_log
        if self.is_made and self.library.release != NULL:
            self.library.release(self.direct.state)

    cdef const Strategy* sit_at(self, const Place* place, Game game, tuple company) except NULL:
        cdef Direct* direct = &self.direct
        set_table(self.library, game, place.table.seats, company)
        direct.place = place[0]
        direct.shown.match_length, direct.shown.time_left = place.match_hands, place.time_left
        direct.seated, self.variant = direct.shown[0], self.library.variant
        self.library.table = place.table
        # The table does not need the interpreter's lock, but never gives it up.
        direct.strategy.decide = <AtTable><void*>bet_directly
        direct.strategy.choose = <AtTable><void*>choose_directly
        direct.strategy.needs_log |= self.library.wants_log
        return &direct.strategy

    cdef object refusal(self):
        cdef const Place* place = &self.direct.place
        check_memory()
        return refusal_of_move(self.direct.answer, &place.table.player[place.seat].view)

    cdef int end_hand(self) except -1:
        cdef Table* table = self.direct.place.table
        cdef Player* player = &table.player[self.direct.place.seat]
        open_at_table(&self.direct, &player.view, &player.memory)
        return tell(self, table.setup[table.dealer.hand.public.button].stack)

    def act(self, Observation obs not None):
        cdef Direct* direct = &self.direct
        if not is_to_act(&obs.view):
            raise ValueError(f"seat {obs.view.seat} is not to act")
        open_for(self, obs)
        cdef Move move = answer_of(
            direct, direct.act if is_betting(obs.view.public) else direct.choose
        )
        check_memory()
        if not is_legal_in(&obs.view, move):
            raise refusal_of_move(move, &obs.view)
        return action_of(move, &obs.view)

    def _decide(self, obs):
        return self.act(obs)

    def _tell(self, HandResult result not None):
        open_for(self, result)
        tell(self, result.started_with)

    @property
    def hand_ended(self):
        return None if self.library.hand_ended == NULL else self._tell
