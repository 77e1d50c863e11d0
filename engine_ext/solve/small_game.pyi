from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.bindings.observation import Observation
from engine_ext.solve.game_tree import GameTree

class SmallGame(GameTree):
    def __init__(self, game: Game, stacks: Sequence[int], literal: bool) -> None: ...
    def show_views(
        self,
        wanted: NDArray[np.bool_],
        occasion: int,
        take: Callable[[list[int], list[Observation]], None],
    ) -> None: ...
