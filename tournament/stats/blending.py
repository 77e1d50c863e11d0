"""Getting the most from two unbiased measures of one difference.

Bots that were scored by different stand-ins may differ by little but those stand-ins' noise. The
plain adjustment cancels where they play alike, and the fitted one does better where they do not.
"""

import numpy as np

from tournament.stats.rates import Floats

_PRIOR_BLOCKS = 4  # How many blocks' evidence the first guess at a weight counts for.


def _recent(values: Floats) -> Floats:
    """For each block, the sum over the last two thirds of those before it, as stand-ins improve."""
    sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    ends = np.arange(len(values))
    return np.asarray(sums[ends] - sums[ends // 3])


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0))


def _recent_product(left: Floats, right: Floats, sizes: Floats) -> Floats:
    """The sum of the products of the blocks' residuals."""
    centre = _ratio(_recent(left) * _recent(right), _recent(sizes))
    return _recent(_ratio(left * right, sizes)) - centre


def blended_leads(first: Floats, second: Floats, change: Floats, sizes: Floats) -> Floats:
    """`second - first`, plus as much of `change` as made the blocks before each one steadiest.

    Rows are blocks. `first` and `second` have the plain adjustment, and `change` is what fitting
    adds to their difference. Its mean is zero, so a weight that is fixed beforehand adds no bias.
    """
    leads = second - first
    apart = _recent_product(first, first, sizes) + _recent_product(second, second, sizes)
    guess = np.minimum(_ratio(_recent_product(leads, leads, sizes), apart), 1)
    spread = _recent_product(change, change, sizes)
    best = np.clip(_ratio(-_recent_product(leads, change, sizes), spread), 0, 1)
    seen = np.maximum(_recent((change != 0) * 1.0) - 1, 0)
    weight = (best * seen + guess * _PRIOR_BLOCKS) / (seen + _PRIOR_BLOCKS)
    return np.asarray(leads + weight * change)
