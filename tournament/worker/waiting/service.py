"""A waiting bot's open calls, and whether its failures are its own or those of its service."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from functools import partial
from math import exp, inf, lgamma
from typing import Any

from engine_ext.bindings.values import OutOfTime
from tournament.bots.outages import Unavailable, is_outage, is_refusal
from tournament.worker.waiting.calls import Call, Calls, cancel
from tournament.worker.waiting.turns import SPARE_TABLES

_FEWEST_IN_A_ROW = 8  # Failures, before they are taken for an outage.
_IMPROBABLE = 1e-6  # The chance of so many, if the bot failed as often as it has before.
_QUIET_SECONDS = 0.1  # With no call open for so long, none is coming that could show anything.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0
_MOST_ALONE = 12  # Times that one question may break the service while others are answered.
_FEWEST_ALONE = 2  # The same, once there are no others left to ask.


class Outage(Exception):
    """A service has been down for as long as the run may wait."""


@dataclass
class Question:
    """One question to a bot, over all its tries."""

    kind: Hashable = None  # The method and the round. A bot may have a bug in just one.
    tries: int = 0
    number: int = 0  # Of its latest try, among all the bot's calls.
    alone: int = 0  # Its failures that came while other calls were answered.
    first_failed: float = inf


class Service:
    """Lets so many calls of one bot be open at once, and keeps track of how they end."""

    def __init__(self, calls: Calls, concurrency: int, outage_seconds: float) -> None:
        self._calls, self._outage_seconds = calls, outage_seconds
        self._slots, self._tables = asyncio.Semaphore(concurrency), concurrency + SPARE_TABLES
        self.open: dict[int, Call] = {}  # By number, so the oldest is first.
        self.pausing = 0  # Questions that wait to be put again.
        self.first_error: BaseException | None = None  # That a question was put again for.
        self.answers = self.faults = 0
        self.kinds: set[Hashable] = set()  # Of the questions that have been answered.
        self.has_played = False  # Before this worker began, and so at questions of any kind.
        self._begun = self._latest_answered = 0
        self._answered_at = self._ended_at = self._newly_failed_at = 0.0
        self._in_a_row: set[int] = set()  # The failed calls that began after any answered one.
        self._new_faults = 0  # Those of them that have been counted against the bot.
        self._doubted_to = 0.0  # A call up to this one may have failed in an outage.

    async def ask(
        self,
        question: Question,
        call: Call,
        seconds: float,
        start: Callable[[], Coroutine[Any, Any, Any]],
        keep: Callable[[Any], None],
    ) -> BaseException | None:
        """Give the bot's answer to `keep` the moment it comes, or else return the error."""
        await self._slots.acquire()
        self._begun += 1
        question.number, self.open[self._begun] = self._begun, call
        self._calls.begin(call)
        task = asyncio.create_task(self._answer(question, call, seconds, start, keep))
        task.add_done_callback(partial(self._end, question.number))
        try:
            while not task.done() and (left := seconds - self._calls.taken(call)) > 0:
                await asyncio.wait([task], timeout=left)
        finally:
            call.is_late |= not task.done()
            cancel(task)
        if not task.done():
            await asyncio.wait([task], timeout=self._calls.tick_seconds)  # For its traceback.
        return task.result() if task.done() and not task.cancelled() else OutOfTime()

    def _end(self, number: int, _: object) -> None:
        """A late call keeps its place until its code has stopped."""
        del self.open[number]
        self._ended_at = self._calls.now
        self._slots.release()

    async def _answer(
        self,
        question: Question,
        call: Call,
        seconds: float,
        start: Callable[[], Coroutine[Any, Any, Any]],
        keep: Callable[[Any], None],
    ) -> BaseException | None:
        self._calls.begin(call)
        try:
            answer = await self._calls.watched(call, start())
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and self._calls.is_inline:
                raise
            return OutOfTime().with_traceback(error.__traceback__) if call.is_late else error
        if call.is_late or self._calls.taken(call) > seconds:
            return OutOfTime()
        if call.has_waited:  # Otherwise the bot has answered by itself.
            self._note_answer(question.number)
        self.kinds.add(question.kind)
        keep(answer)
        return None

    def _note_answer(self, number: int) -> None:
        self.answers, self._answered_at = self.answers + 1, self._calls.now
        self._latest_answered = max(self._latest_answered, number)
        if self._in_a_row and number > min(self._in_a_row):
            self._in_a_row = {each for each in self._in_a_row if each > number}
            self.faults, self._new_faults = self.faults + self._new_faults, 0
            self._doubted_to = min(self._doubted_to, self._begun)

    async def should_ask_again(self, question: Question, call: Call, error: BaseException) -> bool:
        """False if the error is the bot's own fault. Else it pauses first, or raises Outage."""
        is_plain_outage = is_outage(error)
        is_telling = call.has_waited and (self.has_played or question.kind in self.kinds)
        if (is_plain_outage or is_telling) and question.number > self._latest_answered:
            self._in_a_row.add(question.number)
        if not question.tries:
            question.first_failed = self._newly_failed_at = self._calls.now
        if is_plain_outage:
            is_last = self._patience(question) <= 0 and self._newly_failed_at <= self._answered_at
            most = _FEWEST_ALONE if is_last else _MOST_ALONE
            is_own = question.alone >= most and not is_refusal(error)
        else:
            is_own = not (call.has_waited and await self._is_one_of_many(question.number))
        if is_own:
            self._new_faults += 1
            return False
        await self._pause(question, error)
        return True

    async def _is_one_of_many(self, number: int) -> bool:
        """Wait to see whether the calls that follow a failed one fail too."""
        while number > self._doubted_to:
            could_show = self._is_improbable(self._new_faults + self._tables)
            if not could_show or self._latest_answered > number:
                return False
            if self._is_improbable(len(self._in_a_row)):
                self._doubted_to = inf
            elif not self.open and self._calls.now - self._ended_at > _QUIET_SECONDS:
                return False
            else:
                await asyncio.sleep(self._calls.tick_seconds)
        return True

    def _is_improbable(self, failures: int) -> bool:
        """Of so many in a row. Laplace's rule of succession trusts a short record little."""
        bad, every = self.faults + 1, self.answers + self.faults + 2
        log = lgamma(bad + failures) - lgamma(bad) + lgamma(every) - lgamma(every + failures)
        return failures >= _FEWEST_IN_A_ROW and exp(log) < _IMPROBABLE

    def _patience(self, question: Question) -> float:
        """For how many more seconds it may be put again."""
        since = max(question.first_failed, self._answered_at)
        return since + self._outage_seconds - self._calls.now

    async def _pause(self, question: Question, error: BaseException) -> None:
        left, answers = self._patience(question), self.answers
        if left <= 0:
            raise Outage from error
        seconds = min(_FIRST_PAUSE * 2 ** min(question.tries, 16), _LONGEST_PAUSE)
        seconds *= 1 - question.number % 8 / 16  # So that the tables do not all ask at once.
        least = (error.retry_after or 0) if isinstance(error, Unavailable) else 0
        question.tries, self.first_error = question.tries + 1, self.first_error or error
        self.pausing += 1
        try:
            await asyncio.sleep(min(max(min(seconds, left), least), self._outage_seconds))
        finally:
            self.pausing -= 1
        if least > self._outage_seconds:
            raise Outage from error
        question.alone += self.answers > answers
