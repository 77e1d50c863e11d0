"""Playing some seatings of a row by themselves, for a part that is just as in the whole row.

Each seating has fresh bots. Only two things run on from one to the next: the count of faults,
which the Assembler makes again, and the global generators of `random` and NumPy. So a part is
called off as soon as a bot uses those.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.policy import method_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from engine_ext.runners.table_runner import TableRunner
from tournament.bots.randomness import mark_of_globals
from tournament.bots.spec import Factory
from tournament.records.incidents import Incident
from tournament.worker.audit import FEWEST_DEALS, PlayedRow
from tournament.worker.fault_recorder import FaultRecorder, GivenUp, incident_at
from tournament.worker.job import Job
from tournament.worker.parts import Part, Request, decisions_in


class _UsesGlobals(Exception):
    """A bot has used the global generators, so the part cannot stand."""


class _Watched:
    """Stands in for a bot, and makes each call to it through `call`."""

    def __init__(self, factory: Factory, call: Callable[[Any, Any], Any], rng: Rng) -> None:
        bot = call(factory, rng)
        for name in ("act", "_decide", *OPTIONAL_METHODS):
            method = method_of(bot, name)
            setattr(self, name, method and partial(call, method))


class PartRecorder(FaultRecorder):
    """A worker's fault recorder. In a part it also watches the bots, and lists every fault."""

    _is_in_part = _uses_globals = False

    def seat(self, factory: Factory, rng: Rng) -> object:
        """An object of a bot that plays in this process."""
        return _Watched(factory, self._call, rng) if self._is_in_part else factory(rng)

    def _call(self, method: Callable[[Any], Any], argument: object) -> Any:
        before = mark_of_globals()
        try:
            answer = method(argument)
        finally:
            self._uses_globals |= mark_of_globals() != before
        if self._uses_globals:
            raise _UsesGlobals
        return answer

    def fault(self, error: BaseException, obs: Observation | Lobby | None) -> None:
        if not self._is_in_part or (isinstance(error, KeyboardInterrupt) and self._is_inline):
            super().fault(error, obs)
            return
        if self._uses_globals:
            raise _UsesGlobals
        self._list_untold()
        try:
            super().fault(error, obs)
        finally:
            self._list_untold()

    def _list_untold(self) -> None:
        """Say where each came, since the whole row may be given up in the midst of them."""
        untold, self._untold = self._untold, Counter()
        for (bot, kind, error), count in untold.items():
            incident = incident_at(self._job, self._call_slot, self._row, kind)
            self._incidents.append(replace(incident, bot=bot, count=count, error=error))

    def play_part(
        self,
        player: TableRunner,
        request: Request,
        seatings: range,
        known: list[Incident],
        load: Callable[[], None],
    ) -> Part | None:
        """None if a bot uses the global generators. `known` is from earlier tries at this part.

        Those may give it up before `load` is called, which loads the bots.
        """
        span = self._job.span(request)._replace(record_from=0, record_below=0)
        began, result, kept_moves = time.perf_counter(), None, player.keeps_moves
        self._uses_globals, player.keeps_moves = False, True
        try:
            with suppress(GivenUp):
                excused = self.start_row((request[0], request[1]), known)
                load()
                self._is_in_part, began = True, time.perf_counter()
                result = player.play(*span, excused, seatings=seatings)
        except _UsesGlobals:
            return None
        finally:
            self._is_in_part, player.keeps_moves = False, kept_moves
        moves, decisions = (player.moves, decisions_in(result)) if result else (b"", 0)
        seconds = time.perf_counter() - began
        return Part(request, seatings, moves, decisions, self.end_row(), seconds, result is None)


def rows_to_audit(job: Job, part: Part) -> list[PlayedRow]:
    """The last few deals or the last event of a row, which the bots here have now met."""
    if part.is_given_up:
        return []
    span, seatings = job.span(part.request), job.seatings(part.request[2])
    first = span.end - 1 - (span.end - 1 - span.first) % job.blocks.match_size
    if not job.info.format.has_events:
        earlier = (FEWEST_DEALS - 1) // job.dealing.match_length
        first = max(first - earlier * job.blocks.match_size, span.first)
    seconds = part.seconds / len(part.seatings) * seatings * (span.end - first) / part.request[2]
    return [PlayedRow(list(span.lineup), first, span.deals, span.end - first, seconds, {})]
