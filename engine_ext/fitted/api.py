"""Fitting stand-ins to some rows, and scoring later rows with them."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from engine_ext.bindings.spec import Dealing, Structure
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.recorder import Recorder
from engine_ext.runners.reset_runner import ResetRunner
from engine_ext.runners.row_layout import row_columns

REVISION = 1  # Raise it when any fit or any row's luck would come out otherwise.


class RowMoves(NamedTuple):
    """A row that was played with stacks reset each hand, and its move log."""

    lineup: Sequence[int]
    first: int
    end: int
    deals: int
    moves: bytes


class WrongStandIns(ValueError):
    """Some bytes are not stand-ins for this game."""


def why_not_fitted(structure: Structure) -> str | None:
    """Why these games keep the adjustment for cards, or None if stand-ins can be fitted."""
    for game in structure.firsts:
        if not game.stakes.small_bet:
            return f"{game.variant.name} has no betting"
    return None


def fit_stand_ins(structure: Structure, dealing: Dealing, rows: Sequence[RowMoves]) -> bytes:
    """Stand-ins for the bots of these rows. They must never score the same rows."""
    return bytes([REVISION])


class Scorer:
    """Says how much of a row's result was luck."""

    def __init__(self, structure: Structure, dealing: Dealing, stand_ins: bytes) -> None:
        if stand_ins != bytes([REVISION]):
            raise WrongStandIns
        self._structure, self._dealing = structure, replace(dealing, estimator="cards")

    def score(self, row: RowMoves) -> list[int]:
        """The luck of each place in the line-up, in the ledger's units. Raises WrongMoves."""
        recorder, places = Recorder(0, 1, 0, 1, lambda _: None), len(row.lineup)
        runner = ResetRunner(
            self._structure, self._dealing, None, [None], recorder, CallSlot(), None
        )
        packed = runner.play([0] * places, row.first, row.end, 0, 0, row.deals, {}, moves=row.moves)
        columns = row_columns(places, "reset", len(self._structure.names), "luck")
        start = sum(prod(columns[name]) for name in list(columns)[: list(columns).index("luck")])
        return memoryview(packed).cast("q")[start : start + places].tolist()
