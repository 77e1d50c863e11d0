from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_ext.bindings.game import Game
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.buckets import Buckets

class AbstractBot(NativeBot):
    def __init__(
        self, nodes: NDArray[np.int32], buckets: Buckets, weights: NDArray[np.uint8]
    ) -> None: ...

def abstract_bot_of(arrays: Mapping[str, NDArray[Any]], game: Game) -> AbstractBot: ...
