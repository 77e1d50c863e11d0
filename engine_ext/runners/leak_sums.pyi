import numpy as np
from numpy.typing import NDArray

SUMS: int

def add_rows(sums: NDArray[np.float64], rows: NDArray[np.int64], counts: list[bytes]) -> None: ...
