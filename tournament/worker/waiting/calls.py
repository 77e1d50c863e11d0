"""Running one call of a bot on the clock, while many others are open."""

import asyncio
import ctypes
import threading
import time
import types
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any

from engine_ext.bindings.values import OutOfTime
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.randomness import seed_globals
from tournament.config.schema import ClockConfig
from tournament.records.stream_keys import stream_key
from tournament.worker.waiting.turns import frame_name

_WAIT_SECONDS = 0.002  # A call that is over sooner has asked no service.
CLOSING_SECONDS = 0.5  # For a bot's coroutine to tidy up once it is cancelled.
_ENDED = "The call is over."


class _Ended(BaseException):
    """Thrown into a coroutine that has outlived its cancellation."""


@dataclass
class Call:
    """One try at a question to a bot."""

    table: int  # From `table_number`.
    matchup: int
    entrant: int
    place: tuple[int, int, int]  # Its hand, seat and step.
    key: int  # For the global generators.
    began: float = 0.0  # By the clock of `Calls`,
    began_at: float = 0.0  # and by the machine's.
    blocked: float = 0.0  # The seconds for which it held up the loop, which the clock leaves out.
    is_late: bool = False
    has_waited: bool = False
    runs: int = 0


CURRENT: ContextVar[Call | None] = ContextVar("call", default=None)


class Calls:
    """Runs bots' code, and notes in the call slot whose it is. Call `tick` all the while.

    Its clock stands still while the loop is held up, so no bot is late through another's doing.
    """

    def __init__(self, call_slot: CallSlot, clock: ClockConfig, is_inline: bool) -> None:
        self._call_slot, self.is_inline = call_slot, is_inline
        self.tick_seconds = min(max(min(clock.seconds, clock.bank or 1) / 20, 0.002), 0.02)
        self._longest_tick = 3 * self.tick_seconds
        self._passed, self._ticked = 0.0, time.monotonic()
        self.interruptions: list[int] = []  # The signals that have come in this turn.

    @property
    def now(self) -> float:
        return self._passed + min(time.monotonic() - self._ticked, self._longest_tick)

    def tick(self) -> None:
        self._passed, self._ticked = self.now, time.monotonic()

    def begin(self, call: Call) -> None:
        call.began, call.began_at = self.now, time.monotonic()

    def taken(self, call: Call) -> float:
        return self.now - call.began + call.blocked

    def run(self, call: Call, function: Callable[..., Any], *arguments: object) -> Any:
        """Run some of a bot's code. The watchdog interrupts it if it blocks for too long."""
        # The order of the tables varies, so the global generators cannot run on between calls.
        seed_globals(stream_key(call.key, str(call.runs)))
        call.runs += 1
        token, began, clock = CURRENT.set(call), time.monotonic(), self.now
        self._call_slot.row = call.table
        try:
            self._call_slot.begin(call.entrant, *call.place)
            return function(*arguments)
        finally:
            call.is_late |= self._call_slot.end()
            CURRENT.reset(token)
            seconds = time.monotonic() - began
            call.blocked += seconds - (self.now - clock)
            call.has_waited |= seconds > _WAIT_SECONDS
            if self.interruptions and self.is_inline:
                raise KeyboardInterrupt  # What a bare `except` has made of it is not an answer.

    @types.coroutine
    def _in_steps(
        self, call: Call, coroutine: Coroutine[Any, Any, Any]
    ) -> Generator[Any, Any, Any]:
        step: Callable[[Any], Any] = coroutine.send
        given = None
        while True:
            try:
                awaited = self.run(call, step, given)
            except StopIteration as end:
                return end.value
            call.has_waited = True
            try:
                step, given = coroutine.send, (yield awaited)
            except GeneratorExit:
                raise
            except BaseException as error:
                if error.args == (_ENDED,):
                    self._drop(call, coroutine)
                    raise
                step, given = coroutine.throw, error

    def _drop(self, call: Call, coroutine: Coroutine[Any, Any, Any]) -> None:
        """One that goes on even now is kept, since Python would otherwise run it to free it."""
        try:
            self.run(call, coroutine.throw, _Ended())
        except (_Ended, Exception, SystemExit, OutOfTime, asyncio.CancelledError):
            return
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(coroutine))

    async def watched(self, call: Call, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """The coroutine, with each stretch between two waits run as a part of this call."""
        return await self._in_steps(call, coroutine)

    def new_task(self, loop: Any, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
        """The loop's task factory. A task that a bot starts is that bot's code too."""
        if (call := CURRENT.get()) is not None:
            coroutine = self.watched(call, coroutine)
        return asyncio.Task(coroutine, loop=loop, **options)


def cancel(task: asyncio.Task[Any]) -> None:
    """If a bot's code goes on regardless, the task is soon ended without it."""
    if task.cancel():
        task.get_loop().call_later(CLOSING_SECONDS, task.cancel, _ENDED)


class Threads(ThreadPoolExecutor):
    """Gives each call a thread. That cannot be ended, so not even the process waits for it."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()

        def work() -> None:
            try:
                future.set_result(function(*arguments, **named))
            except BaseException as error:
                future.set_exception(error)

        if (call := CURRENT.get()) is not None:
            name = frame_name(call.table, call.entrant, call.place)
            work.__code__ = work.__code__.replace(co_name=name)
        threading.Thread(target=work, daemon=True).start()
        return future


async def in_thread(method: Callable[[Any], Any], question: object) -> Any:
    """Call a method that blocks, or else one that is async after all."""

    def work() -> tuple[Any, BaseException | None, float]:
        began = time.monotonic()
        try:
            return method(question), None, time.monotonic() - began
        except BaseException as error:  # A future would change some, such as StopIteration.
            return None, error, time.monotonic() - began

    answer, error, seconds = await asyncio.to_thread(work)
    if (call := CURRENT.get()) is not None:
        call.has_waited = seconds > _WAIT_SECONDS
    if error is not None:
        raise error
    return await answer if isawaitable(answer) else answer
