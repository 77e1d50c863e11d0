"""Puts a table's questions to a Python or compiled bot, and answers for one that fails."""
cimport cython
from cpython.ref cimport PyObject

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.moves cimport move_of, refusal
from engine_ext.bindings.observation cimport HandResult, SeatView, point_at
from engine_ext.bindings.policy cimport Stated, draw_option
from engine_ext.bindings.rng cimport follow_key
from engine_ext.runners.call_slot cimport Call, begin_call, end_call
from engine_ext.runners.compiled_player cimport (
    CompiledPlayer, Library, Place, entries_so_far, make_player
)
from engine_ext.runners.decision_timer cimport MAX_TIMED, end_decision, start_decision
from engine_ext.bots.choices cimport default_move
from engine_ext.bots.native cimport Policy
from engine_ext.cards.rng cimport subkey
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport BETTING, is_betting
from engine_ext.game.view cimport View
from engine_ext.play.move_log cimport write_chances
from engine_ext.play.table cimport Player, give_move, give_protection, keep_note

from copy import copy
from time import monotonic

from engine_ext.bindings.lobby import checked_answer
from engine_ext.bindings.policy import method_of
from engine_ext.bindings.values import OPTIONAL_METHODS, BankSpent, OutOfTime, Unfit

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* instance)

cdef enum:                      # How a call went. From CRASHED on, the object is unfit for use.
    ANSWERED, FAILED, CRASHED, LATE, SPENT

cdef dict EXCUSES = {"timeout": LATE, "hang": LATE, "bank": SPENT}


@cython.auto_pickle(False)
cdef class Host:
    """What the Python seats of one table share."""


cdef inline object lend(PythonSeat py_seat, SeatView seen, object method):
    """Call the bot with a view of the table, which is copied only if the bot holds on to it."""
    cdef Table* table = py_seat.host.table
    cdef const View* view = &table.player[py_seat.seat].view
    cdef Py_ssize_t holders = Py_REFCNT(<PyObject*>seen)
    point_at(seen, py_seat.host.game, view, &table.dealer.log)
    seen.company, seen.game_number = py_seat.host.company, py_seat.host.game_number
    seen.hand_number = py_seat.host.hands_due - table.sitting.hands - 1
    seen.match_hands = py_seat.host.match_hands
    seen.shared = table.player[py_seat.seat].memory.shared
    seen.time_left = max(py_seat.host.shown_bank - py_seat.spent, 0.0)
    follow_key(py_seat.rng, view.luck)
    try:
        return method(seen)
    finally:
        if Py_REFCNT(<PyObject*>seen) > holders:
            seen.keep()


cdef inline Observation free_observation(Host host):
    """The last one again, unless a bot has kept it."""
    if host.observation is None or Py_REFCNT(<PyObject*>host.observation) > 1 or (
        host.observation.snapshot != NULL
    ):
        host.observation = Observation.__new__(Observation)
    host.observation.samples = 0
    return host.observation


cdef inline int begin(PythonSeat py_seat, int64_t step) except -1:
    """Start the clock, unless this call went wrong when the block was first played."""
    cdef int64_t hand = hand_number(py_seat.host)
    cdef const Log* log = &py_seat.host.table.dealer.log
    if py_seat.host.excused:
        kind = py_seat.host.excused.get((hand, py_seat.seat, step))
        if kind is not None:
            if log.enabled and type(py_seat.bot) is CompiledPlayer:
                py_seat.host.fault_recorder.locate(hand, py_seat.seat, step, log.count)
            return EXCUSES.get(kind, CRASHED)
    begin_call(py_seat.host.call, py_seat.entrant, hand, py_seat.seat, step)
    py_seat.host.call.entry = <int64_t>log.count if log.enabled else -1
    if py_seat.is_banked and step >= 0:
        py_seat.host.call.allowance, py_seat.began = py_seat.host.bank - py_seat.spent, monotonic()
    return ANSWERED


cdef inline bint end(PythonSeat py_seat) except -1:
    """End the call, and return whether it ran out of time."""
    cdef bint is_late = end_call(py_seat.host.call)
    if py_seat.is_banked and py_seat.host.call.step >= 0:
        py_seat.spent += monotonic() - <object>py_seat.began
        return is_late or py_seat.spent >= py_seat.host.bank
    return is_late


cdef inline int begin_deciding(PythonSeat py_seat) except -1:
    cdef int outcome = begin(py_seat, py_seat.host.table.tally.decisions)
    cdef Call* call = py_seat.host.call
    if outcome == ANSWERED:
        start_decision(&call.timer, py_seat.timing, call.number)
    return outcome


