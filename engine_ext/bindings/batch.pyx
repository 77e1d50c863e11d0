"""The pending decisions of many tables, as arrays."""
cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Free
from cpython.object cimport PyObject_GenericGetAttr
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memset

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.features cimport legal_bits, put_features
from engine_ext.bindings.memory cimport allocate
from engine_ext.bindings.moves cimport action_of
from engine_ext.bindings.observation cimport Observation
from engine_ext.bindings.policy cimport Stated
from engine_ext.bindings.rng cimport Rng
from engine_ext.cards.card cimport Cards
from engine_ext.cards.rng cimport Stream, next_word
from engine_ext.game.betting cimport as_meant
from engine_ext.game.events cimport (
    BROUGHT_IN, CALLED, CHECKED, DISCARDED, FOLDED, OPENED, PASSED, POSTED_BLIND, RAISED, Entry,
    event_end,
)
from engine_ext.game.state cimport ARRANGING, CHOOSE, FATAL_ROLE, SWAPPING, bet_of, is_betting
from engine_ext.game.view cimport is_to_act
from engine_ext.ranking.rows cimport ROW_CARDS

import numpy as np

from engine_ext.bindings.layout import ACTIONS, FIELDS, HISTORY, row_format
from engine_ext.bindings.values import IllegalAction, StatedRows, WrongType

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* instance)

cdef enum:                      # As in FIELDS.
    SEAT, SEATS, BUTTON, GAME, DECISION, ROUND, SMALL_BET, POT, TO_CALL, TO_CHOOSE
    MIN_RAISE_TO, MAX_RAISE_TO, BIG_RAISE_TO, HAND_NUMBER, MATCH_LENGTH, STACKS, BETS, CARD_COUNTS
    HOLE, BOARD, UP_CARDS, HISTORY_ROWS, LIVE, LEGAL, RANDOM, FEATURES

cdef dict FIELD_NUMBERS = {name: number for number, name in enumerate(FIELDS)}
cdef int HISTORY_SIZE = HISTORY


cdef struct RowCopy:
    Public public
    Cards hole
    Log log


cdef inline int64_t number_of(const Row* row, int field) noexcept:
    cdef const Public* public = row.view.public
    if field == SEAT:
        return row.view.seat
    if field == SEATS:
        return public.seats
    if field == BUTTON:
        return public.button
    if field == GAME:
        return row.game
    if field == HAND_NUMBER:
        return row.hand_number
    if field == MATCH_LENGTH:
        return row.match_hands
    if field == ROUND:
        return public.round
    if field == SMALL_BET:
        return row.view.rules.small_bet
    if field == POT:
        return public.pot
    if not is_to_act(&row.view):
        return 0
    if field == DECISION:
        return public.decision
    if field == TO_CALL:
        return public.to_call
    if field == TO_CHOOSE:
        return public.to_choose * (not is_betting(public))
    if field == BIG_RAISE_TO:
        return public.big_raise_to
    return public.min_raise_to if field == MIN_RAISE_TO else public.max_raise_to


cdef inline void put_cards(int64_t* cells, const Cards* cards, int most) noexcept:
    cdef int place
    for place in range(min(cards.count, most)):
        cells[place] = cards.card[place]


cdef inline int history_kind(int kind) noexcept:
    if kind == FOLDED:
        return 0
    if kind in (CHECKED, CALLED):
        return 1
    if kind in (OPENED, RAISED):
        return 2
    if kind in (POSTED_BLIND, BROUGHT_IN):
        return 3
    return 4 if kind in (DISCARDED, PASSED) else -1


cdef void put_history(int64_t* cells, const Log* log) noexcept:
    cdef const Entry* entry
    cdef size_t index = 0
    cdef int64_t slot = HISTORY_SIZE
    while index < log.count:
        slot -= history_kind(log.entry[index].kind) >= 0
        index = event_end(log, index)
    index, slot = 0, min(slot, 0)
    while index < log.count:
        entry = &log.entry[index]
        index = event_end(log, index)
        if history_kind(entry.kind) >= 0:
            if slot >= 0:
                cells[4 * slot], cells[4 * slot + 1] = history_kind(entry.kind), entry.seat
                cells[4 * slot + 2], cells[4 * slot + 3] = entry.amount, entry.round
            slot += 1


