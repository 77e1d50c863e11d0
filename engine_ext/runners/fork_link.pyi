from collections.abc import Callable
from enum import IntEnum
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.game import Game
from engine_ext.bindings.observation import Observation, SeatView
from engine_ext.bindings.policy import Stated
from engine_ext.bindings.rng import Rng

class Verb(IntEnum):
    ACT = 0
    DECIDE = 1
    HAND_ENDED = 2
    SIT = 3
    FORK = 4
    REAP = 5
    PICKLED = 6

def request_of(verb: Verb, number: int = 0, other: int = 0, body: bytes = b"") -> bytes: ...
def short_answer(line: bytes, seen: Observation) -> Action | Stated | None: ...

class Calls:
    game: Game
    def __init__(self, rng: Rng, game: Game) -> None: ...
    def request(self, verb: int, seen: SeatView) -> bytes: ...

class Link:
    game: Game
    rng: Rng
    player: Any
    has_fork_hooks: bool
    def __init__(self, socket: int, has_lookups: Callable[[], bool]) -> None: ...
    def next_request(self) -> tuple[str, tuple[Any, ...]]: ...
    def reply(self, line: bytes) -> None: ...
