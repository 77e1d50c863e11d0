from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from engine_ext.bots.native_bot import NativeBot

MOST_OPTIONS: int
WHOLE_WEIGHT: int

class TabularBot(NativeBot):
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None: ...
