"""What a hand was worth: the plain hands that would give as narrow an interval.

A plain hand is on a deal of its own, played once, with its luck left in. Each real hand is such a
hand when taken alone, so the ledger's squares give their variance.
"""

import numpy as np

from engine_ext.runners.row_layout import FITTED, PER_SQUARED_BET
from tournament.records.rows import Rows, dealt_in, has
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Counts, Evidence, Floats, growth_to, unseen_variance

# What luck=fitted is taken to gain over luck=true for an unknown bot. See docs/performance.md.
LIKELY_GAIN = 2
# Those that stand-ins scored, and those of them whose score does not count.
SCORED_HANDS = ["scored", "unused"]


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


def scored_hands(rows: Rows) -> dict[str, Counts]:
    """For each place of some fitted rows, the hands of `SCORED_HANDS`. Sums of rows hold them."""
    if has(rows, SCORED_HANDS[0]):
        return {name: rows[name] for name in SCORED_HANDS}
    scored = dealt_in(rows) * (rows["trial"] != rows["luck"]).any(axis=1, keepdims=True)
    is_unused = (rows[FITTED] == rows["luck"]).all(axis=1, keepdims=True)
    return {"scored": scored, "unused": scored * is_unused}


class FallBacks:
    """Each bot's hands in which the stand-ins' score differed from the other, and was not used."""

    def __init__(self, info: RunInfo) -> None:
        self._is_fitted = info.is_fitted
        self._scored, self._unused = np.zeros((2, info.candidates))

    def add(self, block_sums: BlockSums) -> None:
        if self._is_fitted:
            hands = scored_hands(block_sums.rows)
            self._scored += block_sums.by_bot(hands["scored"]).sum(axis=0)
            self._unused += block_sums.by_bot(hands["unused"]).sum(axis=0)

    @property
    def shares(self) -> Floats:
        """NaN for a bot that has no scored hands."""
        return np.where(self._scored > 0, self._unused / self._scored.clip(1), np.nan)


def likely_share(evidence: Evidence) -> float:
    """The share of the hands that luck=fitted would likely need, for intervals as narrow."""
    seen, unseen = evidence.seen_variance, unseen_variance(evidence.swing)
    shares = growth_to(seen + unseen, seen / LIKELY_GAIN, unseen)
    known = shares[evidence.is_enough & np.isfinite(shares)]
    return float(known.mean()) if len(known) else 1.0


def worth(plain_variance: Floats, evidence: Evidence) -> Floats:
    """Both sides allow for losses not seen yet. It is NaN where there is no interval."""
    unseen = unseen_variance(evidence.swing)
    times = growth_to(evidence.seen_variance + unseen, plain_variance, unseen)
    return np.where(evidence.is_enough & np.isfinite(times), times, np.nan)
