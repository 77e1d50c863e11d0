"""Plays the tasks of a job, in this process."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OutOfTime, PackedHands
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.event_runner import EventRunner
from tournament.bots.batched import Batched
from tournament.bots.clock import is_debugging, running_clock
from tournament.bots.faults import not_loading, one_line
from tournament.bots.files.lookups import Lookup, Lookups
from tournament.bots.files.tracking import tracking_files
from tournament.bots.meter import Metered, weighing
from tournament.bots.output import LOADING, MANY_HANDS, Output, Place
from tournament.bots.randomness import WithOwnGlobals, fixed_globals
from tournament.bots.spec import Factory
from tournament.errors import RunError
from tournament.records.incidents import Incident
from tournament.records.rows import REQUEST_COLUMNS, Results, Rows, table_of
from tournament.worker.audit import IN_AUDIT, Auditor, played_rows
from tournament.worker.batching import IN_BATCHES, Batcher
from tournament.worker.fault_recorder import GivenUp
from tournament.worker.heartbeats import times_in
from tournament.worker.interleaved_blocks import Finished
from tournament.worker.job import Job, Span
from tournament.worker.parts import Assembler
from tournament.worker.seatings import PartRecorder, rows_to_audit
from tournament.worker.spool import PIECE_BYTES, Spool
from tournament.worker.tasks import Notify, Played, Task

if TYPE_CHECKING:
    from tournament.worker.waiting.open_tables import OpenTables


class LoadError(RunError):
    """A bot that passed its preflight does not load here."""


class Worker:
    """Plays tasks. With `readings`, it weighs each bot into its row there. Close it when done."""

    def __init__(
        self,
        job: Job,
        notify: Notify,
        call_slot: CallSlot | None = None,
        readings: Rows | None = None,
        most_memory: int | None = None,
    ) -> None:
        self._job, self._notify, self._readings = job, notify, readings
        self._call_slot = call_slot or CallSlot()
        self._names = list(job.bots)
        self._users = {index for index, bot in enumerate(job.bots.values()) if bot.is_users_own}
        self._has_user_bots = bool(self._users)
        self._loaded: dict[int, Factory] = {}  # The bots' own factories, by entrant.
        self._factories: dict[int, Factory] = {}  # The same, each inside any wrapper.
        self._told: set[tuple[int, Lookup]] = set()
        self._batched: dict[int, Batched] = {}
        self._fault_recorder = PartRecorder(
            job, self._call_slot, notify, is_inline=call_slot is None
        )
        self._matchup = 0  # Of the row in play.
        self._is_inline = call_slot is None
        self._tables: OpenTables | None = None  # From the first turn on.
        self._output = Output(
            self._speaker,
            job.max_log,
            None if call_slot is None else notify,
            self._place,
        )
        self._context = replace(job.context(), most_memory=most_memory)
        entrants = [
            partial(self._make, index) if bot.is_users_own else bot.factory(self._context)
            for index, bot in enumerate(job.bots.values())
        ]
        self._spool = Spool()
        self._player = job.runner(
            entrants, self._call_slot, self._fault_recorder, PIECE_BYTES, self._spill
        )
        self._batcher = Batcher(job, self._player, entrants, self._batched, self._call_slot)
        self._open = ExitStack()
        self._open.callback(self._context.close)
        for bot in job.user_bots.values():
            self._open.callback(bot.unload)
        self._open.callback(self._loaded.clear)
        self._open.callback(self._factories.clear)
        self._auditor = Auditor(job, self._call_slot, self._loaded, entrants)
        self._open.callback(self._auditor.twins.close)
        if self._has_user_bots:
            self._open.enter_context(running_clock(self._call_slot, job.clock))

    @property
    def call_slot(self) -> CallSlot:
        return self._call_slot

    def close(self) -> None:
        self._open.close()

    def _speaker(self) -> str:
        call = self._tables and self._tables.call
        return self._names[(call or self._call_slot).entrant]

    def _place(self) -> Place:
        call = self._tables and self._tables.call
        hand, seat, step = (call or self._call_slot).place
        if hand < 0 and step < 0:
            return LOADING
        if self._call_slot.row == IN_BATCHES or seat < 0:
            return MANY_HANDS
        return hand * self._job.pairing.matchups + (call.matchup if call else self._matchup), seat

    def _spill(self, hands: PackedHands) -> None:
        self._spool.add_packed(hands)

    def _make(self, index: int, rng: Rng) -> object:
        return self._factories[index](rng)

    @contextmanager
    def _running_bots(self) -> Iterator[None]:
        try:
            with self._output.caught(), fixed_globals(), tracking_files():
                yield
        finally:
            for printed in self._output.take():
                self._notify(printed)
        self._check_files()

    def _check_files(self) -> None:
        """The driver, which sees the user's folder, must hear of lookups before any result."""
        for index, factory in self._loaded.items():
            bot = self._job.bots[self._names[index]]
            bot.sources.check_unchanged()
            if new := {(index, lookup) for lookup in bot.take_lookups(factory)} - self._told:
                self._told |= new
                self._notify(Lookups(self._names[index], tuple(lookup for _, lookup in new)))

    def load(self) -> None:
        """Import the bots, and make each once, so that any model is in place before play."""
        with self._running_bots():
            self._load(range(len(self._names)))

    def _load(self, entrants: Iterable[int]) -> None:
        for index in entrants:
            bot = self._job.bots[self._names[index]]
            if index in self._factories or not bot.is_users_own:
                continue
            measuring = nullcontext() if self._readings is None else weighing(self._readings[index])
            with measuring, fixed_globals():
                self._call_slot.begin_loading(index)
                try:
                    factory = bot.factory(self._context)
                    if not bot.has_own_process:
                        with suppress(Exception, SystemExit):  # In play, that is an incident.
                            factory(Rng())
                except (Exception, SystemExit, OutOfTime) as error:
                    cause = one_line(error, bot.sources)
                    if isinstance(error, OutOfTime):
                        cause += ": it took longer than clock.load_seconds"
                    raise LoadError(not_loading(self._names[index], cause)) from None
                finally:
                    self._call_slot.end()
            if isinstance(factory, Batched) and self._readings is None:
                self._batched[index] = factory
            self._loaded[index] = factory
            if not bot.has_own_process and not bot.is_compiled:  # It may use Python's generators.
                factory = partial(self._fault_recorder.seat, factory)
                if self._job.own_generators:
                    factory = partial(WithOwnGlobals, factory, index)
            if self._readings is not None:
                factory = partial(Metered, factory, self._readings[index])
            self._factories[index] = factory
            self._player.set_entrant(index, factory)  # So each seating is spared a Python call.

    def play(self, task: Task) -> Played:
        """Raises RunError if a bot does not load, or fails under `on_fault=raise`."""
        if task.turn:
            if self._tables is None:  # Calls in threads go on between turns, and may open files.
                self._open.enter_context(tracking_files())
            with self._running_bots():
                self._open_tables().play(task.turn)
            return Played.of_part(self._job, None)
        if task.parts:
            return self._assembler.assemble(task.parts)
        if not self._has_user_bots:
            return self._play_part(task, task.seatings) if task.seatings else self._play(task)
        self._call_slot.hands = 0
        self._call_slot.reset_times(were_typical=False)  # Those of an audit, or of a failed task.
        with self._running_bots():
            if task.seatings:
                played = self._play_part(task, task.seatings)
            else:
                played = replace(self._play(task), times=times_in(self._call_slot, self._names))
        self._call_slot.reset_times(were_typical=True)
        if task.audit is None or is_debugging():
            return played
        self._call_slot.row = IN_AUDIT
        # What the bots print now, they have printed before.
        with Output(str, 0).caught(), fixed_globals(), tracking_files():
            job, part = self._job, played.part
            rows = rows_to_audit(job, part) if part else played_rows(job, played)
            return replace(played, findings=self._auditor.audit(task.audit, rows))

    @cached_property
    def _assembler(self) -> Assembler:
        return Assembler(self._job)

    def _open_tables(self) -> "OpenTables":
        from tournament.worker.waiting.open_tables import OpenTables  # It takes asyncio.

        if self._tables is None:
            self._load(range(len(self._names)))
            bots = enumerate(self._job.bots.values())
            entrants = [self._loaded.get(n) or bot.factory(self._context) for n, bot in bots]
            self._tables = OpenTables(
                self._job, entrants, self._call_slot, self._notify, self._is_inline
            )
            self._open.callback(self._tables.close)
        return self._tables

    def _play_part(self, task: Task, seatings: range) -> Played:
        request = tuple(table_of(task.requests, REQUEST_COLUMNS)[0].tolist())
        self._call_slot.row, self._matchup = 0, request[1]
        known = task.prior.get((request[0], request[1]), [])
        load = partial(self._load, request[3:])
        part = self._fault_recorder.play_part(self._player, request, seatings, known, load)
        times = times_in(self._call_slot, self._names)
        return Played.of_part(self._job, part and replace(part, times=times))

    def _in_batches(self, task: Task, requests: list[list[int]]) -> dict[int, bytes | Finished]:
        """Play in batches those rows that can be. Gives what came of each, by its index."""
        if not task.may_batch or not any(bot.is_batched for bot in self._job.user_bots.values()):
            return {}
        self._call_slot.row = IN_BATCHES
        spans = {
            index: span
            for index, span in enumerate(map(self._job.span, requests))
            if (requests[index][0], requests[index][1]) not in task.prior
        }
        try:
            self._load({entrant for span in spans.values() for entrant in span.lineup})
        except LoadError:  # It will be found again, with its row.
            return {}
        return self._batcher.play(spans)

    def _play(self, task: Task) -> Played:
        job, recorder = self._job, self._player.recorder
        results: list[bytes] = []
        finishes: list[bytes] = []
        moves: list[bytes] = []
        leaks: list[bytes] = []
        incidents: list[Incident] = []
        began, requests = time.perf_counter(), table_of(task.requests, REQUEST_COLUMNS).tolist()
        batched = self._in_batches(task, requests)
        times, recorded = [time.perf_counter()], [recorder.count]
        recorder.take()  # Whatever a failed task left there.
        self._spool, sends_moves = Spool(), job.sends_moves
        result: bytes | None
        for index, request in enumerate(requests):
            span, self._call_slot.hands = job.span(request), 0
            self._call_slot.row, player, ahead = index, self._player, batched.get(index)
            player.keeps_moves = job.keeps_moves or not self._users.isdisjoint(span.lineup)
            if isinstance(ahead, Finished):
                result, player = ahead
                recorder.absorb(player.recorder)
            elif ahead is not None or not self._has_user_bots:
                result = player.play(*span, {}, ahead)
            else:
                result = self._play_row(span, task, request, incidents)
            results.append(job.packed_row(request, result))
            if isinstance(player, EventRunner):
                finishes.append(player.finishes if result else b"")
            if sends_moves:
                moves.append(player.moves if result else b"")
            if job.counts_leaks:
                leaks.append(player.leaks if result else b"")
            recorded.append(recorder.count)
            times.append(time.perf_counter())
            if (times[-1] - times[0] > task.seconds and index + 1 not in batched) or not result:
                break
        for warning in self._batcher.warnings({incident.bot for incident in incidents}):
            self._notify(warning)
        batch = Results(np.frombuffer(b"".join(results), job.row_type), incidents, finishes)
        seconds = np.diff(times) + (times[0] - began) / len(results)
        self._spill(recorder.take())
        hands, self._spool = self._spool, Spool()
        return Played(batch, seconds, np.diff(recorded), hands, moves=moves, leaks=leaks)

    def _play_row(
        self, span: Span, task: Task, request: list[int], found: list[Incident]
    ) -> bytes | None:
        """Add the row's faults to `found`. Gives None if the row is given up."""
        row, self._matchup = (request[0], request[1]), request[1]
        try:
            excused = self._fault_recorder.start_row(row, task.prior.get(row, []))
            self._load(request[3:])
            result = self._player.play(*span, excused)
        except GivenUp:
            result = None
        found += self._fault_recorder.end_row()
        return result
