"""W1's random policy, as a BatchBot."""

from typing import Any

import numpy as np

from tournament import Batch, BatchBot


class Vectorised(BatchBot):
    def act(self, batch: Batch) -> Any:
        """Uniform over the distinct ones of fold, call, a pot-size raise and all in."""
        most, to_call = batch.max_raise_to, batch.to_call
        pot_size = batch.bets.max(axis=1) + batch.pot + to_call
        first, last = (to_call == 0).astype(int), 1 + (most > 0) + (pot_size < most)
        pick = first + (batch.random[:, 0] * (last - first + 1)).astype(int)
        return np.where(pick < 2, pick, pick + 2)
