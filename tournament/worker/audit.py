"""Checks that each Python bot in a worker plays as it would in a fresh process and folder.

The start of a row that the worker has just played is played again. Each call goes both to the bot
here, which has now met those deals, and to a twin that has not. Where they answer differently, the
bot's play depends on more than its own object, and the run must isolate it.
"""

import json
import random
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS, OutOfTime
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.faults import kind_of, one_line
from tournament.bots.kinds.isolated import IsolatedPlayer
from tournament.bots.protocols.messages import Message, Question, StandIn, reply_to
from tournament.bots.randomness import seed_globals
from tournament.bots.spec import Factory
from tournament.processes.faults import ProgramFault, Reported
from tournament.worker.fault_recorder import excused_calls
from tournament.worker.job import Job
from tournament.worker.tasks import Audit, Excused, Findings, Played, excused_by_row
from tournament.worker.twins import Twins

IN_AUDIT = -2  # In place of the call slot's row.
NOT_REPEATABLE = (
    "it does not repeat itself, as when a bot reads a clock or has a generator with no seed"
)
SHARES_LIBRARY = "another bot changes a library that it uses"
KEEPS_NOTES = (
    "it keeps something outside `self` that changes its play, "
    "such as notes in its class, a module, a cache or a file"
)
FEWEST_DEALS = 4
_FEWEST_CALLS = 12  # Before the time can be up.
_SECONDS_A_HAND = 0.0005  # About what it costs to ask a twin.
_SEEDS = 256  # Both sides' global generators start each call from one of these.


@dataclass(frozen=True)
class PlayedRow:
    """What it takes to play the start of a row again."""

    lineup: list[int]
    first: int
    deals: int
    hands: int
    seconds: float
    excused: Excused


def played_rows(job: Job, played: Played) -> Iterator[PlayedRow]:
    """The latest first, without those that were given up."""
    prior = excused_by_row(played.batch)
    for row, seconds in zip(played.batch.rows[::-1], played.seconds[::-1], strict=True):
        block, matchup, hands = int(row["block"]), int(row["matchup"]), int(row["hands"])
        if hands:
            lineup = row["bots"].tolist()
            span = job.span([block, matchup, hands, *lineup])
            excused = excused_calls(job, prior.get((block, matchup), []))
            yield PlayedRow(lineup, span.first, span.deals, hands, float(seconds), excused)


class _Over(BaseException):
    """The replay has gone far enough."""


class _Lenient:
    """The fault recorder of a replay, whose faults were all counted in the real play."""

    def fault(self, error: BaseException, question: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            raise error
        if isinstance(error, _Over | OutOfTime):
            raise _Over

    def missed(self, entrant: int) -> None:
        """The real play has counted it."""

    def locate(self, hand: int, seat: int, step: int, entry: int) -> None:
        """The real play has done so."""

    def reseed(self, step: int) -> None:
        """Each call is seeded anyway."""


@cache
def _first_numbers(seed: int) -> tuple[float, float]:
    return random.Random(seed).random(), float(np.random.RandomState(seed).random())


class _Here:
    """An object of a bot in this process. `on_globals` is called if it uses those generators."""

    def __init__(
        self, factory: Factory, on_globals: Callable[[], object], rng: Rng, seed: int
    ) -> None:
        self._on_globals = on_globals
        self._bot = self._seeded(seed, factory, rng)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bot, name)

    def call(self, method: str, question: Question, seed: int | None = None) -> Message:
        reply = self._seeded(seed or 0, reply_to, self._bot, method, question)
        return dict(json.loads(json.dumps(reply)))  # As a twin's arrives, with lists for tuples.

    def _seeded(self, seed: int, function: Callable[..., Any], *arguments: object) -> Any:
        seed_globals(seed)
        try:
            return function(*arguments)
        finally:
            if (random.random(), np.random.random()) != _first_numbers(seed):
                self._on_globals()


class _CompiledHere(_Here):
    """It cannot reach Python's generators, which take longer to seed than it does to answer."""

    def _seeded(self, seed: int, function: Callable[..., Any], *arguments: object) -> Any:
        return function(*arguments)


_Player = _Here | IsolatedPlayer  # One copy of a bot in an audit.
_Seat = Callable[[Rng, int], _Player]  # Makes one, with a seed for the global generators.


