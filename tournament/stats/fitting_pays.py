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
from tournament.stats.rates import Counts, Flags, Floats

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


class _MatchupSpread:
    """Enough of each matchup's blocks for a variance, in memory that follows the matchups."""

    def __init__(self, matchups: int) -> None:
        self._sums = np.zeros((matchups, 6))

    def add(self, matchups: Counts, won: Floats, hands: Floats) -> None:
        # These are added one by one, so the sums are the same however the rows are cut up.
        terms = hands > 0, hands, hands**2, won, won * hands, won**2
        np.add.at(self._sums, matchups, np.column_stack(terms))

    def variance(self) -> tuple[Floats, Floats]:
        """As `_variance` gives it for one bot."""
        blocks, hands, hands_squared, won, products, squares = self._sums.T
        hands, freedom = hands.clip(1), (blocks - 1).clip(0)
        mean = won / hands * (freedom > 0)
        residuals = (squares - 2 * mean * products + mean**2 * hands_squared).clip(0)
        return residuals / hands * blocks / freedom.clip(1), freedom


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
        # A gauntlet's matchups must all be adjusted alike, or its differences would not cancel.
        apart = 0 if is_alone or info.format.has_field or info.matchups == 1 else info.matchups
        self._plain, self._fitted = _MatchupSpread(apart), _MatchupSpread(apart)
        self._is_apart = apart > 0

    def add(self, rows: Rows) -> None:
        rows = rows[rows["block"] >= self._first]
        bots = rows["bots"]
        if self._is_alone:
            bots = (bots[:, :, None] == bots[:, None, :]).argmax(axis=2)
        cells = (rows["block"][:, None] - self._first) * self._shape[1] + bots
        for name, sums in self._sums.items():
            values = rows[name][:, None] if name == "hands" else rows[name]
            sums += add_up(cells, values, sums.size).reshape(self._shape)
        if self._is_apart:
            self._add_matchups(rows)

    def _add_matchups(self, rows: Rows) -> None:
        """Each is judged by the bot in its first place."""
        is_first = rows["bots"] == rows["bots"][:, :1]
        chips, luck, trial = ((rows[n] * is_first).sum(axis=1) for n in ("chips", "luck", "trial"))
        bets, hands = self._in_bets(chips), rows["hands"].astype(float)
        is_scored = rows["block"] >= self._first + self._unscored
        self._plain.add(rows["matchup"], bets - luck / PER_BET, hands)
        self._fitted.add(rows["matchup"], (bets - trial / PER_BET) * is_scored, hands * is_scored)

    def _in_bets(self, chips: Floats) -> Floats:
        return chips / (self._info.unit_chips * self._info.units_a_bet)

    def worse_matchups(self) -> frozenset[int]:
        """Those of a round robin that fitting does not suit, though it may pay over all."""
        (found, blocks), to_beat = self._fitted.variance(), self._plain.variance()[0]
        # A matchup is taken to do as well as with `luck=true` until its own blocks say otherwise.
        is_steadier = _is_within_doubt(found, blocks, to_beat, to_beat)
        return frozenset(np.flatnonzero(~is_steadier).tolist())

    def pays(self) -> bool:
        """Whether fitting is no worse for the bots' rates, nor for a gauntlet's differences."""
        info = self._info
        rated = slice(None if self._is_alone else info.candidates)
        hands, chips, luck, trial, squares = (
            self._sums[n][:, rated].astype(float) for n in _COLUMNS
        )
        bets = self._in_bets(chips)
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
        return bool(_is_within_doubt(found, blocks, min(guess, _WORST_GUESS * to_beat), to_beat))


def _is_within_doubt(
    found: Floats | float, blocks: Floats | int, guess: Floats | float, to_beat: Floats | float
) -> Flags:
    variance = (found * blocks + guess * _GUESS_BLOCKS) / (blocks + _GUESS_BLOCKS)
    doubt = 1 + _DOUBT * np.sqrt(2 / (blocks + _GUESS_BLOCKS))
    return np.asarray(variance < to_beat * doubt)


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
