import numpy as np
from numpy.typing import NDArray

from engine_ext.bots.native_bot import NativeBot

class Response(NativeBot):
    def __init__(
        self, keys: NDArray[np.uint64], slots: NDArray[np.uint8], explores: NDArray[np.uint8]
    ) -> None: ...
