"""Running one call of a bot on the clock, while many others are open."""

import asyncio
import threading
import time
import types
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any

from engine_ext.runners.call_slot import CallSlot
from tournament.bots.randomness import seed_globals
from tournament.config.schema import ClockConfig
from tournament.records.stream_keys import stream_key

_WAIT_SECONDS = 0.002  # A call that is over sooner has asked no service.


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
                step, given = coroutine.throw, error

    async def watched(self, call: Call, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """The coroutine, with each stretch between two waits run as a part of this call."""
        return await self._in_steps(call, coroutine)

    def new_task(self, loop: Any, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
        """The loop's task factory. A task that a bot starts is that bot's code too."""
        if (call := CURRENT.get()) is not None:
            coroutine = self.watched(call, coroutine)
        return asyncio.Task(coroutine, loop=loop, **options)


async def in_thread(function: Callable[[Any], Any], argument: object) -> Any:
    """A call that blocks. A thread cannot be ended, so one that is late is left to itself."""
    future: Future[tuple[Any, BaseException | None, float]] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        began = time.monotonic()
        try:
            future.set_result((function(argument), None, time.monotonic() - began))
        except BaseException as error:
            future.set_result((None, error, time.monotonic() - began))

    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    answer, error, seconds = await asyncio.wrap_future(future)
    if (call := CURRENT.get()) is not None:
        call.has_waited = seconds > _WAIT_SECONDS
    if error is not None:
        raise error
    return answer
