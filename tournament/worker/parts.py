"""Parts of a row that were played apart, and the row that they make.

A row's hash of actions runs through all its seatings in order, so parts cannot be added up. The
row is played again from their moves instead, which takes no bot and next to no time.
"""

import base64
import json
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np

from engine_ext.bindings.values import PackedHands
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.event_runner import EventRunner
from tournament.records.activity import BotTime, Times, add_times
from tournament.records.incidents import Incident
from tournament.records.rows import Results
from tournament.worker.fault_recorder import FaultRecorder
from tournament.worker.job import Job
from tournament.worker.spool import Spool
from tournament.worker.tasks import Played

Request = tuple[int, ...]  # A row's block, matchup and hands, and then its line-up.


@dataclass(frozen=True)
class Part:
    """Some seatings of a row, or some of its events, as they were played."""

    request: Request
    seatings: range
    moves: bytes
    decisions: int
    incidents: list[Incident]  # Their steps count from the start of the part.
    seconds: float = 0.0
    is_given_up: bool = False
    times: Times = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        seatings, moves = [self.seatings.start, self.seatings.stop], base64.b64encode(self.moves)
        return json.dumps(asdict(self) | {"seatings": seatings, "moves": moves.decode()}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        values = json.loads(content)
        values["request"], values["seatings"] = tuple(values["request"]), range(*values["seatings"])
        values["moves"] = base64.b64decode(values["moves"])
        values["incidents"] = [Incident(**each) for each in values["incidents"]]
        values["times"] = {bot: BotTime.from_saved(each) for bot, each in values["times"].items()}
        return cls(**values)


def decisions_in(result: bytes) -> int:
    """From what a runner's `play` gives."""
    return array("q", result[:8])[0]


def _incidents_in_order(parts: Sequence[Part]) -> Iterator[Incident]:
    """In the order of play, with steps that count from the start of the row."""
    before = 0
    for part in parts:
        in_calls = [each for each in part.incidents if each.hand >= 0]
        for incident in sorted(in_calls, key=lambda each: max(each.step, -1 - each.step)):
            yield replace(
                incident, step=incident.step + (before if incident.step >= 0 else -before)
            )
        yield from (each for each in part.incidents if each.hand < 0)
        before += part.decisions


def _retraced(job: Job, parts: Sequence[Part]) -> tuple[list[Incident], bool]:
    faults = FaultRecorder(job, CallSlot(), lambda _: None, is_inline=True)
    block, matchup, *_ = parts[0].request
    return faults.retrace((block, matchup), _incidents_in_order(parts))


def gives_up(job: Job, parts: Sequence[Part]) -> bool:
    """Whether a row's first parts, which are in order, have enough faults to end it."""
    return _retraced(job, parts)[1]


class Assembler:
    """Makes whole rows from their parts."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._player = job.replayer(self._spill)
        self._spool = Spool()

    def _spill(self, hands: PackedHands) -> None:
        self._spool.add_packed(hands)

    def assemble(self, parts: Sequence[Part]) -> Played:
        """The parts are in order, and reach the row's end or the fault at which it is given up."""
        job, player, request = self._job, self._player, parts[0].request
        incidents, is_given_up = _retraced(job, parts)
        before, result, moves, finishes = player.recorder.count, None, b"", b""
        if not (is_given_up or any(part.is_given_up for part in parts)):
            moves = b"".join(part.moves for part in parts)
            result = player.play(*job.span(request), {}, moves=moves)
            finishes = player.finishes if isinstance(player, EventRunner) else b""
        rows = np.frombuffer(job.packed_row(request, result), job.row_type)
        self._spill(player.recorder.take())
        hands, self._spool = self._spool, Spool()
        times: Times = {}
        for part in parts:
            add_times(times, part.times)
        return Played(
            Results(rows, incidents, [finishes] if job.info.format.has_events else []),
            np.array([sum(part.seconds for part in parts)]),
            np.array([player.recorder.count - before]),
            hands,
            moves=[moves] if job.sends_moves else [],
            leaks=[player.leaks if result else b""] if job.counts_leaks else [],
            times=times,
        )
