"""The tables that a worker keeps open from one turn to the next."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any

from engine_ext.bindings.values import OutOfTime
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.faults import one_line
from tournament.bots.waiting.event_loop import event_loop, run_to_the_end
from tournament.processes.signals import noticing
from tournament.records.activity import BotTime, Heartbeat
from tournament.records.incidents import clipped
from tournament.worker.heartbeats import SHORTEST_INTERVAL
from tournament.worker.job import Job
from tournament.worker.tasks import Notify
from tournament.worker.waiting.calls import CLOSING_SECONDS, CURRENT, Call, Calls, Threads, cancel
from tournament.worker.waiting.seats import Entrant
from tournament.worker.waiting.service import Outage, Service
from tournament.worker.waiting.table import Table
from tournament.worker.waiting.turns import (
    Answers,
    Report,
    TableKey,
    Turn,
    concurrency,
    most_tables,
)

TURN_SECONDS = 1.0
REPORT_SECONDS = 0.25  # The longest that an answer stays in the worker alone.
_MOST_BLOCKING_CALLS = 5  # Fewer may be a bot's imports, or a busy machine.


class OpenTables:
    """Plays many tables at once on the event loop, and reports their answers. Close it when done.

    `entrants` are what the engine would be given to play one table.
    """

    def __init__(
        self, job: Job, entrants: list[Any], call_slot: CallSlot, notify: Notify, is_inline: bool
    ) -> None:
        # The driver plays each row again from its moves, and measures and records it then.
        keeps_chances = job.is_fitted or job.dealing.keeps_chances
        dealing = replace(job.dealing, estimator=None, keeps_chances=keeps_chances)
        self._job = replace(job, dealing=dealing, recorded=range(0))
        self._notify, self._names, self._most = notify, list(job.bots), most_tables(job)
        self._calls = calls = Calls(call_slot, job.clock, is_inline)
        slots, patience = concurrency(job), job.clock.outage_seconds
        self._services = {n: Service(calls, count, patience) for n, count in slots.items()}
        self._entrants = [
            Entrant(job, n, bot, made, calls, self._services.get(n)) if bot.is_users_own else made
            for n, (bot, made) in enumerate(zip(job.bots.values(), entrants, strict=True))
        ]
        self._queue: dict[TableKey, Answers] = {}
        self._open: dict[TableKey, tuple[Table, asyncio.Task[None]]] = {}
        self._report, self._reported = Report(), time.monotonic()
        self._beaten, self._is_new = self._reported, True
        self._warned: set[str] = set()
        self._failure: BaseException | None = None
        self._has_changed = asyncio.Event()
        event_loop().set_task_factory(calls.new_task)
        # The loop's own has a few threads, which would cap a bot that uses `asyncio.to_thread`.
        event_loop().set_default_executor(Threads())

    def close(self) -> None:
        self._queue.clear()
        self._reported = inf  # What a bot makes of being cancelled is not an answer.
        self._calls.interruptions = []
        if tasks := asyncio.all_tasks(event_loop()):
            for task in tasks:
                cancel(task)
            with suppress(SystemExit):
                run_to_the_end(asyncio.wait(tasks, timeout=2 * CLOSING_SECONDS))
        event_loop().set_task_factory(None)

    @property
    def call(self) -> Call | None:
        """The one whose code is running in this task or thread."""
        return CURRENT.get()

    def play(self, turn: Turn) -> None:
        for entrant, (answers, faults) in turn.records.items():
            service = self._services[entrant]
            service.has_played |= self._is_new and answers > 0
            service.answers = max(service.answers, answers)
            service.faults = max(service.faults, faults)
        self._is_new = False
        for key in self._open.keys() - turn.wanted:
            self._open.pop(key)[1].cancel()
        self._queue = {key: saved for key, saved in self._queue.items() if key in turn.wanted}
        self._queue |= {key: saved for key, saved in turn.new.items() if key not in self._open}
        try:
            # SystemExit is from a task that a bot started, which now has the error.
            with noticing() as self._calls.interruptions, suppress(SystemExit):
                run_to_the_end(self._serve())
        finally:
            self._report.held = {*self._open, *self._queue}
            self._send()
        if self._failure is not None:
            raise self._failure

    async def _serve(self) -> None:
        """Until the turn's time is up, or more tables are needed."""
        deadline, had_more = time.monotonic() + TURN_SECONDS, len(self._queue) > self._most
        self._fill()
        while self._open and (self._queue or not had_more) and time.monotonic() < deadline:
            if self._failure is not None or self._report.outage:
                return
            self._has_changed.clear()
            timer = event_loop().call_later(self._calls.tick_seconds, self._has_changed.set)
            await self._has_changed.wait()
            timer.cancel()
            self._calls.tick()
            self._send_if_due()

    def _fill(self) -> None:
        while self._queue and len(self._open) < self._most:
            key = next(iter(self._queue))
            table = Table(self._job, key, self._queue.pop(key), self._send_if_due)
            self._open[key] = table, asyncio.create_task(self._play(table))

    async def _play(self, table: Table) -> None:
        entrants = [e.seat_at(table) if isinstance(e, Entrant) else e for e in self._entrants]
        try:
            part = await table.play(entrants, self._notify, self._calls.is_inline)
        except Outage as outage:
            self._report.outage = self._outage_words(table, outage)
        except Exception as error:
            self._failure = error
        else:
            if answers := table.take_unsent():
                self._report.answers[table.key] = answers
            self._report.parts.append(part)
            del self._open[table.key]
            if table.saved.crashes:  # The next table may well crash too.
                self._send_if_due(REPORT_SECONDS)
            self._fill()
        self._has_changed.set()

    def _outage_words(self, table: Table, outage: Outage) -> str:
        name, seconds = self._names[table.call_slot.entrant], self._job.clock.outage_seconds
        cause = one_line(outage.__cause__ or outage, self._job.bots[name].sources)
        if isinstance(outage.__cause__, OutOfTime):
            cause += ". If it has only become slow, resume with a higher clock.seconds."
        return clipped(
            f"the bot {name} has had no answer from its service for "
            f"clock.outage_seconds={seconds:g}. Its last error: {cause}"
        )

    def _send_if_due(self, within: float = 0) -> None:
        if time.monotonic() - self._reported + within >= REPORT_SECONDS and not self._report.outage:
            try:
                self._send()
            except Exception as error:  # A full disk is no fault of the bot that has just answered.
                self._failure = error

    def _send(self) -> None:
        report, self._report, self._reported = self._report, Report(), time.monotonic()
        for key, (table, _) in self._open.items():
            if answers := table.take_unsent():
                report.answers[key] = answers
        for entrant in self._entrants:
            if isinstance(entrant, Entrant) and entrant.decided.decisions:
                report.times[self._names[entrant.number]], entrant.decided = (
                    entrant.decided,
                    BotTime(),
                )
        for warning in self._warnings():
            if warning not in self._warned:
                self._warned.add(warning)
                self._notify(warning)
        if report != Report():
            self._notify(report)
        if self._reported - self._beaten >= SHORTEST_INTERVAL:
            self._beaten = self._reported
            self._notify(self._heartbeat())

    def _warnings(self) -> Iterator[str]:
        for number, service in self._services.items():
            entrant, name = self._entrants[number], self._names[number]
            if service.first_error is not None:
                cause = clipped(one_line(service.first_error, entrant.spec.sources))
                yield f"the service of {name} has failed, and will be asked again. {cause}"
            if entrant.blocking_calls >= _MOST_BLOCKING_CALLS:
                yield (
                    f"{name} blocks in an `async def`, so its tables play one at a time. Give "
                    "`await asyncio.to_thread(...)` whatever takes long, or use an async client."
                )

    def _heartbeat(self) -> Heartbeat:
        hands: dict[tuple[int, int], int] = {}
        for (request, _), (table, _) in self._open.items():
            row = request[0], request[1]
            hands[row] = hands.get(row, 0) + table.call_slot.hands
        calls = [call for service in self._services.values() for call in service.open.values()]
        oldest = min(calls, key=lambda call: call.began, default=None)
        pausing = [self._names[n] for n, service in self._services.items() if service.pausing]
        return Heartbeat(
            hands,
            waits_for=self._names[oldest.entrant] if oldest else "",
            waited=self._calls.taken(oldest) if oldest else 0.0,
            open_calls=len(calls),
            text=f"Waiting for the service of {', '.join(pausing)}" if pausing else "",
        )
