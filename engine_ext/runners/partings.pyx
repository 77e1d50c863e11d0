"""Finds where two bots part ways: the first move that differs in each hand that both were dealt.

Each one's row is played again from its moves, into a trace, and the two traces are compared.
"""
cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport llabs

from engine_ext.bindings.memory cimport allocate
from engine_ext.cards.bits cimport count_bits
from engine_ext.estimators.estimator cimport Estimate, Estimator, handle_of
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport (
    ARRANGING, BRINGING_IN, DISCARDING, DRAWING, FOLD, HAND_OVER, PASSING, PROTECT, RAISE, Move,
    Public, is_betting,
)
from engine_ext.play.table cimport Table, prepare_starts
from engine_ext.runners.recorder cimport Label
from engine_ext.runners.table_runner cimport TableRunner

from engine_ext.bindings.values import WrongMoves
from engine_ext.runners.parting_kinds import Deed, Facing, Kind

cdef enum:                      # In the order of `Facing`.
    NO_BET, UNRAISED, BRING_IN, FIXED_BET, SMALL_BET, LARGE_BET, OVERBET, A_RAISE, RERAISE, ALL_IN
    A_DRAW, A_DISCARD, A_PASS, AN_ARRANGEMENT, A_CHOICE
    OPPONENT                    # The move is another bot's.

cdef enum:                      # In the order of `Deed`.
    FOLDS, CHECKS, CALLS, RAISES, CHOOSES, TIMES_OUT, MORE, LESS


cdef struct Step:               # One decision.
    int64_t amount
    uint8_t round, facing, deed


cdef struct Ending:             # One hand.
    int64_t number, won
    int64_t steps               # In this hand and those before.
    int game


cdef struct Pen:                # The hooks' state, which writes a trace.
    const Table* table
    const Label* label
    const int64_t* number_step
    const int64_t* number_offset
    int bot
    Step* step
    Ending* ending
    int64_t steps, endings, most_steps, most_endings
    int round, raises, facing   # Of the betting round in play.


cdef bint start_game(Estimate* _estimate, const Dealer* _dealer) noexcept nogil:
    return True


cdef void start_hand(Estimate* estimate, const Dealer* _dealer) noexcept nogil:
    cdef Pen* pen = <Pen*>estimate.state
    pen.round = -1
    if pen.endings < pen.most_endings:
        pen.ending[pen.endings].game = pen.label.game
        pen.ending[pen.endings].number = (
            pen.table.sitting.deal * pen.number_step[0] + pen.number_offset[0]
        )


cdef int choice_faced(const Public* public) noexcept nogil:
    cdef int decision = public.decision
    if decision == DRAWING:
        return A_DRAW
    if decision == DISCARDING:
        return A_DISCARD
    if decision == PASSING:
        return A_PASS
    return AN_ARRANGEMENT if decision == ARRANGING else A_CHOICE


cdef int bet_faced(const Pen* pen, const Public* public) noexcept nogil:
    if public.decision == BRINGING_IN:
        return BRING_IN
    return ALL_IN if pen.raises and public.to_call >= public.stack[public.actor] else pen.facing


cdef int made_by_raise(const Pen* pen, const Public* public, Move move) noexcept nogil:
    """What the next player faces."""
    cdef int actor = public.actor
    if public.base + move.amount >= public.paid[actor] + public.stack[actor]:
        return ALL_IN
    if pen.facing == A_RAISE or pen.facing == RERAISE:
        return RERAISE
    if pen.facing != NO_BET:
        return A_RAISE
    if public.min_raise_to == public.max_raise_to:
        return FIXED_BET
    if move.amount > public.pot:
        return OVERBET
    return SMALL_BET if 2 * move.amount <= public.pot else LARGE_BET


cdef int deed_of(const Public* public, Move move) noexcept nogil:
    if move.kind == PROTECT:
        return TIMES_OUT
    if not is_betting(public):
        return CHOOSES
    if move.kind == FOLD:
        return FOLDS
    if move.kind == RAISE:
        return RAISES
    return CALLS if public.to_call else CHECKS


