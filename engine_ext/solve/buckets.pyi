from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Table: TypeAlias = NDArray[np.uint8]

MAX_BINS: int
TABLE_BYTES: int

def bucket_tables(bins: Sequence[int]) -> tuple[_Table, _Table, _Table]: ...
def bucket_counts(bins: Sequence[int], textures: bool) -> tuple[int, int, int, int]: ...

class Buckets:
    def __init__(
        self,
        bins: Sequence[int],
        textures: bool,
        flop: _Table | None = None,
        turn: _Table | None = None,
        river: _Table | None = None,
    ) -> None: ...
    @property
    def counts(self) -> tuple[int, int, int, int]: ...
