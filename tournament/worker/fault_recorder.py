"""Turns the faults that the engine meets in a row into incidents."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from math import ceil
from traceback import walk_tb

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.values import BankSpent, OutOfTime
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.base import CHOOSERS
from tournament.bots.fault_limits import CostlyFaults, FaultCount
from tournament.bots.faults import describe, kind_of, likeness
from tournament.bots.randomness import seed_globals
from tournament.bots.spec import needs_python
from tournament.errors import RunError
from tournament.records.incidents import (
    DISQUALIFIED,
    EXCUSED_KINDS,
    KEPT,
    KINDS,
    MISSED,
    Incident,
    clipped,
)
from tournament.records.stream_keys import stream_key
from tournament.worker.job import Job
from tournament.worker.tasks import Excused, Notify


class GivenUp(Exception):
    """One row has had enough faults to disqualify a bot, so there is no use in finishing it."""


def incident_at(job: Job, call_slot: CallSlot, row: tuple[int, int], kind: str) -> Incident:
    """An incident of this kind, in the call that the call slot last noted."""
    hand, seat, step = call_slot.place
    number = hand * job.pairing.matchups + row[1]
    bot, entry = list(job.bots)[call_slot.entrant], call_slot.entry
    return Incident(bot, kind, *row, number, seat, step, entry=entry)


def excused_calls(job: Job, incidents: list[Incident]) -> Excused:
    """The calls that the engine must not make, given the incidents of one row."""
    matchups = job.pairing.matchups
    return {(e.hand // matchups, e.seat, e.step): e.kind for e in incidents if e.is_excused}


def time_limit(job: Job, call_slot: CallSlot) -> tuple[str, float]:
    """The key that limits the call slot's latest call, and its value."""
    if call_slot.place[2] < 0:
        return "clock.load_seconds", job.clock.load_seconds
    return "clock.seconds", job.clock.seconds


def _hands_so_far(job: Job, block: int, number: int) -> tuple[int, int]:
    """The event of the hand with this number, or 0, and about how many hands a bot has had.

    They are counted from the start of the event or the block.
    """
    hand = max(number, 0) // job.pairing.matchups
    if job.info.format.has_events:
        event, hand = divmod(hand, job.hand_numbers_each)
        return event, ceil((hand + 1) * len(job.structure.stacks) / job.places)
    # Hand numbers alternate between a match's seatings, which are played one after another.
    match, hand = divmod(max(hand - job.blocks.start(block), 0), job.blocks.match_size)
    turn, seating = divmod(hand, job.places)
    played = match * job.blocks.match_size + seating * job.dealing.match_length + turn + 1
    return 0, played * ceil(job.places / len(job.bots))


