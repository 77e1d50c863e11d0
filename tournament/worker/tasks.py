"""What the driver and its workers say to each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from tournament.bots.files.lookups import Lookups
from tournament.bots.output import Printed
from tournament.records.activity import Heartbeat, Times
from tournament.records.incidents import Incident
from tournament.records.rows import BlockRequests, Results
from tournament.worker.job import Job
from tournament.worker.spool import PIECE_BYTES, HandGroup, Piece, Spool
from tournament.worker.stand_ins import Fit, Score, StandInWorker
from tournament.worker.waiting.turns import Report, Turn

if TYPE_CHECKING:
    from tournament.worker.parts import Part

PriorIncidents = dict[tuple[int, int], list[Incident]]  # By block and matchup.
Excused = dict[tuple[int, int, int], str]  # The kind of fault, by a call's hand, seat and step.
# These are needed at once, whatever becomes of the task.
BotMessage = Report | Incident | Printed | Lookups | Heartbeat | str
Notify = Callable[[BotMessage], None]


@dataclass(frozen=True)
class Audit:
    """A request to check some bots against fresh copies of themselves, once a task is played."""

    entrants: frozenset[int]
    seconds: float  # For each of those bots.


@dataclass
class Findings:
    """What audits have found, by entrant."""

    reasons: dict[int, str] = field(default_factory=dict)  # Why each must be isolated.
    unchecked: dict[int, str] = field(default_factory=dict)  # Why a copy of each does not run.
    use_globals: set[int] = field(default_factory=set)  # The generators of `random` or NumPy.
    seconds: float = 0.0


@dataclass(frozen=True)
class Task:
    """Rows for one worker to play."""

    requests: BlockRequests
    seconds: float  # Once these have passed, the rows that are done come back without the rest.
    prior: PriorIncidents = field(default_factory=dict)  # From when the rows were played before.
    may_batch: bool = True
    audit: Audit | None = None
    # A task of one row may be for some of its seatings, or for joining its finished parts.
    seatings: range | None = None
    parts: "tuple[Part, ...]" = ()
    turn: Turn | None = None  # In place of any rows, in a run with a waiting bot.
    fitting: Fit | Score | None = None  # In place of any rows, in a run with `luck=fitted`.


@dataclass(frozen=True)
class Played:
    """The results of a task's first rows: at least one, and usually all. A part has none."""

    batch: Results
    seconds: NDArray[np.float64]  # For each row.
    recorded: NDArray[np.int64]  # For each row, how many of the hands are its own.
    hands: Spool
    findings: Findings | None = None
    moves: list[bytes] = field(default_factory=list)  # Each row's move log, if the job sends them.
    leaks: list[bytes] = field(default_factory=list)  # Each row's counts, if the job has them.
    times: Times = field(default_factory=dict)  # Of the decisions in all its rows.
    part: "Part | None" = None
    stand_ins: bytes = b""  # The answer to a Fit.
    scores: list[list[int]] = field(default_factory=list)  # The answer to a Score.

    @classmethod
    def of_part(cls, job: Job, part: "Part | None") -> Self:
        """The result of a task for some seatings. None says that the row must be played whole."""
        no_rows = Results(np.empty(0, job.row_type), [])
        return cls(no_rows, np.empty(0), np.empty(0, np.int64), Spool(), part=part)

    @classmethod
    def of_fitting(cls, worker: StandInWorker, request: Fit | Score) -> Self:
        nothing = cls.of_part(worker.job, None)
        if isinstance(request, Fit):
            return replace(nothing, stand_ins=worker.fit(request))
        return replace(nothing, scores=worker.score(request))

    def hand_groups(self) -> Iterator[tuple[HandGroup, NDArray[np.intp]]]:
        """Each group of recorded hands, with the index of each hand's row."""
        ends, done = self.recorded.cumsum(), 0
        for group in self.hands.groups():
            counts = np.diff(ends.clip(done, done + group.hands), prepend=done)
            yield group, np.arange(len(ends)).repeat(counts)
            done += group.hands

    def messages(self) -> "Iterator[Piece | Played]":
        """The parts in which this is sent to another process. The result is the last."""
        if self.hands.size <= PIECE_BYTES:
            yield self
        else:
            yield from self.hands.pieces()
            yield replace(self, hands=Spool())


def excused_by_row(batch: Results) -> PriorIncidents:
    """The incidents whose calls must not be made when the rows are played again."""
    prior: PriorIncidents = {}
    for incident in batch.incidents:
        if incident.is_excused:
            prior.setdefault(incident.row, []).append(incident)
    return prior