cdef inline bint end_deciding(PythonSeat py_seat) except -1:
    end_decision(&py_seat.host.call.timer, py_seat.timing, py_seat.host.call.number)
    return end(py_seat)


cdef object kept_view(PythonSeat py_seat):
    return lend(py_seat, Observation.__new__(Observation), copy)


cdef int report(PythonSeat py_seat, object error, bint is_late, object question) except -1:
    if is_late and not isinstance(error, (OutOfTime, KeyboardInterrupt)):
        error = OutOfTime()
    if isinstance(error, OutOfTime) and py_seat.is_banked and py_seat.spent >= py_seat.host.bank:
        error = BankSpent().with_traceback(error.__traceback__)
    py_seat.host.fault_recorder.fault(error, question)
    if isinstance(error, OutOfTime):
        return SPENT if isinstance(error, BankSpent) else LATE
    return CRASHED if isinstance(error, Unfit) else FAILED


cdef object drawn_from(Stated stated, Table* table, const View* view):
    """Only now is the Action drawn, so the bot can no longer fail or change its answer."""
    cdef Policy chances
    cdef bint is_kept = table.moves != NULL and table.moves.keeps_chances
    cdef int index = draw_option(
        stated.option, len(stated.actions), view, table.luck_key, &chances if is_kept else NULL
    )
    if index < 0:
        return stated
    if is_kept:
        write_chances(table.moves, view.public, &chances)
    return stated.actions[index]


cdef inline int ask_for_move(PythonSeat py_seat) except -1:
    cdef Table* table = py_seat.host.table
    cdef const View* view = &table.player[py_seat.seat].view
    cdef int outcome = begin_deciding(py_seat)
    if outcome != ANSWERED:
        return outcome
    is_plain = view.public.decision == BETTING and not view.public.big_raise_to
    try:
        method = py_seat.act if is_plain and py_seat.act is not None else py_seat.bot._decide
        answer = lend(py_seat, free_observation(py_seat.host), method)
    except BaseException as error:
        is_late = end_deciding(py_seat)
        return report(py_seat, error, is_late, kept_view(py_seat))
    if end_deciding(py_seat):
        return report(py_seat, None, True, kept_view(py_seat))
    cdef size_t entry = table.dealer.log.count
    cdef bytes note
    if type(answer) is Stated and is_betting(view.public):
        answer = drawn_from(<Stated>answer, table, view)
    if give_move(table, move_of(answer, view)):
        if (<Action>answer).note is not None:
            note = (<Action>answer).note.encode()
            keep_note(table, view.seat, entry, note, len(note))
        return ANSWERED
    try:
        raise refusal(answer, view)
    except Exception as error:  # Or what the answer's own __repr__ raised.
        return report(py_seat, error, False, kept_view(py_seat))


cdef int report_refusal(PythonSeat py_seat) except -1:
    """The table has asked a compiled bot, whose answer was late or illegal."""
    cdef Call* call = py_seat.host.call
    cdef bint is_late = call.late == call.number
    error = (<CompiledPlayer>py_seat.bot).refusal()
    call.entry = entries_so_far(py_seat.host.table)
    return report(py_seat, error, is_late, kept_view(py_seat))


cdef object tell_result(PythonSeat py_seat):
    """Gives what the bot raises, or None."""
    cdef Table* table = py_seat.host.table
    if py_seat.is_direct:
        (<CompiledPlayer>py_seat.bot).end_hand()
        return None
    cdef HandResult result = HandResult.__new__(HandResult)
    result.started_with = table.setup[table.dealer.hand.public.button].stack
    try:
        lend(py_seat, result, py_seat.hand_ended)
    except BaseException as error:
        return error
    return None


cdef inline tuple compiled_methods(CompiledPlayer player):
    """It has `_decide` for every decision, so most need no method to be looked up."""
    if player.library.hand_ended == NULL:
        return None, None, None, None
    return None, player.hand_ended, None, None


cdef int replace_bot(PythonSeat py_seat, int outcome) except -1:
    """Replace a bot whose call was cut short. Play goes on as if the call was never made."""
    cdef bint was_direct = py_seat.is_direct
    cdef Player* player
    py_seat.stand_up()
    py_seat.host.fault_recorder.reseed(py_seat.host.table.tally.decisions)
    if outcome != SPENT:
        py_seat.sit_down()
    if was_direct:
        player = &py_seat.host.table.player[py_seat.seat]
        player.memory.stream.state = player.view.luck  # As a new Rng's would be.
        py_seat.join_sitting(py_seat.seat)
    return 0


