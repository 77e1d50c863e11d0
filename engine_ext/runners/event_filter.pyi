from collections.abc import Callable, Collection
from typing import Any

def listen_to(
    events: Collection[str], callback: Callable[[str, tuple[Any, ...]], object]
) -> None: ...
