"""What a hand was worth: the plain hands that would give as narrow an interval.

A plain hand is on a deal of its own, played once, with its luck left in. Each real hand is such a
hand when taken alone, so the ledger's squares give their variance.
"""

import numpy as np

from engine_ext.runners.row_layout import PER_SQUARED_BET
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Evidence, Floats, growth_to, unseen_variance


class PlainHands:
    """The sums that give each bot's variance in single hands."""

    def __init__(self, info: RunInfo) -> None:
        self._scale = (info.unit_chips * info.units_a_bet) ** 2 / PER_SQUARED_BET
        self._sums = np.zeros((4, info.candidates))
        self._is_counted = info.luck and not info.format.has_events

    def add(self, block_sums: BlockSums, weights: Floats | float) -> None:
        """`weights` are those that the rows have in the rates."""
        rows, bots = block_sums.rows, block_sums.bots
        self._is_counted = self._is_counted and bool((rows["squares"] >= 0).all())
        if self._is_counted:
            is_own = (bots[:, :, None] == bots[:, None]) & (block_sums.trials[:, None] > 0)
            hands = weights * block_sums.trials / is_own.sum(axis=2).clip(1)
            squares = np.square(weights) * self._scale * rows["squares"]
            parts = weights * rows["chips"], hands, weights * hands, squares
            self._sums += [block_sums.by_bot(part).sum(axis=0) for part in parts]

    def variance(self, trials: Floats) -> Floats:
        """Of each bot's rate, had its hands been plain. It is NaN if they were not counted."""
        chips, hands, weighted_hands, squares = self._sums
        spread = (squares - (chips / hands.clip(1)) ** 2 * weighted_hands).clip(0)
        return np.where(self._is_counted, spread / trials.clip(1) ** 2, np.nan)


def worth(plain_variance: Floats, evidence: Evidence) -> Floats:
    """Both sides allow for losses not seen yet. It is NaN where there is no interval."""
    unseen = unseen_variance(evidence.swing)
    times = growth_to(evidence.seen_variance + unseen, plain_variance, unseen)
    return np.where(evidence.is_enough & np.isfinite(times), times, np.nan)
