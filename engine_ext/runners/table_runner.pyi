from collections.abc import Callable, Sequence
from typing import Protocol, type_check_only

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.spec import Dealing, EventRules, RingRules, Structure
from engine_ext.bots.native_bot import NativeBot
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.recorder import Recorder

@type_check_only
class FaultRecorder(Protocol):
    def fault(self, error: BaseException, question: Observation | Lobby | None) -> None:
        """The call slot's latest call went wrong. Raise to give up the block."""

    def missed(self, entrant: int) -> None:
        """A decision got the default, since the player has no object to ask."""

    def locate(self, hand: int, seat: int, step: int, entry: int) -> None:
        """A compiled bot's call is excused, and the log, which was off as it failed, is so long."""

    def reseed(self, step: int) -> None:
        """A call was cut short, so whatever randomness bots share must start afresh."""

class TableRunner:
    keeps_moves: bool
    counts_leaks: bool
    row_end: int
    def __init__(
        self,
        structure: Structure,
        dealing: Dealing,
        rules: RingRules | EventRules | None,
        entrants: Sequence[NativeBot | Callable[[Rng], object] | None],
        recorder: Recorder,
        call_slot: CallSlot,
        fault_recorder: FaultRecorder | None,
    ) -> None: ...
    @property
    def recorder(self) -> Recorder: ...
    @property
    def moves(self) -> bytes: ...
    @property
    def leaks(self) -> bytes: ...
    def share_deals(self, most_bytes: int) -> None: ...
    @property
    def samples_found(self) -> int: ...
    @property
    def lines_followed(self) -> int: ...
    def set_entrant(self, index: int, factory: object) -> None: ...
    def play(
        self,
        lineup: Sequence[int],
        first: int,
        end: int,
        record_from: int,
        record_below: int,
        deals: int,
        excused: dict[tuple[int, int, int], str],
        tape: bytes | None = None,
        seatings: range | None = None,
        moves: bytes | None = None,
    ) -> bytes: ...