def _outcome(function: Callable[..., Any], *arguments: object) -> Any:
    """What it gives, or a Reported for the error of the bot's that it raises."""
    try:
        return function(*arguments)
    except (ProgramFault, OutOfTime, KeyboardInterrupt):
        raise
    except BaseException as error:
        return Reported(kind_of(error), str(error) if isinstance(error, Reported) else "")


def _comparable(outcome: Message | Reported) -> object:
    if isinstance(outcome, Reported):
        return outcome.kind
    if "policy" in outcome:  # A sum's last digits may depend on the process.
        options = [
            each | {"probability": round(each["probability"], 6)} for each in outcome["policy"]
        ]
        return [_comparable(each) for each in options if each["probability"]]
    return {key: value for key, value in outcome.items() if key not in ("has_lookups", "note")}


@dataclass
class _Comparison:
    """Two ways to make one bot, and what has come of playing them side by side."""

    first: _Seat
    second: _Seat
    alone: _Seat  # For the bot's other seats, of which an event may have thousands.
    wait_seconds: Callable[[], float] = field(default=lambda: 0.0)  # For the next `second`.
    differs: bool = False
    trouble: str = ""  # Why the second could not play.
    calls: int = 0
    paired: Callable[[], object] = field(default=lambda: None)  # The one pair that is in play.

    @property
    def is_open(self) -> bool:
        return not (self.differs or self.trouble)


