from collections.abc import Callable

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.rng import Rng

VERSION: int

class Library:
    wants_log: bool
    def __init__(self, act: int, choose: int, hand_ended: int, new: int, free: int) -> None: ...
    def __call__(self, rng: Rng) -> CompiledPlayer: ...

class CompiledPlayer:
    def act(self, obs: Observation) -> Action: ...
    def _decide(self, obs: Observation) -> Action: ...
    @property
    def hand_ended(self) -> Callable[[HandResult], None] | None: ...
