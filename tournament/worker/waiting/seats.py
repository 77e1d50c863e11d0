"""What the engine sees of the user's bots at a table whose answers are saved."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import iscoroutinefunction
from math import inf
from typing import Any, NamedTuple

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.policy import method_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS, BankSpent, OutOfTime, Unfit
from engine_ext.bindings.view_codec import rng_key, show_time_left
from tournament.bots.faults import describe, kind_of
from tournament.bots.outages import is_outage
from tournament.bots.protocols import messages
from tournament.bots.protocols.messages import Message, StandIn, reply_of, reply_to
from tournament.bots.spec import BotSpec, Factory
from tournament.bots.waiting.async_player import AsyncPlayer, answer_of, on_the_loop
from tournament.bots.waiting.event_loop import as_running
from tournament.bots.waiting.memory import Memory
from tournament.processes.faults import ProgramFault, Reported
from tournament.records.activity import BotTime
from tournament.records.incidents import clipped
from tournament.records.secrets import without_secrets
from tournament.worker.job import Job
from tournament.worker.waiting.calls import Call, Calls, in_thread
from tournament.worker.waiting.service import Question, Service
from tournament.worker.waiting.table import Table

_BLOCKING_SECONDS = 0.1


@dataclass
class Entrant:
    """One of the user's bots, as all its seats share it."""

    job: Job
    number: int
    spec: BotSpec
    factory: Factory
    calls: Calls
    service: Service | None  # If it waits.
    blocking_calls: int = 0  # In which a waiting bot held up all the tables.
    decided: BotTime = field(default_factory=BotTime)  # Since the last report.
    slowest: float = 0.0  # About the seconds of the slowest of its recent calls.
    spare: object = None  # An object that plays no hand, and shows what all its objects share.

    def seat_at(self, table: Table) -> Callable[[Rng], "Seat"]:
        return partial(Seat if self.service is None else WaitingSeat, self, table)


class _Taken(NamedTuple):
    """The seconds of a call."""

    on_clock: float
    in_all: float


def _error_in(saved: Message) -> BaseException:
    if saved["fault"] in ("timeout", "bank"):
        return BankSpent() if saved["fault"] == "bank" else OutOfTime()
    kind = ProgramFault if saved["is_unfit"] else Reported
    return kind(saved["fault"], saved["message"], saved["details"])


def _sort_of(method: str, question: messages.Question) -> tuple[str, int | None]:
    return method, None if method == "hand_ended" else getattr(question, "round", None)


def _bot_of(player: Any) -> Any:
    return player.bot if isinstance(player, AsyncPlayer) else player


class Seat(StandIn):
    """One object of a bot that does not wait. It blocks the other tables while it thinks."""

    _shares_time = True  # The engine's clock would run on while other tables play.

    def __init__(self, entrant: Entrant, table: Table, rng: Rng) -> None:
        self._entrant, self._table, self._rng = entrant, table, rng
        self._player_key = rng_key(rng)  # An object that replaces this one starts with the same.
        self._sitting_down = table.new_call(entrant.number)
        self._sit_down()
        for name in OPTIONAL_METHODS:
            if getattr(self._player, name, None) is None:
                setattr(self, name, None)

    @property
    def _bank(self) -> float:
        """The seconds that are left in it."""
        return (self._entrant.job.dealing.bank or inf) - self._table.spent[self._player_key]

    def _sit_down(self) -> None:
        self._player = self._make(self._rng)

    def _make(self, rng: Rng) -> Any:
        return self._run(replace(self._sitting_down), self._entrant.factory, rng)

    def _run(self, call: Call, function: Callable[..., Any], *arguments: object) -> Any:
        """Code that is not async may start a loop of its own, as in any other run."""
        with as_running(None):
            return self._entrant.calls.run(call, function, *arguments)

    def call(self, method: str, question: messages.Question) -> Message:
        self._table.let_others_play()
        if self._bank < inf and not isinstance(question, Lobby):
            show_time_left(question, max(self._bank, 0))
        if (saved := self._table.next_saved(self._entrant.number, method)) is None:
            return self._ask(method, question)
        self._catch_up(method, question, saved)
        self._table.spent[self._player_key] += saved["seconds"]
        self._rng._position = saved["rng"]
        if "fault" in saved:
            raise _error_in(saved)
        return dict(saved["reply"])

    def _catch_up(self, method: str, question: messages.Question, saved: Message) -> None:
        """It is asked again only so that it remembers. The saved answer stands."""
        if saved.get("fault", "exception") in ("exception", "wrong_type", "illegal_action"):
            call = self._table.new_call(self._entrant.number)
            with suppress(Exception, SystemExit, OutOfTime):
                self._run(call, reply_to, self._player, method, question)

    def _ask(self, method: str, question: messages.Question) -> Message:
        self._table.send_if_due(self._entrant.slowest)  # Nothing is sent while it thinks.
        calls, call = self._entrant.calls, self._table.new_call(self._entrant.number)
        calls.begin(call)
        try:
            reply: Message = self._run(call, reply_to, self._player, method, question)
            if call.is_late or calls.taken(call) >= self._bank:
                raise OutOfTime
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and calls.is_inline:
                raise
            raise self._fault(method, self._taken(call), error) from error.__cause__
        self._keep(method, self._taken(call), {"reply": reply})
        return reply

    def _taken(self, call: Call) -> _Taken:
        return _Taken(self._entrant.calls.taken(call), time.monotonic() - call.began_at)

    def _fault(self, method: str, taken: _Taken, error: BaseException) -> BaseException:
        """Keep the fault, and give it as the engine must see it."""
        if isinstance(error, OutOfTime) and taken.on_clock >= self._bank:
            error = BankSpent().with_traceback(error.__traceback__)
        if not self._entrant.job.stops_at_fault:  # Else a resumed run would only stop again.
            spec = self._entrant.spec
            message, details = describe(error, spec.sources, spec.method(method))
            fault = {"fault": kind_of(error), "is_unfit": isinstance(error, Unfit)}
            fault |= {"message": clipped(message), "details": clipped(details)}
            self._keep(method, taken, fault)
        return error

    def _keep(self, method: str, taken: _Taken, outcome: Message) -> None:
        self._table.spent[self._player_key] += taken.on_clock
        self._entrant.slowest = max(0.9 * self._entrant.slowest, taken.in_all)
        if method != "hand_ended":
            self._entrant.decided += BotTime(1, taken.in_all, taken.in_all)
        call = {"bot": self._entrant.number, "method": method, "seconds": taken.on_clock}
        self._table.add(call | {"rng": self._rng._position} | outcome, self._memories())

    def _memories(self) -> dict[str, bytes]:
        return {}


