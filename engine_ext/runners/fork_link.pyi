from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.game import Game
from engine_ext.bindings.observation import Observation, SeatView
from engine_ext.bindings.policy import Stated
from engine_ext.bindings.rng import Rng

ACT: int
DECIDE: int
HAND_ENDED: int
SIT: int
FORK: int
REAP: int
PICKLED: int

def request_of(verb: int, number: int = 0, other: int = 0, body: bytes = b"") -> bytes: ...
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
    def __init__(self, socket: int, copies: list[Any]) -> None: ...
    def next_request(self) -> tuple[str, tuple[Any, ...]]: ...
    def reply(self, line: bytes) -> None: ...
