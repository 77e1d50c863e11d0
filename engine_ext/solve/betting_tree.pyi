from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game

MAX_SIZES: int
MAX_NODES: int

class TreeTooLarge(Exception): ...

def is_holdem(game: Game) -> bool: ...
def grow_tree(
    game: Game,
    stack: int,
    sizes: Sequence[Sequence[float]],
    most_bets: int,
    limps: bool,
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...

class BettingTree:
    def __init__(self, nodes: NDArray[np.int32], bucket_counts: Sequence[int]) -> None: ...
    @property
    def cells(self) -> int: ...
    @property
    def information_sets(self) -> int: ...
    @property
    def has_later_rounds(self) -> bool: ...
