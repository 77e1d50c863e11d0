from collections.abc import Iterator
from typing import Any

from engine_ext.solve.learned.watcher import Watcher

class Spots(Watcher):
    def rows(self) -> Iterator[dict[str, Any]]: ...
