from collections.abc import Callable, Collection, Sequence

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import Observation
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.local_response_odds import Holdings

REVISION: int

class LocalResponse:
    def __init__(
        self,
        holdings: Holdings,
        stacks: tuple[int, ...],
        target: NativeBot | Callable[[list[Observation]], list[dict[Action, float]]],
        rounds: Collection[int],
        bet_sizes: Sequence[float],
    ) -> None: ...
    def act(self, obs: Observation) -> Action: ...
