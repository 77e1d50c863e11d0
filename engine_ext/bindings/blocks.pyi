from collections.abc import Callable, Sequence

from engine_ext.bindings.game import Game
from engine_ext.bindings.recorder import Recorder
from engine_ext.bindings.rng import Rng

class NativeBot:
    def __init__(self, game: Game, name: str, settings: dict[str, object]) -> None: ...

class BlockPlayer:
    def __init__(
        self,
        game: Game,
        stacks: Sequence[int],
        entrants: Sequence[NativeBot | Callable[[Rng], object]],
        match_length: int,
        duplicate: bool,
        keys: tuple[int, int, int],
        recorder: Recorder,
    ) -> None: ...
    @property
    def recorder(self) -> Recorder: ...
    def play(
        self, lineup: Sequence[int], first: int, end: int, record_from: int, record_below: int
    ) -> tuple[int, ...]: ...
