"""Puts a table's questions to a Python bot."""
cimport cython
from cpython.ref cimport PyObject

from engine_ext.bindings.moves cimport move_of, refusal
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView, point_at
from engine_ext.bindings.rng cimport follow_key
from engine_ext.game.state cimport BETTING
from engine_ext.game.view cimport View
from engine_ext.play.table cimport give_move

from copy import copy

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* instance)


cdef inline object lend(Guest guest, SeatView seen, object method):
    """Call the bot with a view of the table, which is copied only if the bot holds on to it."""
    cdef const View* view = &guest.table.player[guest.seat].view
    cdef Py_ssize_t holders = Py_REFCNT(<PyObject*>seen)
    point_at(seen, guest.game, view, &guest.table.dealer.log)
    follow_key(guest.rng, view.luck)
    try:
        return method(seen)
    finally:
        if Py_REFCNT(<PyObject*>seen) > holders:
            seen.keep()


@cython.auto_pickle(False)
cdef class Guest:
    cdef int decide(self) except -1:
        cdef const View* view = &self.table.player[self.seat].view
        is_plain = view.public.decision == BETTING and not view.public.big_raise_to
        method = self.act if is_plain else self.bot._decide
        answer = lend(self, Observation.__new__(Observation), method)
        if not give_move(self.table, move_of(answer, view)):
            raise refusal(answer, view)
        return 0

    cdef object observation(self):
        return lend(self, Observation.__new__(Observation), copy)

    cdef int report_hand(self) except -1:
        cdef HandResult result = HandResult.__new__(HandResult)
        result.started_with = self.table.setup[self.table.dealer.hand.public.button].stack
        lend(self, result, self.hand_ended)
        return 0


cdef Guest seat_guest(object factory, Game game, Table* table, int seat, uint64_t key):
    cdef Guest guest = Guest.__new__(Guest)
    guest.game = game
    guest.table = table
    guest.seat = seat
    guest.rng = Rng(key)
    guest.bot = factory(guest.rng)
    guest.act = guest.bot.act
    guest.hand_ended = getattr(guest.bot, "hand_ended", None)
    return guest
