"""Calls a compiled bot. A table asks it directly, and all else as it would a Python bot."""
cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport realloc
from libc.string cimport memset

from engine_ext.bindings.moves cimport action_of, legal_moves_text
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView
from engine_ext.bots.choices cimport default_move
from engine_ext.bots.compiled_view cimport list_events, show_hand, show_table
from engine_ext.bots.poker_bot cimport POKER_VERSION, PokerEvent
from engine_ext.cards.bits cimport rarely
from engine_ext.cards.deck cimport shuffle_deck
from engine_ext.cards.rng cimport Stream, below, next_word, subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.outlook cimport sampled_share
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.state cimport CALL, CHOOSE, FOLD, HAND_OVER, PROTECT, RAISE, is_betting
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport is_to_act
from engine_ext.play.move_log cimport MoveLog, MoveReader, read_move
from engine_ext.ranking.equity cimport WHOLE_POT
from engine_ext.ranking.value cimport hand_value

import sys

from engine_ext.bindings.values import IllegalAction

VERSION = POKER_VERSION

cdef enum:
    MAX_SAMPLES = 10_000_000

cdef struct OpenCall:           # It is kept here, so that no pointer in a view leads to a table.
    const Question* question    # NULL between calls.
    Stream* stream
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
    return below(call.stream, bound) if call.question != NULL and bound else 0


cdef double random() noexcept:
    return (next_word(call.stream) >> 11) / 9007199254740992.0 if call.question != NULL else 0


cdef void list_history() noexcept:
    global events, event_capacity
    cdef const Log* log = call.question.log
    cdef void* larger
    if not log.enabled and call.question.table != NULL:
        log = log_from_moves(call.question.table)
    if log.count > event_capacity:
        if (larger := realloc(events, 2 * log.count * sizeof(PokerEvent))) != NULL:
            events, event_capacity = <PokerEvent*>larger, 2 * log.count
    call.has_listed, call.lacks_memory = True, log.out_of_memory or log.count > event_capacity
    call.event_count = 0 if call.lacks_memory else list_events(events, log, call.question.view.seat)


cdef const PokerEvent* history(size_t* count) noexcept:
    if call.question != NULL and not call.has_listed:
        list_history()
    count[0] = call.event_count if call.question != NULL else 0
    return events


cdef double equity(int32_t samples) noexcept:
    if call.question == NULL or samples < 1 or not call.question.view.rules.small_bet:
        return NAN
    cdef const View* view = call.question.view
    cdef int64_t taken = min(samples, <int32_t>MAX_SAMPLES)
    if not view.public.live >> view.seat & 1:
        return 0
    return sampled_share(view, taken, call.question.shared) / <double>(taken * WHOLE_POT)


cdef uint32_t rank_hand() noexcept:
    if call.question == NULL:
        return 0
    cdef const View* view = call.question.view
    return hand_value(&view.rules.ranking, 0, view.hole, &view.public.board, view.public.wild)


cdef PokerMove default_answer() noexcept:
    if call.question == NULL or not is_to_act(call.question.view):
        return PokerMove(FOLD, 0)
    cdef Move move = default_move(call.question.view)
    return PokerMove(move.kind, move.amount)


cdef void print_line(const char* line) noexcept:
    """Python code runs here, so the clock may ring. The call then stays marked as late."""
    global call
    cdef OpenCall open_call = call  # Another thread may ask another bot meanwhile.
    if line != NULL and call.question != NULL:
        try:
            sys.stdout.write(f"{line.decode('utf-8', 'replace')}\n")
        except BaseException:
            pass
        call = open_call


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

    def __call__(self, Rng rng not None):
        cdef CompiledPlayer player = CompiledPlayer.__new__(CompiledPlayer)
        player.library, player.rng, player.is_made = self, rng, True
        if self.make != NULL:
            player.state = self.make(next_word(&rng.stream))
        return player


cdef int set_table(Library library, const View* view, Game game, tuple company) except -1:
    cdef PokerView* shown = &library.shown
    cdef int index
    if game is not library.game or company is None or shown.seats != view.public.seats:
        show_table(shown, view.rules, view.public.seats)
        library.game = None
        shown.variant = library.variant = game.variant.name.encode()
        for index, blind in enumerate(game.stakes.blinds):
            shown.blinds[index] = blind
    if company is not None:
        players, event = company
        for index in range(view.public.seats):
            shown.players[index] = players[index]
        if event is not None:
            shown.level, shown.players_left = event.level, event.players_left
    library.game, library.company = game, company
    return 0


