"""Finds the answers of bots that take many tables a message, before the table asks for them.

Such a bot has said that its hands are independent. The coming hands of its seating are played side
by side, and then the real table plays them in order from the answers, so it alone has any effect.
It reaches each decision that was asked here, so no bot is ever taken back to an earlier street.
"""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX
from libc.string cimport memset

from engine_ext.bindings.memory cimport allocate
from engine_ext.bindings.moves cimport move_of
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.bindings.policy cimport Stated, draw_option
from engine_ext.bindings.rng cimport Rng
from engine_ext.game.events cimport Log, free_log
from engine_ext.game.view cimport View, point_view
from engine_ext.play.table cimport NEEDS_MOVE, Player, give_move, run_table
from engine_ext.runners.call_slot cimport begin_call, end_call
from engine_ext.runners.decision_timer cimport time_now
from engine_ext.runners.python_seat cimport hand_number

import sys

from engine_ext.bindings.values import OutOfTime

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(object instance)

cdef enum:
    MOST_TABLES = 1024          # For one bot.
    HANDS_A_TABLE = 32          # In one look. Fewer would leave more of its messages short.
    IDLE = -1


@cython.final
@cython.auto_pickle(False)
cdef class Recalled:
    """Stands in for a bot, for one decision that it has already made."""

    cdef object answer

    def _decide(self, _obs):
        return self.answer


cdef int tables_of(PythonSeat py_seat) except -1:
    """How many a message it takes."""
    if py_seat.hand_ended is not None or not hasattr(type(py_seat.bot), "_act_many"):
        return 1
    return max(min(py_seat.bot.tables, MOST_TABLES), 1)


cdef int tables_wanted(LookAhead ahead) except -1:
    """For all the seats together, or 0 if any that is not native takes its hands in order."""
    cdef int seat, tables, wanted = 0
    for seat in range(ahead.host.table.seats):
        if ahead.host.table.player[seat].strategy == NULL:
            if (tables := tables_of(ahead.py_seats[seat])) == 1:
                return 0
            wanted += tables
    return wanted


cdef void copy_table(Table* table, const Table* real, PlayStats* unused) noexcept:
    """The copy counts and records nothing."""
    cdef int seat
    table[0] = real[0]
    memset(&table.dealer.log, 0, sizeof(Log))
    table.dealer.log.enabled = True
    table.moves, table.leaks, table.estimator = NULL, NULL, NULL
    table.report_hands = table.counts_squares = table.has_protected = False
    for seat in range(table.seats):
        point_view(&table.player[seat].view, &table.dealer, seat)
        table.player[seat].memory.log = &table.dealer.log
        table.player[seat].play_stats = unused


cdef void start_hand(LookAhead ahead, OpenTable* each) noexcept:
    """Give the table the next hand that has a question in it, if there is one."""
    cdef Sitting* sitting = &ahead.sitting
    while ahead.next_hand < ahead.end:
        each.hand, each.table.in_hand = ahead.next_hand, False
        each.table.sitting = Sitting(1, sitting.deal, 0, sitting.button, 0)
        ahead.next_hand += 1
        sitting.deal += sitting.deal_step
        sitting.button = (sitting.button + sitting.button_step) % each.table.seats
        if run_table(&each.table) == NEEDS_MOVE:
            return
    each.hand = IDLE


cdef inline int seat_asked(const OpenTable* each) noexcept:
    return IDLE if each.hand == IDLE else each.table.dealer.hand.public.actor


cdef Observation view_of(Host host, OpenTable* each, int seat):
    cdef Observation obs = Observation.__new__(Observation)
    point_at(obs, host.game, &each.table.player[seat].view, &each.table.dealer.log)
    obs.game_number, obs.time_left = host.game_number, INFINITY
    obs.hand_number, obs.match_hands = each.hand, host.match_hands
    return obs


cdef Rng rng_of(const Player* player):
    cdef Rng rng = Rng.__new__(Rng)
    rng.key, rng.stream = player.view.luck, player.memory.stream
    return rng


cdef bint play_answer(Table* table, object answer) except -1:
    """As the real table will. Returns whether it was legal."""
    cdef const View* view = &table.player[table.dealer.hand.public.actor].view
    cdef Stated stated
    cdef int drawn
    if type(answer) is Stated:
        stated = answer
        drawn = draw_option(stated.option, len(stated.actions), view, table.luck_key, NULL)
        answer = stated.actions[drawn] if drawn >= 0 else None
    return give_move(table, move_of(answer, view))