cdef inline void fill_row(void* out, Batch batch, const Row* row, int field, int width) noexcept:
    """`width` is the row's number of cells, which start as 0, or as -1 for cards and history."""
    cdef const Public* public = row.view.public
    cdef int64_t* cells = <int64_t*>out
    cdef uint8_t* flags = <uint8_t*>out
    cdef Stream stream = Stream(row.stream)
    cdef int index, seats = batch.seats
    if field < STACKS:
        cells[0] = number_of(row, field)
    elif field == HOLE:
        put_cards(cells, row.view.hole, width)
    elif field == BOARD:
        put_cards(cells, &public.board, width)
    elif field == HISTORY_ROWS:
        put_history(cells, row.log)
    elif field == LEGAL:
        for index in range(width):
            flags[index] = legal_bits(&row.view, batch.checks_at_end) >> index & 1
    elif field == FEATURES:
        put_features(
            <float*>out, width, seats, &row.view, row.log,
            legal_bits(&row.view, batch.checks_at_end),
        )
    elif field == RANDOM:
        for index in range(width):
            (<double*>out)[index] = (next_word(&stream) >> 11) / 9007199254740992.0
    else:
        for index in range(public.seats):
            if field == STACKS:
                cells[index] = public.stack[index]
            elif field == BETS:
                cells[index] = bet_of(public, index)
            elif field == CARD_COUNTS:
                cells[index] = public.held[index]
            elif field == LIVE:
                flags[index] = public.live >> index & 1
            else:
                put_cards(cells + index * (width // seats), &public.up[index], width // seats)


cdef bytes whole_numbers(object given, str name, int size):
    """As 64-bit integers, for `number_at`."""
    array = np.asarray(given)
    if array.shape != (size,) or array.dtype.kind not in "iub":
        raise WrongType(
            f"{name} must be whole numbers of shape ({size},), not {array.dtype} of shape "
            f"{array.shape}."
        )
    return np.asarray(array, np.int64).tobytes()


cdef tuple read_answer(object answer, int size):
    cdef bytes totals = None
    if isinstance(answer, tuple) and len(answer) == 2:
        answer, totals = answer[0], whole_numbers(answer[1], "the totals", size)
    return whole_numbers(answer, "the answers", size), totals


cdef inline bint comes_before(Move first, Move second) noexcept:
    return first.kind < second.kind or (first.kind == second.kind and first.amount < second.amount)


cdef Action action_for(Move move, const View* view):
    cdef int decision = view.public.decision
    if move.kind == RAISE:
        return Action.raise_to(move.amount)
    if move.kind < 0:
        raise IllegalAction(f"an action is from 0 to {len(ACTIONS) - 1}, not {move.amount}.")
    cdef int bits = 2 * ROW_CARDS if decision == ARRANGING else view.hole.count
    cdef int64_t most = FATAL_ROLE if decision == SWAPPING else (1LL << bits) - 1
    if move.kind == CHOOSE and not 0 <= move.amount <= most:
        raise IllegalAction(f"this choice is from 0 to {most}, not {move.amount}.")
    return action_of(move, view)


@cython.auto_pickle(False)
cdef class Batch:
    """A row for each pending decision. Each field of the layout is an attribute: a NumPy array."""

    def __init__(self):
        raise TypeError("a batch comes from a run, or from an environment's batch()")

    def __dealloc__(self):
        PyMem_Free(self.rows)
        PyMem_Free(self.copies)

    def __len__(self):
        return self.size

    def __getattribute__(self, name):
        if name not in FIELD_NUMBERS:
            return PyObject_GenericGetAttr(self, name)
        array = self.arrays.get(name)
        return self.build(name) if array is None else array

    def __getattr__(self, name):
        raise AttributeError(f"a batch has no {name!r}. It has {', '.join(FIELDS)}")

    def __dir__(self):
        return [*FIELDS, "games"]

    def __repr__(self):
        return f"Batch({self.size} rows of {', '.join(self.games)})"

    @property
    def games(self):
        """The names that `game` counts through."""
        return self.layout.games

    cdef int reserve(self, object layout, int most) except -1:
        self.rows = <Row*>allocate(most, sizeof(Row))
        self.layout, self.arrays = layout, {}
        self.seats, self.randoms = layout.seats, layout.randoms
        return 0

    cdef void add(
        self, const View* view, const Log* log, uint64_t* stream, int game, int64_t hand_number,
        int64_t match_hands,
    ) noexcept:
        self.rows[self.size] = Row(view[0], log, stream[0], game, hand_number, match_hands)
        self.size += 1
        stream[0] += self.randoms * 0x9E3779B97F4A7C15ULL  # As that many calls of `next_word`.

    cdef int detach(self) except -1:
        cdef size_t size = self.size * sizeof(RowCopy)
        cdef Row* row
        cdef int index
        for index in range(self.size):
            size += self.rows[index].log.count * sizeof(Entry)
        self.copies = allocate(1, size)
        cdef RowCopy* copy = <RowCopy*>self.copies
        cdef Entry* entries = <Entry*>(copy + self.size)
        for index in range(self.size):
            row = &self.rows[index]
            copy.public, copy.hole = row.view.public[0], row.view.hole[0]
            copy.log.entry, copy.log.count = entries, row.log.count
            if row.log.count:
                memcpy(entries, row.log.entry, row.log.count * sizeof(Entry))
            row.view.public, row.view.hole, row.log = &copy.public, &copy.hole, &copy.log
            entries += copy.log.count
            copy += 1
        return 0

    cdef object build(self, str name):
        cdef int field = FIELD_NUMBERS[name], index
        cdef Py_buffer memory
        shape, kind = row_format(self.layout, name)
        array = np.zeros((self.size, *shape), kind)
        PyObject_GetBuffer(array, &memory, PyBUF_WRITABLE)
        cdef int stride = memory.len // self.size, width = stride // memory.itemsize
        if HOLE <= field <= HISTORY_ROWS:
            memset(memory.buf, -1, memory.len)
        cdef char* cells = <char*>memory.buf
        for index in range(self.size):
            fill_row(cells + index * stride, self, &self.rows[index], field, width)
        PyBuffer_Release(&memory)
        self.arrays[name] = array
        return array

    cdef int ask(self, object method, Move* moves) except -1:
        cdef Py_ssize_t holders = Py_REFCNT(<PyObject*>self)
        cdef bytes actions, totals
        cdef const Public* public
        cdef int64_t total
        cdef int index
        try:
            answer = method(self)
        finally:
            if Py_REFCNT(<PyObject*>self) > holders:  # It is kept, and the tables will move on.
                for name in FIELDS.keys() - self.arrays.keys():
                    self.build(name)
        self.probabilities = None
        if type(answer) is StatedRows:
            self.probabilities, self.totals = answer
            return 0
        actions, totals = read_answer(answer, self.size)
        for index in range(self.size):
            public = self.rows[index].view.public
            if not is_betting(public):
                moves[index] = Move(CHOOSE, number_at(actions, index))
            else:
                total = public.min_raise_to if totals is None else number_at(totals, index)
                moves[index] = move_for(public, number_at(actions, index), total)
        return 0

    cdef int options_at(self, int row, Option* option) noexcept:
        cdef const double* probability = <const double*><const char*>self.probabilities
        cdef int action, place, later, count = 0
        cdef Move move
        probability += row * ROW_OPTIONS
        for action in range(ROW_OPTIONS):
            if not probability[action]:
                continue
            move = move_for(self.rows[row].view.public, action, number_at(self.totals, row))
            place = 0
            while place < count and comes_before(option[place].move, move):
                place += 1
            if place == count or comes_before(move, option[place].move):
                for later in range(count, place, -1):
                    option[later] = option[later - 1]
                option[place].move, option[place].probability = move, 0
                count += 1
            option[place].probability += probability[action]
        return count


def batch_of(questions, layout):
    """Each question is an Observation, and the Rng that its random numbers are taken from."""
    cdef Batch batch = Batch.__new__(Batch)
    cdef Observation obs
    cdef Rng rng
    batch.reserve(layout, len(questions))
    for obs, rng in questions:
        batch.add(
            &obs.view, obs.log, &rng.stream.state, obs.game_number, obs.hand_number, obs.match_hands
        )
    batch.owners = questions
    return batch


def bet_at(Batch batch not None, int row, int action, int64_t total):
    """The Action that one of ACTIONS comes to in a row, where a free fold is a call."""
    if not 0 <= row < batch.size:
        raise IndexError(row)
    cdef const View* view = &batch.rows[row].view
    return action_for(as_meant(view.public, move_for(view.public, action, total)), view)


cdef Stated stated_at(Batch batch, int row):
    cdef Option option[ROW_OPTIONS]
    cdef int index
    policy = {}
    for index in range(batch.options_at(row, option)):
        policy[action_for(option[index].move, &batch.rows[row].view)] = option[index].probability
    return Stated(policy, batch.owners[row][0])


def answers_of(Batch batch not None, method):
    """An Action or a Stated for each row. Raises IllegalAction for an answer out of range."""
    cdef Move* moves = <Move*>allocate(batch.size, sizeof(Move))
    cdef int index
    try:
        batch.ask(method, moves)
        if batch.probabilities is not None:
            return [stated_at(batch, index) for index in range(batch.size)]
        return [action_for(moves[index], &batch.rows[index].view) for index in range(batch.size)]
    finally:
        PyMem_Free(moves)
