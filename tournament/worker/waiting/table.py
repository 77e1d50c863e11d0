"""Some seatings of a row in play, which pause whenever a bot waits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from greenlet import GreenletExit, greenlet

from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import Observation
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.protocols.messages import Message
from tournament.bots.spec import Factory
from tournament.records.stream_keys import stream_key
from tournament.worker.fault_recorder import FaultRecorder, GivenUp
from tournament.worker.job import Job
from tournament.worker.parts import Part, decisions_in
from tournament.worker.tasks import Notify
from tournament.worker.waiting.calls import Call
from tournament.worker.waiting.turns import Answers, TableKey, table_number

_Result = TypeVar("_Result")
_LONGEST_STRETCH = 0.01  # Seconds of play, before the other tables get a turn.


class Closed(BaseException):
    """The table must stop, through no fault of the bot that is being asked."""


class _Faults(FaultRecorder):
    """A fault recorder that lets a table be closed in the middle of a call."""

    def fault(self, error: BaseException, obs: Observation | Lobby | None) -> None:
        if isinstance(error, Closed | GreenletExit):
            raise error
        super().fault(error, obs)

    def reseed(self, step: int) -> None:
        """Each call is seeded anyway."""


class Table:
    """Plays its seatings in a greenlet, and keeps what the user's bots answer there.

    It begins by going through the `saved` answers. `send_if_due` reports the new ones, if they
    cannot be kept for so many seconds more.
    """

    def __init__(
        self, job: Job, key: TableKey, saved: Answers, send_if_due: Callable[[float], None]
    ) -> None:
        self._job, self.key, self.send_if_due = job, key, send_if_due
        self.saved, self._made = saved, 0  # How many calls have been made, saved ones too.
        self._unsent = Answers(len(saved.calls))
        self.call_slot = CallSlot()  # The engine notes each call here, for its incidents.
        self._resumed = time.monotonic()
        # The seconds used by each player, whose object is replaced if a call is cut short.
        self.spent = defaultdict[int, float](float)

    async def play(self, entrants: Sequence[Factory], notify: Notify, is_inline: bool) -> Part:
        playing = greenlet(self._play)
        step = playing.switch(entrants, _Faults(self._job, self.call_slot, notify, is_inline))
        while not playing.dead:
            try:
                result = await step
            except BaseException:
                try:
                    playing.throw(Closed)
                except Closed:
                    del step
                raise
            self._resumed = time.monotonic()
            step = playing.switch(result)
        assert isinstance(step, Part)
        return step

    def _play(self, entrants: Sequence[Factory], faults: FaultRecorder) -> Part:
        (request, seatings), began = self.key, time.monotonic()
        runner = self._job.runner(entrants, self.call_slot, faults)
        try:
            excused = faults.start_row((request[0], request[1]), self.saved.crashes)
            result = runner.play(*self._job.span(request), excused, seatings=seatings)
        except GivenUp:
            return Part(request, seatings, b"", 0, faults.end_row(), is_given_up=True)
        seconds = time.monotonic() - began
        return Part(
            request, seatings, runner.moves, decisions_in(result), faults.end_row(), seconds
        )

    def wait(self, awaitable: Awaitable[_Result]) -> _Result:
        """For the seats, which run in the table's greenlet."""
        parent: Any = greenlet.getcurrent().parent
        result: _Result = parent.switch(awaitable)
        return result

    def let_others_play(self) -> None:
        if time.monotonic() - self._resumed > _LONGEST_STRETCH:
            self.wait(asyncio.sleep(0))

    def new_call(self, entrant: int) -> Call:
        """For the question that the engine is putting now."""
        matchup, place = self.key[0][1], self.call_slot.place
        key = stream_key(self._job.dealing.keys[1], f"{matchup}:{place}")
        return Call(table_number(self.key), matchup, entrant, place, key)

    def next_saved(self, entrant: int, method: str) -> Message | None:
        calls = self.saved.calls
        if self._made >= len(calls):
            return None
        saved, asked = calls[self._made], (entrant, method, *self.call_slot.place)
        if (saved["bot"], saved["method"], *saved["place"]) != asked:
            del calls[self._made :]  # Play has gone another way, as in a run that is now longer.
            self._unsent.first = self._made
            return None
        self._made += 1
        return saved

    def add(self, call: Message, memories: dict[str, bytes]) -> None:
        self._unsent.calls.append(call | {"place": self.call_slot.place})
        self._unsent.memories |= memories
        self.send_if_due(0)

    def take_unsent(self) -> Answers | None:
        if not (unsent := self._unsent).calls:
            return None
        self._unsent = Answers(unsent.first + len(unsent.calls))
        return unsent
