from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.action import Action
from engine_ext.bindings.layout import Layout
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.rng import Rng

class Batch:
    seat: NDArray[np.int64]
    seats: NDArray[np.int64]
    button: NDArray[np.int64]
    game: NDArray[np.int64]
    decision: NDArray[np.int64]
    round: NDArray[np.int64]
    small_bet: NDArray[np.int64]
    pot: NDArray[np.int64]
    to_call: NDArray[np.int64]
    to_choose: NDArray[np.int64]
    min_raise_to: NDArray[np.int64]
    max_raise_to: NDArray[np.int64]
    big_raise_to: NDArray[np.int64]
    hand_number: NDArray[np.int64]
    match_length: NDArray[np.int64]
    stacks: NDArray[np.int64]
    bets: NDArray[np.int64]
    card_counts: NDArray[np.int64]
    hole: NDArray[np.int64]
    board: NDArray[np.int64]
    up_cards: NDArray[np.int64]
    history: NDArray[np.int64]
    live: NDArray[np.bool_]
    legal: NDArray[np.bool_]
    random: NDArray[np.float64]
    features: NDArray[np.float32]
    @property
    def games(self) -> tuple[str, ...]: ...
    def __len__(self) -> int: ...

def batch_of(questions: Sequence[tuple[Observation, Rng]], layout: Layout) -> Batch: ...
def bet_at(batch: Batch, row: int, action: int, total: int) -> Action: ...
def answers_of(batch: Batch, method: Callable[[Batch], Any]) -> list[Any]: ...
