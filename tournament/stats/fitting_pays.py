"""Whether a stage should count its stand-ins' score, going by the blocks before it alone.

A change to this rule changes a run's rates, so it needs a new `REVISION` in engine_ext/fitted.
"""

import numpy as np

from engine_ext.estimators.estimator import PER_BET
from engine_ext.runners.row_layout import PER_SQUARED_BET
from tournament.records.blocks import Blocks
from tournament.records.rows import Rows
from tournament.records.run_info import RunInfo
from tournament.stats.block_sums import add_up
from tournament.stats.rates import Floats

_MOST_BLOCKS = 1024
# Until blocks have been scored, a fitted hand is taken to be worth this many plain ones. That
# guess counts for as much as a few blocks.
_GUESSED_WORTH, _GUESS_BLOCKS = 16, 2
# Between bots that play nearly alike `luck=true` does far better than that, and fitting may too.
# So the guess is at most this many times its variance, which a few good blocks can outweigh.
_WORST_GUESS = 3
# Stand-ins improve from stage to stage, so they have the benefit of this many standard errors.
_DOUBT = 1.5
_COLUMNS = ("hands", "chips", "luck", "trial", "squares")


class FittingRecord:
    """Each bot's sums in the blocks of the two stages before `block`.

    With `is_alone` the rows are of one matchup, and each of its bots is known by its first place.
    """

    def __init__(self, info: RunInfo, blocks: Blocks, block: int, is_alone: bool) -> None:
        self._info, self._is_alone = info, is_alone
        last = blocks.stage_of(block - 1).start
        self._first = max(blocks.stage_of(max(last - 1, 0)).start, block - _MOST_BLOCKS)
        self._unscored = max(blocks.stage_of(0).stop - self._first, 0)
        self._shape = block - self._first, info.seats if is_alone else len(info.bots)
        self._sums = {name: np.zeros(self._shape, np.int64) for name in _COLUMNS}

    def add(self, rows: Rows) -> None:
        rows = rows[rows["block"] >= self._first]
        bots = rows["bots"]
        if self._is_alone:
            bots = (bots[:, :, None] == bots[:, None, :]).argmax(axis=2)
        cells = (rows["block"][:, None] - self._first) * self._shape[1] + bots
        for name, sums in self._sums.items():
            values = rows[name][:, None] if name == "hands" else rows[name]
            sums += add_up(cells, values, sums.size).reshape(self._shape)

    def pays(self) -> bool:
        """Whether fitting is no worse for the bots' rates, nor for a gauntlet's differences."""
        info = self._info
        rated = slice(None if self._is_alone else info.candidates)
        hands, chips, luck, trial, squares = (
            self._sums[n][:, rated].astype(float) for n in _COLUMNS
        )
        bets = chips / (info.unit_chips * info.units_a_bet)
        plain, fitted = bets - luck / PER_BET, bets - trial / PER_BET
        guess = squares.clip(0).sum() / PER_SQUARED_BET / max(hands.sum(), 1) / _GUESSED_WORTH
        if not self._is_steadier(fitted, plain, hands, guess):
            return False
        is_left = hands[-1] > 0  # A race drops candidates, and may drop the baseline.
        if self._is_alone or not info.format.has_field or is_left.sum() < 2:
            return True
        baseline = info.baseline_index
        others = [baseline] if baseline is not None and is_left[baseline] else slice(None)
        plain, fitted = _leads(plain, hands, others), _leads(fitted, hands, others)
        hands = hands * hands[:, others].any(axis=1, keepdims=True)
        return self._is_steadier(fitted, plain, hands, guess)

    def _is_steadier(self, fitted: Floats, plain: Floats, hands: Floats, guess: float) -> bool:
        scored = slice(self._unscored, None)
        found, blocks = _variance(fitted[scored], hands[scored])
        to_beat = _variance(plain, hands)[0]
        guess = min(guess, _WORST_GUESS * to_beat)
        variance = (found * blocks + guess * _GUESS_BLOCKS) / (blocks + _GUESS_BLOCKS)
        doubt = 1 + _DOUBT * np.sqrt(2 / (blocks + _GUESS_BLOCKS))
        return bool(variance < to_beat * doubt)


def _leads(won: Floats, hands: Floats, others: list[int] | slice) -> Floats:
    """Over the mean of those `others` that played the block."""
    total = hands[:, others].sum(axis=1, keepdims=True)
    rate = won[:, others].sum(axis=1, keepdims=True) / np.maximum(total, 1)
    return np.asarray((won - rate * hands) * (total > 0))


def _variance(won: Floats, hands: Floats) -> tuple[float, int]:
    """For a hand, over all the bots, and its degrees of freedom. One block is set against zero."""
    blocks = int(hands.any(axis=1).sum())
    if blocks < 2:
        return float((won**2).sum() / max(hands.sum(), 1)), 0
    residuals = won - hands * won.sum(axis=0) / np.maximum(hands.sum(axis=0), 1)
    return float((residuals**2).sum() / hands.sum() * blocks / (blocks - 1)), blocks - 1