cdef list answers_to(PythonSeat py_seat, list views, list rngs, list tables):
    """One call, on the clock. If it fails there are none, and its cause goes to the bot's log."""
    cdef Host host = py_seat.host
    cdef int64_t began = time_now(), taken
    cdef Observation obs
    begin_call(host.call, py_seat.entrant, hand_number(host), -1, host.table.tally.decisions)
    host.call.entry = -1
    try:
        try:
            answers = py_seat.bot._act_many(views, rngs, tables)
        finally:
            is_late = end_call(host.call)
        if is_late:
            raise OutOfTime
    except (Exception, OutOfTime) as error:
        cause = "it took longer than clock.seconds" if isinstance(error, OutOfTime) else error
        sys.stderr.write(f"A message of {len(views)} tables failed, so one at a time: {cause}\n")
        return None
    finally:
        while views:
            obs = views.pop()
            if Py_REFCNT(obs) > 1:
                obs.keep()
    taken = time_now() - began
    py_seat.timing.spent += taken  # The real table counts the decisions.
    py_seat.timing.slowest = max(py_seat.timing.slowest, taken // len(rngs))
    return answers


cdef bint ask(LookAhead ahead, PythonSeat py_seat) except -1:
    """Send it a message of the tables that wait for it, and play those on. False if that failed."""
    cdef int index, seat = py_seat.seat, most = tables_of(py_seat)
    cdef list asked = [], views = [], rngs = []
    cdef OpenTable* each
    cdef Rng rng
    for index in range(ahead.table_count):
        each = &ahead.tables[index]
        if seat_asked(each) == seat and len(asked) < most:
            asked.append(index)
            views.append(view_of(ahead.host, each, seat))
            rngs.append(rng_of(&each.table.player[seat]))
    if (answers := answers_to(py_seat, views, rngs, asked)) is None:
        return False
    for index, answer, rng in zip(asked, answers, rngs, strict=True):
        each = &ahead.tables[index]
        each.table.player[seat].memory.stream = rng.stream
        # To keep a pair or the Rng itself would make work for the garbage collector.
        kept = <list>ahead.answers[each.hand - ahead.first]
        kept.append(answer)
        kept.append(rng.stream.state)
        # After an illegal move, the real table asks for the rest of that hand.
        if not play_answer(&each.table, answer) or run_table(&each.table) != NEEDS_MOVE:
            start_hand(ahead, each)
    return True


cdef PythonSeat most_awaited(LookAhead ahead):
    cdef list waiting = [0] * ahead.host.table.seats
    cdef int index, seat
    for index in range(ahead.table_count):
        if (seat := seat_asked(&ahead.tables[index])) != IDLE:
            waiting[seat] += 1
    return ahead.py_seats[waiting.index(max(waiting))] if any(waiting) else None


cdef PythonSeat play_side_by_side(LookAhead ahead, int tables):
    """Returns the seat whose message failed, or None."""
    cdef PythonSeat py_seat
    cdef int index
    ahead.tables, ahead.table_count = <OpenTable*>allocate(tables, sizeof(OpenTable)), tables
    try:
        for index in range(tables):
            copy_table(&ahead.tables[index].table, ahead.host.table, &ahead.unused)
            start_hand(ahead, &ahead.tables[index])
        while (py_seat := most_awaited(ahead)) is not None and ask(ahead, py_seat):
            PyErr_CheckSignals()
        return py_seat
    finally:
        for index in range(tables):
            free_log(&ahead.tables[index].table.dealer.log)
        PyMem_Free(ahead.tables)


cdef int look(LookAhead ahead, int64_t hand) except -1:
    """Find the answers from this hand on, in which the real table has yet to ask anything."""
    cdef const Table* real = ahead.host.table
    cdef int tables = tables_wanted(ahead)
    cdef int64_t hands = min(real.sitting.hands + 1, tables * HANDS_A_TABLE)
    ahead.first, ahead.next_hand, ahead.end = hand, hand, hand + hands
    ahead.answers = [[] for _ in range(hands)]
    if not tables:
        ahead.end = INT64_MAX
        return 0
    ahead.sitting = real.sitting
    ahead.sitting.deal, ahead.sitting.button = real.deal, real.dealer.hand.public.button
    memset(&ahead.unused, 0, sizeof(PlayStats))
    cdef PythonSeat failed = play_side_by_side(ahead, min(tables, hands))
    if failed is not None:
        # If the bot is at fault, a new one that is asked in the usual way will show in which hand.
        failed.stand_up()
        failed.sit_down()
        if failed.bot is not None:
            failed.bot.tables = 1
    return 0


@cython.auto_pickle(False)
cdef class LookAhead:
    """Serves one table, whose runner keeps its Python seats in `py_seats`."""

    def __cinit__(self, Host host not None, list py_seats not None):
        self.host, self.py_seats = host, py_seats

    cdef bint start(self) except -1:
        """A bank is spent in the order of the hands, and an excused call is known by its place."""
        self.end, self.answers = 0, None
        if self.host.table.sitting.hands < 2 or self.host.shown_bank != INFINITY:
            return False
        return not self.host.excused and tables_wanted(self) > 0

    cdef int decide(self, PythonSeat py_seat) except -1:
        cdef int64_t hand = self.host.hands_due - self.host.table.sitting.hands - 1
        cdef Recalled recalled
        if hand >= self.end:
            look(self, hand)
        if hand - self.first >= len(self.answers) or not self.answers[hand - self.first]:
            return py_seat.decide()
        recalled = Recalled.__new__(Recalled)
        kept = <list>self.answers[hand - self.first]
        recalled.answer, py_seat.rng.stream.state = kept.pop(0), kept.pop(0)
        py_seat.rng.key = self.host.table.player[py_seat.seat].view.luck
        bot, act = py_seat.bot, py_seat.act
        py_seat.bot, py_seat.act = recalled, recalled._decide
        py_seat.decide()
        if py_seat.bot is recalled:
            py_seat.bot, py_seat.act = bot, act
        return 0