cdef void before_move(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef Pen* pen = <Pen*>estimate.state
    cdef const Public* public = &dealer.hand.public
    cdef Step step = Step(move.amount, min(public.round, 255), OPPONENT, deed_of(public, move))
    if is_betting(public) and pen.round != public.round:
        pen.round, pen.raises = public.round, 0
        pen.facing = UNRAISED if public.high or public.decision == BRINGING_IN else NO_BET
    if pen.label.entrant[public.actor] == pen.bot:
        step.facing = choice_faced(public) if step.deed == CHOOSES else bet_faced(pen, public)
    if step.deed == RAISES:
        pen.facing = made_by_raise(pen, public, move)
        pen.raises += 1
    if pen.steps < pen.most_steps:
        pen.step[pen.steps] = step
    pen.steps += 1


cdef void after_move(Estimate* estimate, const Dealer* dealer, Move _move) noexcept nogil:
    cdef Pen* pen = <Pen*>estimate.state
    cdef const Public* public = &dealer.hand.public
    cdef int64_t won = 0
    cdef int seat
    if public.decision != HAND_OVER:
        return
    for seat in range(public.seats):
        if pen.label.entrant[seat] == pen.bot:
            won += public.stack[seat] - pen.table.setup[public.button].stack[seat]
            won += pen.table.held_back[seat] * pen.table.has_protected
    if pen.endings < pen.most_endings:
        pen.ending[pen.endings].won, pen.ending[pen.endings].steps = won, pen.steps
    pen.endings += 1


@cython.auto_pickle(False)
cdef class Trace:
    """A row's decisions and results, as its first bot met them."""

    cdef Step* step
    cdef Ending* ending
    cdef int64_t hands

    def __dealloc__(self):
        PyMem_Free(self.step)
        PyMem_Free(self.ending)


@cython.auto_pickle(False)
cdef class Tracer:
    """Takes over a runner that resets its stacks and has no estimator."""

    cdef TableRunner runner
    cdef Pen* pen

    def __cinit__(self, TableRunner runner not None):
        if runner.estimator is not None or runner.row_kind != "reset":
            raise ValueError("this runner's hands cannot be traced")
        self.runner, self.pen = runner, <Pen*>allocate(1, sizeof(Pen))
        runner.table.estimate.state = self.pen  # The runner frees it.
        runner.estimator = handle_of(
            Estimator("", 0, sizeof(Pen), start_game, start_hand, before_move, after_move)
        )
        runner.table.estimator = &runner.estimator.estimator
        if runner.game_count == 1:
            prepare_starts(&runner.table)
        self.pen.table, self.pen.label = &runner.table, &runner.label
        self.pen.number_step = &runner.host.number_step
        self.pen.number_offset = &runner.host.number_offset

    def trace(self, span, bytes moves not None):
        """Raises WrongMoves if the log is not of these hands."""
        cdef Trace trace = Trace.__new__(Trace)
        cdef Pen* pen = self.pen
        pen.bot, pen.steps, pen.endings = span.lineup[0], 0, 0
        # A move takes at least a byte of the log.
        pen.most_steps, pen.most_endings = len(moves), span.end - span.first
        pen.step = trace.step = <Step*>allocate(pen.most_steps + 1, sizeof(Step))
        pen.ending = trace.ending = <Ending*>allocate(pen.most_endings + 1, sizeof(Ending))
        self.runner.play(span.lineup, span.first, span.end, 0, 0, span.deals, {}, moves=moves)
        if pen.steps > pen.most_steps or pen.endings != pen.most_endings:
            raise WrongMoves
        trace.hands = pen.endings
        return trace


cdef int64_t kind_of(const Step* own, const Step* other, int game) noexcept:
    """A byte for each of the fields of a `Kind`."""
    cdef int deed = own.deed
    cdef int64_t round = own.round if own.facing <= A_DRAW else 0
    cdef int64_t lead = own.amount - other.amount
    if own.facing == OPPONENT:
        return OPPONENT << 16
    if deed == other.deed:
        if deed == CHOOSES:
            lead = count_bits(own.amount) - count_bits(other.amount) if own.facing == A_DRAW else 0
        if lead:
            deed = MORE if lead > 0 else LESS
    return <int64_t>game << 32 | round << 24 | own.facing << 16 | deed << 8 | other.deed


@cython.auto_pickle(False)
cdef class Parted:
    """The hands of one kind, and how many more chips the candidate made in them than the baseline.

    An example is a hand's number within its matchup, and then the table.
    """

    cdef readonly int64_t hands, chips
    cdef readonly int64_t blocks  # Those in which the chips did not come to zero.
    cdef readonly double squares  # Of the blocks' chips.
    cdef readonly double products  # Of each block's chips and all its hands.
    cdef readonly tuple first, biggest
    cdef int64_t in_block, most


@cython.auto_pickle(False)
cdef class Partings:
    """One candidate's partings from the baseline, added up by kind."""

    cdef dict by_kind

    def __cinit__(self):
        self.by_kind = {}

    def add(self, Trace own not None, Trace other not None, int64_t table):
        """Add two rows of the same hands."""
        cdef int64_t hand, at = 0, other_at = 0, end
        cdef const Ending* ending
        if own.hands != other.hands:
            raise ValueError("these rows are not of the same hands")
        for hand in range(own.hands):
            ending = &own.ending[hand]
            end = at + min(ending.steps - at, other.ending[hand].steps - other_at)
            while at < end and (
                own.step[at].deed == other.step[other_at].deed
                and own.step[at].amount == other.step[other_at].amount
            ):
                at, other_at = at + 1, other_at + 1
            if at < end:
                self.count(
                    kind_of(&own.step[at], &other.step[other_at], ending.game),
                    ending.won - other.ending[hand].won, ending.number, table,
                )
            at, other_at = ending.steps, other.ending[hand].steps

    cdef int count(self, int64_t kind, int64_t chips, int64_t number, int64_t table) except -1:
        cdef Parted parted = self.by_kind.get(kind)
        if parted is None:
            parted = self.by_kind[kind] = Parted.__new__(Parted)
            parted.first, parted.most = (number, table), -1
        parted.hands += 1
        parted.in_block += chips
        if llabs(chips) > parted.most:
            parted.biggest, parted.most = (number, table), llabs(chips)
        return 0

    def end_block(self, double hands):
        """`hands` are all the candidate's in the block. Gives the chips of its partings there."""
        cdef Parted parted
        cdef int64_t total = 0
        for parted in self.by_kind.values():
            total += parted.in_block
            parted.chips += parted.in_block
            parted.blocks += parted.in_block != 0
            parted.squares += <double>parted.in_block * parted.in_block
            parted.products += parted.in_block * hands
            parted.in_block = 0
        return total

    def kinds(self):
        return {
            Kind(key >> 32, key >> 24 & 255, Facing(key >> 16 & 255), *map(
                Deed, (key >> 8 & 255, key & 255)
            )): parted
            for key, parted in sorted(self.by_kind.items())
        }
