from collections.abc import Sequence

from engine_ext.bindings.game import Game
from engine_ext.bindings.hand import Hand

class RecordedHand(Hand):
    def __init__(
        self,
        game: Game,
        stacks: Sequence[int],
        given: dict[int | str, list[int]],
        ante: int,
        dead: Sequence[int],
        live: Sequence[int],
        last_blind: int,
    ) -> None: ...
    def deals_since(self, start: int) -> tuple[list[tuple[int, int | None]], int]: ...
    def concede(self) -> None: ...
    def raise_for_less(self, total: int) -> bool: ...
    def show_down(self, mucked: Sequence[int]) -> None: ...