@cython.auto_pickle(False)
@cython.freelist(16)
cdef class PythonSeat:
    """A Python bot as one player, whose seat may change. Whatever it does, the table plays on."""

    cdef int sit_down(self) except -1:
        cdef int outcome = begin(self, -1 - self.host.table.tally.decisions)
        cdef int timed_as
        cdef bint is_compiled = False
        if outcome == ANSWERED:
            self.rng = Rng.__new__(Rng)
            self.rng.key = self.rng.stream.state = self.key
            error = None
            try:
                if type(self.factory) is Library:
                    bot = make_player(<Library>self.factory, self.rng)
                else:
                    bot = self.factory(self.rng)
                if is_compiled := type(bot) is CompiledPlayer:
                    methods = compiled_methods(<CompiledPlayer>bot)
                else:
                    methods = [method_of(bot, name) for name in ("act", *OPTIONAL_METHODS)]
            except BaseException as raised:
                error = raised
            is_late = end(self)
            if error is None and not is_late:
                self.bot = bot
                # A batch's time belongs to many tables.
                shares_time = not is_compiled and getattr(bot, "_shares_time", False) is True
                self.is_banked = self.host.bank > 0 and not shares_time
                timed_as = MAX_TIMED if shares_time else min(self.entrant, MAX_TIMED)
                self.timing = &self.host.call.timer.timing[timed_as]
                self.act, self.hand_ended, self.choose_seat, self.choose_buy_in = methods
                return 0
            outcome = report(self, error, is_late, None)
        if outcome >= CRASHED:
            self.host.fault_recorder.reseed(self.host.table.tally.decisions)
        return 0

    cdef int join_sitting(self, int seat) except -1:
        """Where no call needs more than the clock, let the table ask a compiled bot by itself."""
        cdef Host host = self.host
        cdef Player* player = &host.table.player[seat]
        cdef Place place
        self.seat, player.strategy = seat, NULL
        self.is_direct = type(self.bot) is CompiledPlayer and not (
            self.is_banked or host.excused or host.table.moves == NULL
        )
        if self.is_direct:
            place = Place(
                host.table, host.call, self.timing, self.entrant, seat, host.number_step,
                host.number_offset, host.hands_due, host.match_hands, host.shown_bank,
            )
            player.strategy = (<CompiledPlayer>self.bot).sit_at(&place, host.game, host.company)
        return 0

    cdef int decide(self) except -1:
        cdef Table* table = self.host.table
        cdef const View* view = &table.player[self.seat].view
        cdef int outcome = FAILED
        if self.is_direct:
            outcome = report_refusal(self)
        elif self.bot is not None:
            outcome = ask_for_move(self)
        if outcome == ANSWERED:
            return 0
        if self.bot is None:
            self.host.fault_recorder.missed(self.entrant)
        if outcome >= LATE and self.host.protects and is_betting(view.public):
            give_protection(table)
        else:
            give_move(table, default_move(view))
        return replace_bot(self, outcome) if outcome >= CRASHED else 0

    cdef int report_hand(self) except -1:
        cdef int outcome = begin(self, self.host.table.tally.decisions)
        if outcome == ANSWERED:
            error = tell_result(self)
            is_late = end(self)
            if error is not None or is_late:
                outcome = report(self, error, is_late, None)
        return replace_bot(self, outcome) if outcome >= CRASHED else 0

    cdef object consult(self, object method, object lobby):
        """Between hands. It counts as a decision, so that each call has a step of its own."""
        cdef Table* table = self.host.table
        cdef int outcome = begin_deciding(self)
        answer, error = lobby.default, None
        if outcome == ANSWERED:
            self.host.call.entry = -1
            follow_key(self.rng, subkey(self.key, table.deal))
            try:
                given = checked_answer(lobby, method(lobby))
            except BaseException as raised:
                error = raised
            is_late = end_deciding(self)
            if error is None and not is_late:
                answer = given
            else:
                outcome = report(self, error, is_late, lobby)
        table.tally.decisions += 1
        if outcome >= CRASHED:
            method = error = None
            replace_bot(self, outcome)
        return answer

    cdef int stand_up(self) except -1:
        """On the clock, since a bot's __del__ is its own code too."""
        cdef Host host = self.host
        cdef int64_t step = host.table.tally.decisions
        if host.excused and type(self.bot) is CompiledPlayer:
            if (hand_number(host), self.seat, step) in host.excused:  # Freeing it may crash again.
                (<CompiledPlayer>self.bot).is_made = False
        begin_call(host.call, self.entrant, hand_number(host), self.seat, step)
        self.is_direct = False
        self.bot = self.act = self.hand_ended = self.choose_seat = self.choose_buy_in = None
        end_call(host.call)
        return 0
