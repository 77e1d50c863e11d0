"""Fitting stand-ins to some rows, and scoring later rows with them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np

from engine_ext.bindings.spec import Dealing, Structure
from engine_ext.bots.native_bot import NativeBot
from engine_ext.estimators.estimator import PER_BET
from engine_ext.fitted.fitting import Fitter
from engine_ext.fitted.scoring import RowScorer
from engine_ext.fitted.stand_ins import (
    BOT,
    MANNER,
    REVISION,
    StandIns,
    WrongStandIns,
    from_bytes,
    joined,
)
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.recorder import Recorder
from engine_ext.runners.reset_runner import ResetRunner
from engine_ext.runners.row_layout import row_columns

__all__ = ["REVISION", "RowMoves", "Scorer", "WrongStandIns", "fit_stand_ins", "why_not_fitted"]

TREES = 4  # For each street.
FRESH_DEALS = 48  # That stand-ins play for each real one.
PLAYOUTS = 90  # Of each move of a departure, over an average hand.
_HANDS_FOR_STAKE = 20_000
_LEAST_STAKE = 45_000  # In thousandths of a bet. Bots that depart less get fewer playouts.


class RowMoves(NamedTuple):
    """A row that was played with stacks reset each hand, and its move log."""

    lineup: Sequence[int]
    first: int
    end: int
    deals: int
    moves: bytes
    entrants: Sequence[int] = ()  # The line-up by the run's own numbers, if the caller wants them.


def why_not_fitted(structure: Structure) -> str | None:
    """Why these games keep the adjustment for cards, or None if stand-ins can be fitted."""
    for game in structure.firsts:
        if not game.stakes.small_bet:
            return f"{game.variant.name} has no betting"
    if structure.is_mixed:
        return f"{structure.name} is a mix of games"
    return None


def fit_stand_ins(structure: Structure, dealing: Dealing, rows: Sequence[RowMoves]) -> bytes:
    """Stand-ins for the bots of these rows. They must never score the same rows.

    Of more bets than a fit can hold, those of the last rows count. Raises WrongMoves.
    """
    latest = list(reversed(rows))
    bots = sorted({int(bot) for row in rows for bot in row.lineup})
    fitter = Fitter(_runner(structure, dealing), latest, bots)
    manners = np.frombuffer(fitter.manners(), MANNER)
    nodes, leaves = joined(fitter.trees(TREES))
    fitted = StandIns(_game_sum(structure), TREES, 0, np.array(bots, BOT), manners, nodes, leaves)
    scorer, staked, hands = RowScorer(_runner(structure, dealing), fitted), 0.0, 0
    for row in latest:
        staked, hands = staked + scorer.staked(row), hands + row.end - row.first
        if hands >= _HANDS_FOR_STAKE:
            break
    return replace(fitted, staked=int(1000 * staked / max(hands, 1))).to_bytes()


class Scorer:
    """Says how much of a row's result was luck. Raises WrongStandIns."""

    def __init__(self, structure: Structure, dealing: Dealing, stand_ins: bytes) -> None:
        fitted = from_bytes(stand_ins, _game_sum(structure))
        self._scorer = RowScorer(_runner(structure, dealing), fitted)
        self._effort = PLAYOUTS * 1000 / max(fitted.staked, _LEAST_STAKE)
        self._stakes = structure.first.stakes
        columns = row_columns(len(structure.stacks), "reset", 1, "luck")
        before = list(columns)[: list(columns).index("chips")]
        self._chips_at = sum(prod(columns[name]) for name in before)

    def score(self, row: RowMoves, natives: Sequence[NativeBot | None] = ()) -> list[int]:
        """The luck of each place in the line-up, in the ledger's units. Raises WrongMoves.

        `natives` has the very bot that played each place, where it is native, for its range.
        """
        packed, won = self._scorer.won(row, FRESH_DEALS, self._effort, tuple(natives))
        chips = memoryview(packed).cast("q")[self._chips_at : self._chips_at + len(won)]
        luck = [
            round((real - Fraction(earned)) * PER_BET / self._stakes.small_bet)
            for real, earned in zip(chips, won, strict=True)
        ]
        if not self._stakes.rake:  # Rounding may have left a unit or two.
            luck[-1] -= sum(luck)
        return luck


def _runner(structure: Structure, dealing: Dealing) -> ResetRunner:
    """One that has no bots and no estimator, to play rows again from their moves."""
    if reason := why_not_fitted(structure):
        raise ValueError(f"stand-ins cannot be fitted: {reason}")
    recorder, entrants = Recorder(0, 1, 0, 1, lambda _: None), [None] * len(structure.stacks)
    plain = replace(dealing, estimator=None)
    return ResetRunner(structure, plain, None, entrants, recorder, CallSlot(), None)


def _game_sum(structure: Structure) -> int:
    phases = [(phase.kind, phase.cards) for phase in structure.first.variant.phases]
    return zlib.crc32(repr((phases, len(structure.stacks))).encode())