class _Pair(StandIn):
    """Stands in for a bot. The first of the two plays, and the second is only compared with it."""

    def __init__(self, replay: "_Replay", comparison: _Comparison, rng: Rng) -> None:
        self._replay, self._comparison = replay, comparison
        self._second: _Player | None = None
        is_paired = comparison.is_open and comparison.paired() is None
        is_paired = is_paired and replay.has_time_to_seat(comparison)
        first = _outcome(comparison.first if is_paired else comparison.alone, rng, 0)
        if is_paired:
            comparison.paired = weakref.ref(self)
            second = self._ask_second(comparison.second, rng, 0)
            if isinstance(second, Reported) and not isinstance(first, Reported):
                comparison.trouble = str(second)
            elif second is not None and not isinstance(second, Reported):
                comparison.differs = isinstance(first, Reported)
                self._second = second
        if isinstance(first, Reported):
            raise first
        self._first: _Player = first
        for name in OPTIONAL_METHODS:
            if getattr(first, name, None) is None:
                setattr(self, name, None)

    def _ask_second(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._replay.call_slot.end()  # Its own process has a clock.
        try:
            return _outcome(function, *arguments)
        except ProgramFault as fault:
            self._comparison.trouble = str(fault)
            return None

    def call(self, method: str, question: Question) -> Message:
        comparison = self._comparison
        self._replay.check_time()
        seed = comparison.calls % _SEEDS
        comparison.calls += 1
        first = _outcome(self._first.call, method, question, seed)
        if self._second is not None and comparison.is_open:
            second = self._ask_second(self._second.call, method, question, seed)
            comparison.differs = second is not None and _comparable(first) != _comparable(second)
        if isinstance(first, Reported):
            raise first
        return dict(first)


class _Replay:
    """One playing of a row's start, which ends early once it has shown all that it can."""

    def __init__(
        self, call_slot: CallSlot, comparisons: dict[int, _Comparison], seconds: float
    ) -> None:
        self.call_slot, self._comparisons = call_slot, comparisons
        self._seconds, self._deadline = seconds, 0.0

    def check_time(self) -> None:
        now = time.perf_counter()
        self._deadline = self._deadline or now + self._seconds  # Imports come before this.
        calls = [each.calls for each in self._comparisons.values() if each.is_open]
        if not calls or (now > self._deadline and max(calls) >= _FEWEST_CALLS):
            raise _Over

    def has_time_to_seat(self, comparison: _Comparison) -> bool:
        """A twin whose import would outlast the replay would never be asked anything."""
        is_late = time.perf_counter() + comparison.wait_seconds() > self._deadline
        return not is_late or comparison.calls < _FEWEST_CALLS


class Auditor:
    """A worker's audits. `factories` make the user's bots unwrapped, and `entrants` every bot."""

    def __init__(
        self, job: Job, call_slot: CallSlot, factories: dict[int, Factory], entrants: list[Factory]
    ) -> None:
        self._job = replace(job, dealing=job.dealing.for_replay())
        self._call_slot, self._factories, self._entrants = call_slot, factories, entrants
        self.twins = Twins(job)  # Close it when done.

    def audit(self, audit: Audit, rows: Iterable[PlayedRow]) -> Findings:
        """Check those of the audit's bots that played in these rows."""
        findings, spent = Findings(), dict.fromkeys(audit.entrants, 0.0)
        for row in rows:
            entrants = [e for e in set(row.lineup) if spent.get(e, audit.seconds) < audit.seconds]
            entrants = [e for e in entrants if self._has_twin(e, findings)]
            began = time.perf_counter()
            if entrants:
                self._check(row, entrants, audit.seconds * len(entrants), findings)
            seconds = time.perf_counter() - began
            findings.seconds += seconds
            for entrant in entrants:
                spent[entrant] += seconds / len(entrants)
                if spent[entrant] + self.twins.wait_seconds(entrant) >= audit.seconds:
                    spent[entrant] = audit.seconds  # Another row would begin with an import.
        return findings

    def _has_twin(self, entrant: int, findings: Findings) -> bool:
        if entrant in findings.reasons or entrant in findings.unchecked:
            return False
        try:
            self.twins.load(entrant)
        except (Reported, OutOfTime) as error:
            sources = self._job.audited[entrant].sources
            findings.unchecked[entrant] = one_line(error, sources)
        return entrant not in findings.unchecked

    def _check(
        self, row: PlayedRow, entrants: list[int], seconds: float, findings: Findings
    ) -> None:
        comparisons = {}
        for entrant in entrants:
            kind = _CompiledHere if self._job.audited[entrant].is_compiled else _Here
            on_globals = partial(findings.use_globals.add, entrant)
            here = partial(kind, self._factories[entrant], on_globals)
            twin = partial(self.twins.seat, entrant)
            wait_seconds = partial(self.twins.wait_seconds, entrant)
            comparisons[entrant] = _Comparison(here, twin, here, wait_seconds)
        self._replay(row, comparisons, seconds)
        for entrant, comparison in comparisons.items():
            if comparison.differs:
                findings.reasons[entrant] = self._reason(row, entrant, comparison)
            elif comparison.trouble:
                findings.unchecked[entrant] = comparison.trouble

    def _replay(self, row: PlayedRow, comparisons: dict[int, _Comparison], seconds: float) -> None:
        """The hands are spread over all seatings, since a bot may remember only the last."""
        places = len(row.lineup)
        affordable = seconds / (2 * row.seconds / row.hands + _SECONDS_A_HAND)
        hands = places * max(int(affordable / places), FEWEST_DEALS)
        replay = _Replay(self._call_slot, comparisons, 2 * seconds)
        entrants = list(self._entrants)
        for entrant, comparison in comparisons.items():
            entrants[entrant] = partial(_Pair, replay, comparison)
        player = self._job.runner(entrants, self._call_slot, _Lenient())
        player.row_end = row.first + row.hands
        with suppress(_Over):
            end = row.first + min(hands, row.hands)
            player.play(row.lineup, row.first, end, 0, 0, row.deals, row.excused)

    def _reason(self, row: PlayedRow, entrant: int, found: _Comparison) -> str:
        """Why the bot differs from its twin, found by setting the twin against other twins."""
        seconds = 0.5 + 4 * found.calls * row.seconds / row.hands
        twin = partial(self.twins.seat, entrant)
        others = {NOT_REPEATABLE: twin}
        if self.twins.has_company(entrant):
            others[SHARES_LIBRARY] = partial(self.twins.seat_in_company, entrant)
        for reason, other in others.items():
            comparison = _Comparison(twin, other, found.alone)
            self._replay(row, {entrant: comparison}, seconds)
            if comparison.differs:
                return reason
        if sys.flags.hash_randomization:  # Inline, where only the twin's sets have a fixed order.
            return f"{KEEPS_NOTES}; or it goes by the order of a set"
        return KEEPS_NOTES
