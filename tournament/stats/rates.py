"""Rates with 95% intervals, by Student's t over blocks.

A rate is chips over hands. Its variance is the sum of each block's squared residual, which stays
honest when blocks differ in size or in line-up.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]


class Rates:
    """Many rates at once. Give it every block twice: to `count`, then to `spread`.

    Arrays have a row for each block and a column for each rate.
    """

    def __init__(self, size: int) -> None:
        self.chips: Counts = np.zeros(size, np.int64)
        self.hands: Counts = np.zeros(size, np.int64)
        self.variance: Floats = np.zeros(size)
        self.concentration: Floats = np.zeros(size)  # Of equal blocks, 1 over their number.

    def count(self, chips: Counts, hands: Counts) -> None:
        self.chips += chips.sum(axis=0)
        self.hands += hands.sum(axis=0)

    def spread(self, chips: Counts, hands: Counts) -> Floats:
        """Returns each block's part of each rate's error."""
        total = np.maximum(self.hands, 1)
        errors: Floats = (chips - hands * self.per_hand) / total
        self.variance += (errors**2).sum(axis=0)
        self.concentration += ((hands / total) ** 2).sum(axis=0)
        return errors

    @property
    def per_hand(self) -> Floats:
        return self.chips / np.maximum(self.hands, 1)


def margin(variance: Floats, concentration: Floats) -> Floats:
    """Half the width of the interval. It is infinite where one block holds nearly every hand."""
    usable = (concentration > 0) & (concentration < 0.6)
    share = np.where(usable, concentration, 0.5)
    t = stdtrit(1 / share - 1, 0.975)
    return np.where(usable, t * np.sqrt(np.maximum(variance, 0) / (1 - share)), np.inf)
