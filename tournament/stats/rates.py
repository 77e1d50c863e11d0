"""Rates, their intervals, and the verdicts that follow.

A rate is winnings over trials: the hands that a bot was dealt, or its entries in events. Its
variance is the sum of each block's squared residual, which stays honest when blocks differ in size
or in line-up. To that are added a few of the largest pots that could have been lost, since a run
may not have met them yet.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tournament.records.run_info import FIRST_LOOK, RunInfo
from tournament.stats.risk import swing_of_rate

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ALPHA = 0.05
FEWEST_BLOCKS = 5
FEWEST_DIFFERING_DEALS = 20
FEWEST_TRIALS = 2 * FEWEST_DIFFERING_DEALS
UNSEEN_WINS = 4
_TUNING = 2 / FIRST_LOOK  # The sequence is tightest at 400 matches.


def unseen_variance(swing: Floats, alpha: float = ALPHA) -> Floats:
    """The variance of z² more deals that each move the result by `swing`: 3.84 deals at 95%.

    Where none has been seen, the interval then reaches z² swings, as Wilson's does for a count.
    """
    return np.asarray((NormalDist().inv_cdf(1 - alpha / 2) * swing) ** 2)


def growth_to(target: Floats, variance: Floats, unseen: Floats) -> Floats:
    """How many times the hands bring a variance and its allowance, together, to the `target`.

    The one falls with the hands, and the other with their square.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((variance + np.sqrt(variance**2 + 4 * unseen * target)) / (2 * target))


@dataclass(frozen=True)
class Evidence:
    """Many rates, in chips a trial, and what their intervals follow from."""

    mean: Floats
    variance: Floats  # Of the mean.
    swing: Floats  # How far one deal could move the mean.
    concentration: Floats  # The sum of the blocks' squared shares of the trials: 1/n for n alike.
    blocks: Floats
    differing: Floats  # Blocks that did not come out at zero.
    matches: Floats
    trials: Floats
    may_stop: Flags  # The blocks have reached the run's first look.

    def __getitem__(self, index: Any) -> "Evidence":
        return Evidence(*(part[index] for part in vars(self).values()))

    @property
    def has_blocks_enough(self) -> Flags:
        is_spread = self.concentration * (FEWEST_BLOCKS - 0.5) <= 1
        return is_spread & (self.trials >= FEWEST_TRIALS)

    @property
    def is_enough(self) -> Flags:
        # Deals that differ are scattered at random, so the blocks with none tell their number.
        with np.errstate(divide="ignore", invalid="ignore"):
            deals = -self.blocks * np.log1p(-self.differing / self.blocks)
        return self.has_blocks_enough & (deals >= FEWEST_DIFFERING_DEALS)

    def errors(self, is_watched: Flags | bool, alpha: float) -> Floats:
        """The standard errors that each interval reaches either side.

        One that `is_watched`, and may have been stopped for what it showed, comes from the
        asymptotic confidence sequence of Waudby-Smith and others. The rest are Student's.
        """
        time = np.maximum(self.matches, 1) * _TUNING
        errors: Floats = np.sqrt((1 + 1 / time) * np.log((1 + time) / alpha**2))
        fixed = self.is_enough & ~(is_watched & self.may_stop)
        from scipy.special import stdtrit  # Here, so that a worker starts without SciPy.

        errors[fixed] = stdtrit(1 / self.concentration[fixed] - 1, 1 - alpha / 2)
        return errors

    @property
    def seen_variance(self) -> Floats:
        """The variance, made up for the mean that its residuals were measured from."""
        return np.asarray(np.maximum(self.variance, 0) / (1 - self.concentration).clip(0.5))

    def half_width(self, is_watched: Flags | bool, tests: int = 1) -> Floats:
        """Half of each interval, or infinity if trials are too few. `tests` all hold at 95%."""
        alpha = ALPHA / max(tests, 1)
        variance = self.seen_variance + unseen_variance(self.swing, alpha)
        return np.where(self.is_enough, self.errors(is_watched, alpha) * np.sqrt(variance), np.inf)


def moments(won: Floats, trials: Floats) -> list[Floats]:
    """What to sum over blocks, for `mean_and_squares`. The first two are the arguments."""
    return [won, trials, won * won, won * trials, trials * trials]


