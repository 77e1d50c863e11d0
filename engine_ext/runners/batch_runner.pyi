from collections.abc import Callable, Sequence
from typing import Any

from engine_ext.runners.reset_runner import ResetRunner

class BatchRunner:
    def __init__(self, player: ResetRunner, batch_size: int) -> None: ...
    def play(
        self,
        rows: list[tuple[Sequence[int], int, int]],
        methods: dict[int, Any],
        report: Callable[[int, BaseException], None],
    ) -> list[bytes | None]: ...
