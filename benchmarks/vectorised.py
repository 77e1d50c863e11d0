"""W1's random policy, as a BatchBot."""

from typing import Any

import numpy as np

from tournament import Batch, BatchBot

MOVES = np.array([BatchBot.FOLD, BatchBot.CALL, BatchBot.ALL_IN, BatchBot.POT])


class Vectorised(BatchBot):
    """Plays like the built-in `random`, a whole batch of decisions at a time."""

    def act(self, batch: Batch) -> Any:
        """Uniform over the distinct ones of fold, call, all in and a pot-size raise."""
        to_call, most, bets = batch.to_call, batch.max_raise_to, batch.bets
        pot_size = np.maximum(bets[:, 0], bets[:, 1]) + batch.pot + to_call
        first = to_call == 0
        count = 2 + (most > 0) + (pot_size < most) - first
        return MOVES[first + (batch.random[:, 0] * count).astype(int)]