class FaultRecorder:
    """The engine tells this of each fault. It keeps the incidents, and may give a row up."""

    def __init__(self, job: Job, call_slot: CallSlot, notify: Notify, is_inline: bool) -> None:
        self._job, self._call_slot = job, call_slot
        self._notify, self._is_inline = notify, is_inline
        self._names = list(job.bots)
        self._seen: Counter[tuple[str, str]] = Counter()
        self._has_python = needs_python(job.user_bots.values())
        self._begin((0, 0), [])

    def _begin(self, row: tuple[int, int], known: list[Incident]) -> None:
        """Set up all that is kept only for the row in play."""
        self._row, self._incidents = row, list(known)
        self._count = FaultCount(self._job.disqualify)
        self._costly = CostlyFaults(self._job.disqualify)
        self._errors: dict[Hashable, str] = {}  # By bot, kind and likeness.
        self._untold: Counter[tuple[str, str, str]] = Counter()  # By bot, kind and error.

    def start_row(self, row: tuple[int, int], known: list[Incident]) -> Excused:
        """Gives the calls that are excused, each with its kind. Raises GivenUp."""
        self._begin(row, known)
        self.reseed(-1)
        for incident in known:
            self._add(incident.bot, incident.kind, incident.hand)
            if not incident.is_excused:
                self._give_up_for(incident.bot, self._costly.add_restart(incident.bot))
        return excused_calls(self._job, known)

    def end_row(self) -> list[Incident]:
        counted = [
            Incident(bot, kind, *self._row, count=count, error=error)
            for (bot, kind, error), count in self._untold.items()
        ]
        return sorted(self._incidents, key=lambda each: (each.hand, each.step)) + counted

    def retrace(
        self, row: tuple[int, int], faults: Iterable[Incident]
    ) -> tuple[list[Incident], bool]:
        """The incidents of a row that was played in parts, and whether it is to be given up."""
        self._begin(row, [])
        try:
            for fault in faults:
                if fault.message:
                    self._incidents.append(fault)
                else:
                    self._untold[fault.bot, fault.kind, fault.error] += fault.count
                for _ in range(0 if fault.kind == MISSED else fault.count):
                    self._add(fault.bot, fault.kind, fault.hand)
        except GivenUp:
            return self.end_row(), True
        return self.end_row(), False

    def reseed(self, step: int) -> None:
        if self._has_python:
            seed_globals(stream_key(self._job.dealing.keys[1], f"{self._row[0]}:{step}"))

    def locate(self, hand: int, seat: int, step: int, entry: int) -> None:
        number = hand * self._job.pairing.matchups + self._row[1]
        for index, known in enumerate(self._incidents):
            if (known.hand, known.seat, known.step) == (number, seat, step):
                self._incidents[index] = replace(known, entry=entry)

    def fault(self, error: BaseException, obs: Observation | Lobby | None) -> None:
        if isinstance(error, KeyboardInterrupt) and self._is_inline:
            raise error
        bot, kind = key = self._culprit(error), kind_of(error)
        self._seen[key] += 1
        like = bot, kind, likeness(error)
        # The rows with the earlier ones may be thrown away, so each keeps its first of an error.
        if self._seen[key] <= KEPT or like not in self._errors or kind in EXCUSED_KINDS:
            incident = self._incident(bot, error, obs)
            incident = replace(incident, error=self._errors.setdefault(like, incident.known_error))
            if self._job.stops_at_fault:
                raise RunError(incident.story) from error
            self._incidents.append(incident)
            # A timeout must be known even if this process dies before the row is done.
            if self._seen[key] == 1 or kind in EXCUSED_KINDS:
                self._notify(incident)
        else:
            self._untold[bot, kind, self._errors[like]] += 1
        self._add(bot, kind, self._call_slot.place[0] * self._job.pairing.matchups)

    def missed(self, entrant: int) -> None:
        if self._job.disqualify.faults is None:  # A count takes in only the fault that caused it.
            self._untold[self._names[entrant], MISSED, ""] += 1

    def _add(self, bot: str, kind: str, hand: int) -> None:
        """Raises GivenUp if this fault puts the bot out, whatever the other rows hold."""
        if self._count.add(bot, kind):
            raise GivenUp
        if KINDS[kind][1]:
            event, hands = _hands_so_far(self._job, self._row[0], hand)
            self._give_up_for(bot, self._costly.add(bot, kind, event, hands))

    def _give_up_for(self, bot: str, reason: str | None) -> None:
        """The row takes the ruling along, since it will have no hands to show the share."""
        if reason is not None:
            self._incidents.append(Incident(bot, DISQUALIFIED, *self._row, count=0, message=reason))
            raise GivenUp

    def _culprit(self, error: BaseException) -> str:
        """One bot's signal handler can raise on another's turn."""
        acting, bots = self._names[self._call_slot.entrant], self._job.user_bots
        files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
        for file in reversed(files) if kind_of(error) == "exception" else ():
            for name in (acting, *bots):
                if bots[name].sources.own_path(file):
                    return name
        return acting

    def _incident(
        self, name: str, error: BaseException, obs: Observation | Lobby | None
    ) -> Incident:
        incident = replace(
            incident_at(self._job, self._call_slot, self._row, kind_of(error)), bot=name
        )
        bot = self._job.user_bots[incident.bot]
        called = "__init__" if incident.step < 0 else "hand_ended"
        if obs is not None:
            called = CHOOSERS[obs.decision or "bet"]
        if isinstance(error, BankSpent):
            error.args = (f"it has had clock.bank={self._job.clock.bank:g} in this match",)
        elif isinstance(error, OutOfTime):
            key, seconds = time_limit(self._job, self._call_slot)
            error.args = (f"it took longer than {key}={seconds:g}",)
        message, trace = describe(error, bot.sources, bot.method(called))
        return replace(
            incident,
            is_excused=incident.kind in EXCUSED_KINDS,
            message=clipped(message),
            traceback=clipped(trace if obs is None else f"{trace}\nIt was given {obs}."),
        )
