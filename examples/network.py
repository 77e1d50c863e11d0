"""A small network that decides for hundreds of tables at once. `train.py` made its weights.

tournament run 'bots=[random,examples/network.py]'
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tournament import Batch, BatchBot

MOVES = np.array([BatchBot.FOLD, BatchBot.CALL, BatchBot.POT])
Floats = NDArray[np.float64]


def features(batch: Batch) -> Floats:
    """Whole numbers, like the weights. Sums of those are exact, and so alike in any batch."""
    ranks, suits = np.divmod(batch.hole[:, :2], 4)
    paired = (ranks[:, :, None] == batch.board[:, None, :] // 4).sum(axis=(1, 2))
    price = 16 * batch.to_call // np.maximum(batch.pot + batch.to_call, 1)
    stake = np.minimum(batch.pot // (8 * batch.small_bet), 12)
    columns = [ranks.max(axis=1), ranks.min(axis=1), 8 * (ranks[:, 0] == ranks[:, 1])]
    columns += [4 * (suits[:, 0] == suits[:, 1]), 6 * paired, 3 * batch.round, price, stake]
    return np.column_stack([*columns, np.full(len(batch), 8)]).astype(float)


class Network(BatchBot):
    def __init__(self, weights: str = "network.npz") -> None:
        with np.load(Path(__file__).parent / weights) as saved:
            self.inner, self.outer = saved["inner"].astype(float), saved["outer"].astype(float)

    def act(self, batch: Batch) -> Any:
        values = np.maximum(features(batch) @ self.inner, 0) @ self.outer
        return MOVES[np.where(batch.legal[:, MOVES], values, -np.inf).argmax(axis=1)]
