import numpy as np
from numpy.typing import NDArray

from engine_ext.solve.betting_tree import BettingTree
from engine_ext.solve.buckets import Buckets

CELL_BYTES: int

class SampledCfr:
    def __init__(
        self,
        tree: BettingTree,
        payoffs: NDArray[np.float32],
        buckets: Buckets,
        key: int,
        regrets: NDArray[np.float32],
        played: NDArray[np.float64],
    ) -> None: ...
    def iterate(self, first: int, end: int) -> None: ...
    def strategy(self) -> NDArray[np.uint8]: ...