def mean_and_squares(sums: Floats) -> tuple[Floats, Floats]:
    """The winnings a trial, and the sum of the blocks' squared residuals."""
    won, trials, won_won, won_trials, trials_trials = sums
    mean = won / np.maximum(trials, 1)
    return mean, won_won - 2 * mean * won_trials + mean * mean * trials_trials


@dataclass(frozen=True)
class Scores:
    """What was won in how many trials, and how far one deal could move it. Rows are blocks."""

    won: Floats
    trials: Floats
    swing: Floats

    def __getitem__(self, index: Any) -> "Scores":
        return Scores(self.won[index], self.trials[index], self.swing[index])

    def where(self, counts: Flags) -> "Scores":
        """The same where `counts` holds, and elsewhere as if nothing had been played."""
        return Scores(*(np.where(counts, part, 0) for part in (self.won, self.trials, self.swing)))


class Rates:
    """The running sums of many rates. What is added has a row for each block, then their shape."""

    def __init__(self, info: RunInfo, *shape: int, top_prize: float = 0) -> None:
        self._info = info
        self.sums = np.zeros((8, *shape))
        self.swing = np.zeros(shape)
        # A bot that has seldom won an event shows too little of its variance. With a few wins
        # added to that, as in Agresti and Coull's interval, it holds down to no win at all.
        self._unseen = UNSEEN_WINS * top_prize**2

    def add(
        self, scores: Scores, matches: Floats, raw: Floats | None = None, at: Any = ...
    ) -> None:
        """`matches` is each block's size. `raw` is what was won, if `scores` have been centred.

        `at` picks the rates that the scores are of, each at most once.
        """
        won, trials = scores.won, scores.trials
        played = trials > 0
        differs = (won if raw is None else raw) != 0
        sizes = np.where(played, matches.reshape(-1, *[1] * (won.ndim - 1)), 0)
        parts = *moments(won, trials), played, differs, sizes
        for total, part in zip(self.sums, parts, strict=True):
            total[at] += part.sum(axis=0)
        swing = np.where(played, scores.swing, 0)
        self.swing[at] = np.maximum(self.swing[at], swing.max(axis=0, initial=0))

    def set_winnings(
        self, index: int, won: float, squares: float, products: float, differing: int
    ) -> None:
        """Give a rate other winnings over the same trials, as sums over its blocks."""
        self.sums[[0, 2, 3, 6], index] = won, squares, products, differing

    def evidence(self, index: Any = slice(None)) -> Evidence:
        sums = self.sums[:, index]
        _, trials, _, _, trials_trials, blocks, differing, matches = sums
        mean, squares = mean_and_squares(sums[:5])
        total = np.maximum(trials, 1)
        return Evidence(
            mean=mean,
            variance=(squares + self._unseen) / total**2,
            swing=swing_of_rate(self._info, self.swing[index], trials, matches),
            concentration=trials_trials / total**2,
            blocks=blocks,
            differing=blocks if self._unseen else differing,
            matches=matches,
            trials=trials,
            may_stop=blocks >= self._info.first_look,
        )


def paired(own: Scores, theirs: Scores) -> Scores:
    """The lead over another bot, in the blocks where both had the same trials."""
    is_shared = own.trials == theirs.trials
    swing = np.maximum(own.swing, theirs.swing)
    lead = np.where(is_shared, own.won - theirs.won, 0)
    return Scores(lead, np.where(is_shared, own.trials, 0), swing)


def all_paired(scores: Scores) -> Scores:
    """Each bot's lead over each other bot."""
    return paired(scores[:, :, None], scores[:, None])


def verdicts(mean: Floats, half_width: Floats, margin: float) -> NDArray[np.str_]:
    low, high = mean - half_width, mean + half_width
    cases = [(-margin < low) & (high < margin), low > 0, high < 0]
    return np.select(cases, ["equivalent", "better", "worse"], "undecided")


def interval_columns(
    mean: Floats, half_width: Floats, scale: float, name: str = "rate"
) -> dict[str, Any]:
    low, high = mean - half_width, mean + half_width
    return {name: mean * scale, "ci_low": low * scale, "ci_high": high * scale}