class WaitingSeat(Seat):
    """One object of a bot that waits. A question that it has answered is never put again."""

    def __init__(self, entrant: Entrant, table: Table, rng: Rng) -> None:
        assert entrant.service is not None
        self._service = entrant.service
        self._name = ":".join(map(str, table.call_slot.place))
        self._remembered = table.saved.memories.get(self._name, b"")
        self._questions: dict[str, object] = {}  # Those that its memory may refer to.
        self._is_behind = bool(self._remembered)  # Its object has yet to be given that memory.
        super().__init__(entrant, table, rng)

    def _sit_down(self) -> None:
        super()._sit_down()
        entrant, self._bot, self._memory = self._entrant, _bot_of(self._player), None
        if not entrant.spec.has_own_process:
            if entrant.spare is None:
                with suppress(Exception):
                    entrant.spare = _bot_of(super()._make(Rng()))
            self._memory = Memory(self._bot, self._rng, entrant.spare, self._questions)

    def _make(self, rng: Rng) -> Any:
        """A constructor may need the service too."""
        tries, position = Question(), rng._position
        while True:
            try:
                return super()._make(rng)
            except Exception as error:
                again = partial(self._service.should_ask_again, tries, self._sitting_down, error)
                if not (is_outage(error) and self._table.wait(again())):
                    raise
            rng._position = position

    def _memories(self) -> dict[str, bytes]:
        if self._memory is None or (now := self._memory.saved()) == self._remembered:
            return {}
        self._remembered = now
        return {self._name: now}

    def _note(self, method: str, question: messages.Question) -> None:
        if self._memory is not None:
            self._questions[f"{method} {self._table.call_slot.place}"] = question

    def _catch_up(self, method: str, question: messages.Question, saved: Message) -> None:
        if self._remembered:
            self._note(method, question)
        if "reply" in saved:
            self._service.answers += 1
            self._service.kinds.add(_sort_of(method, question))

    async def _reply(self, method: str, question: messages.Question) -> Message:
        if isinstance(self._player, AsyncPlayer):
            blocks = self._entrant.spec.resources.concurrency and not iscoroutinefunction(
                self._bot.act
            )
            call = in_thread if blocks else on_the_loop
            answer = await answer_of(self._bot, method, question, call)
        else:
            answer = await in_thread(method_of(self._bot, method), question)
        reply = reply_of(answer, method, question)
        for action in reply.get("policy", [reply]):
            if "note" in action:
                action["note"] = without_secrets(action["note"].encode(errors="replace")).decode()
        return reply

    def _ask(self, method: str, question: messages.Question) -> Message:
        table, service = self._table, self._service
        tries = Question(_sort_of(method, question))
        position, replies = self._rng._position, list[Message]()
        seconds = min(self._entrant.job.clock.seconds, self._bank)

        def keep(call: Call, reply: Any) -> None:
            replies.append(reply)
            self._entrant.blocking_calls += call.blocked > _BLOCKING_SECONDS
            self._keep(method, self._taken(call), {"reply": reply})

        self._note(method, question)
        start = partial(self._reply, method, question)
        while True:
            if self._is_behind and self._memory is not None:
                self._memory.restore(self._remembered)
            call = table.new_call(self._entrant.number)
            self._is_behind = False
            error = table.wait(service.ask(tries, call, seconds, start, partial(keep, call)))
            if error is None:
                return replies[0]
            taken = self._taken(call)
            if not table.wait(service.should_ask_again(tries, call, error)):
                raise self._fault(method, taken, error)
            if isinstance(error, OutOfTime | Unfit):  # A call that was cut short may still run.
                self._sit_down()
            self._is_behind, self._rng._position = True, position  # What the call did is undone.
