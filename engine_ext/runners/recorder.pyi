from collections.abc import Callable

from engine_ext.bindings.values import PackedHands

class Recorder:
    def __init__(
        self,
        longest: int,
        hand_numbers: int,
        per_event: int,
        piece_bytes: int,
        spill: Callable[[PackedHands], None],
    ) -> None: ...
    @property
    def count(self) -> int: ...
    def take(self) -> PackedHands: ...
    def absorb(self, other: Recorder) -> None: ...
