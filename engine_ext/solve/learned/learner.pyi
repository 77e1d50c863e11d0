from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine_ext.solve.learned.model import Model

class Learner:
    def __init__(self, model: Model, stacks: Sequence[int], key: int, deals: int) -> None: ...
    def learn(self, deals: int) -> None: ...
    def best_slots(self) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]: ...
