"""Counts how the bets of recorded hands were answered, and where the chips changed hands."""
cimport cython
from libc.stdint cimport int64_t

from engine_ext.bots.native cimport Memory
from engine_ext.cards.bits cimport several
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport CALL, FOLD, HAND_OVER, Move, Public
from engine_ext.game.stepper cimport apply_move
from engine_ext.game.view cimport View
from engine_ext.play.table cimport Table
from engine_ext.solve.learned.slots cimport ROUNDS, rough_size, round_of, size_faced
from engine_ext.solve.learned.watcher cimport Watcher

cdef enum:                      # What is faced.
    FORCED_BET, BET, RAISE_OF_A_BET
    FACED = 3
    SIZES = 4
    SPOTS = 2 * ROUNDS * FACED * SIZES


cdef struct Counts:
    int64_t folds, calls, raises
    # Of the hands in which this was the last bet:
    int64_t showdowns, showdowns_lost   # By the target.
    double chips, squares               # That the target lost.
    double showdown_chips


@cython.final
@cython.auto_pickle(False)
cdef class Spots(Watcher):
    """A spot is one side's facing a bet of some size in some round."""

    cdef Counts counts[SPOTS + 1]  # The first is for hands in which nobody faced one.
    cdef Dealer dealer

    cdef void see(
        self, Table* table, const View* view, Memory* _memory, Move move, bint is_target
    ) noexcept:
        cdef const Public* public = view.public
        cdef Memory* shared = &table.player[0].memory  # It is cleared for each hand.
        cdef int faced = RAISE_OF_A_BET if public.bets > 1 else BET, size = 0
        cdef Counts* counts
        if faces_bet(public):
            if public.round == 0 and (public.completing or not public.acted):
                faced = FORCED_BET
            else:
                size = rough_size(size_faced(public))
                if public.round == 0 and view.rules.blind_count and public.bets == 2:
                    faced = BET  # The first raise of the blinds.
            shared.situation = 1 + size + SIZES * (
                faced + FACED * (round_of(public) + ROUNDS * is_target)
            )
            counts = &self.counts[shared.situation]
            counts.folds += move.kind == FOLD
            counts.calls += move.kind == CALL
            counts.raises += move.kind > CALL
        self.dealer = table.dealer
        self.dealer.log.enabled = False
        apply_move(&self.dealer, move)
        if self.dealer.hand.public.decision == HAND_OVER:
            self.settle(table, view.seat if is_target else 1 - view.seat, shared.situation)

    cdef void settle(self, const Table* table, int target, int spot) noexcept:
        cdef const Public* public = &self.dealer.hand.public
        cdef Counts* counts = &self.counts[spot]
        cdef double lost = table.setup[public.button].stack[target] - public.stack[target]
        counts.chips += lost
        counts.squares += lost * lost
        if several(public.live):
            counts.showdowns += 1
            counts.showdowns_lost += lost > 0
            counts.showdown_chips += lost

    def rows(self):
        """A dict for each spot that came up."""
        cdef int spot
        cdef dict row
        for spot in range(SPOTS):
            row = self.counts[1 + spot]
            if row["folds"] or row["calls"] or row["raises"]:
                yield row | {
                    "size": spot % SIZES,
                    "faced": spot // SIZES % FACED,
                    "round": spot // (SIZES * FACED) % ROUNDS,
                    "is_target": spot >= SPOTS // 2,
                }