cdef inline int open_call(
    CompiledPlayer player, const Question* question, Game game, tuple company
) except -1:
    cdef PokerView* shown = &player.library.shown
    if rarely(
        game is not player.library.game or company is not player.library.company
        or shown.seats != question.view.public.seats
    ):
        set_table(player.library, question.view, game, company)
    show_hand(shown, question.view)
    shown.hand_number, shown.match_length = question.hand_number, question.match_length
    shown.time_left = question.time_left
    call.question, call.stream, call.has_listed = question, &player.rng.stream, False
    return 0


cdef inline int close_call(CompiledPlayer player) except -1:
    call.question = NULL
    if call.has_listed:
        player.library.wants_log = True
        if call.lacks_memory:
            raise MemoryError("the hand's history does not fit in memory")
    return 0


cdef Move ask_compiled(
    CompiledPlayer player, const Question* question, Game game, tuple company
) except *:
    cdef Decide decide = player.library.act
    if rarely(not is_betting(question.view.public)):
        decide = player.library.choose
        if decide == NULL:
            return default_move(question.view)
    open_call(player, question, game, company)
    cdef PokerMove answer = decide(player.state, &player.library.shown)
    close_call(player)
    return Move(answer.kind, answer.amount * (<uint64_t>answer.kind > CALL))


cdef int tell_compiled(
    CompiledPlayer player, const Question* question, Game game, tuple company,
    const int64_t* started_with,
) except -1:
    cdef PokerView* shown = &player.library.shown
    cdef int seat
    open_call(player, question, game, company)
    shown.decision = HAND_OVER
    shown.to_call = shown.min_raise_to = shown.max_raise_to = shown.big_raise_to = 0
    for seat in range(question.view.public.seats):
        shown.payouts[seat] = question.view.public.stack[seat] - started_with[seat]
    player.library.hand_ended(player.state, shown)
    memset(shown.payouts, 0, sizeof(shown.payouts))
    return close_call(player)


cdef object refusal_of_move(Move move, const View* view):
    problem = f"gave a move of kind {move.kind}, and there is no such kind"
    if move.kind == RAISE:
        problem = f"cannot raise to {move.amount}"
    elif move.kind == CHOOSE:
        problem = f"cannot choose {move.amount}"
    elif move.kind == FOLD or move.kind == CALL:
        problem = f"cannot {'fold' if move.kind == FOLD else 'call'}"
    return IllegalAction(f"seat {view.seat} {problem}. Legal: {legal_moves_text(view)}.")


cdef inline Question question_in(SeatView seen) noexcept:
    return Question(
        &seen.view, seen.log, NULL, seen.shared, seen.hand_number, seen.match_hands, seen.time_left
    )


cdef bint is_legal_in(const View* view, Move move) noexcept:
    spare.hand.public = view.public[0]
    spare.hand.hole[view.seat] = view.hole[0]
    return is_legal(&spare, move)


@cython.final
@cython.no_gc
@cython.auto_pickle(False)
cdef class CompiledPlayer:
    """A compiled bot in one seating. It has the methods that the engine calls on a Bot."""

    def __init__(self):
        raise TypeError("a player comes from a Library")

    def __dealloc__(self):
        if self.is_made and self.library.release != NULL:
            self.library.release(self.state)

    def act(self, Observation obs not None):
        cdef Question question = question_in(obs)
        if not is_to_act(&obs.view):
            raise ValueError(f"seat {obs.view.seat} is not to act")
        cdef Move move = ask_compiled(self, &question, obs.game, obs.company)
        if not is_legal_in(&obs.view, move):
            raise refusal_of_move(move, &obs.view)
        return action_of(move, &obs.view)

    def _decide(self, obs):
        return self.act(obs)

    def _tell(self, HandResult result not None):
        cdef Question question = question_in(result)
        tell_compiled(self, &question, result.game, result.company, result.started_with)

    @property
    def hand_ended(self):
        return None if self.library.hand_ended == NULL else self._tell
