"""Each bot's winnings as the run went, at a bounded number of points."""

import numpy as np
import polars as pl
from scipy.special import stdtrit

from tournament.records.run_info import RunInfo
from tournament.stats.rates import (
    ALPHA,
    FEWEST_BLOCKS,
    Floats,
    Scores,
    mean_and_squares,
    moments,
    unseen_variance,
)
from tournament.stats.risk import swing_of_rate

POINTS = 100  # At least, if there are so many blocks, and at most twice that.


class Timeline:
    """Keeps each bot's running totals at evenly spaced points of the run."""

    def __init__(self, info: RunInfo) -> None:
        self._info = info
        self._sums = np.zeros((6, info.candidates))  # The moments, and the largest swing.
        self._matches, self._step = 0.0, 0.5
        self._points: dict[float, Floats] = {}  # The sums, by the matches that had been played.

    def add(self, scores: Scores, matches: Floats) -> None:
        parts = np.stack([*moments(scores.won, scores.trials), scores.swing], axis=1)
        sums, times = self._sums + parts.cumsum(axis=0), self._matches + matches.cumsum()
        sums[:, -1] = np.maximum(self._sums[-1], np.maximum.accumulate(scores.swing))
        self._sums, self._matches = sums[-1], float(times[-1])
        while self._matches > 2 * POINTS * self._step:
            self._step *= 2
        lasts = np.flatnonzero(np.diff(np.ceil(times / self._step), append=np.inf))
        self._points |= {float(times[last]): sums[last].copy() for last in lasts}
        self._points = dict({-(-t // self._step): (t, s) for t, s in self._points.items()}.values())

    def table(self) -> pl.DataFrame:
        """`won` is in the run's unit, give or take `band`."""
        info = self._info
        sums = np.array([np.zeros_like(self._sums), *self._points.values()])
        flat = sums.transpose(1, 2, 0).reshape(len(self._sums), -1)
        won, hands, _, _, hands_hands, swing = flat
        squares = np.maximum(mean_and_squares(flat[:-1])[1], 0)
        matches = np.tile([0.0, *self._points], info.candidates)
        unseen = unseen_variance(swing_of_rate(info, swing, hands, matches) * hands)
        blocks = hands * hands / np.maximum(hands_hands, 1)
        is_known, freedom = blocks >= FEWEST_BLOCKS - 0.5, np.maximum(blocks - 1, 1)
        band = stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(squares * blocks / freedom + unseen)
        columns = {
            "bot": np.repeat(info.bots[: info.candidates], len(sums)),
            "hands": hands.astype(np.int64),
            "won": won / info.unit_chips,
            "band": np.where(is_known, band, np.inf) / info.unit_chips,
        }
        is_new = np.diff(hands.reshape(info.candidates, -1), prepend=-1).ravel() > 0
        return pl.DataFrame({name: cells[is_new] for name, cells in columns.items()})
