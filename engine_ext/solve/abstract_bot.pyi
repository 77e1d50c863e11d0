import numpy as np
from numpy.typing import NDArray

from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.buckets import Buckets

class AbstractBot(NativeBot):
    def __init__(
        self, nodes: NDArray[np.int32], buckets: Buckets, weights: NDArray[np.uint8]
    ) -> None: ...
