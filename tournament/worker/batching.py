"""Playing many tables at once, so that a BatchBot gets its decisions in batches.

This is only ever a short cut. A row in which anything goes wrong is left to be played in the usual
way, one decision at a time, and so results and incidents never depend on the batches.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from functools import cached_property, partial
from typing import TypeVar

from engine_ext.bindings.action import Action
from engine_ext.bindings.policy import Stated
from engine_ext.bindings.values import OutOfTime
from engine_ext.runners.batch_runner import BatchRunner
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.reset_runner import ResetRunner
from engine_ext.runners.table_runner import TableRunner
from tournament.bots.batched import Batched, Questions
from tournament.bots.faults import one_line
from tournament.bots.randomness import hand_globals_to, state_of_globals
from tournament.bots.spec import Factory
from tournament.worker.interleaved_blocks import Abandoned, Finished, interleave
from tournament.worker.job import MAX_PROCESSES, Job, Span

IN_BATCHES = -1  # In place of the call slot's row.
_MOST_ERRORS = 20  # In one task. After that the short cut saves nothing.
_MOST_RECORDED = 16 << 20  # Bytes of hands. A row with more is played alone, and spools them.
_Answer = TypeVar("_Answer")


def _abandon(_: object) -> None:
    raise Abandoned


class Batcher:
    """Plays rows together, for the sake of the loaded BatchBots, which `batched` has by entrant."""

    def __init__(
        self,
        job: Job,
        player: TableRunner,
        entrants: list[Factory],
        batched: dict[int, Batched],
        call_slot: CallSlot,
    ) -> None:
        self._job, self._player, self._entrants = job, player, entrants
        self._batched, self._call_slot = batched, call_slot
        self._names = list(job.bots)
        self._user_bots = {index for index, name in enumerate(job.bots) if name in job.user_bots}
        self._uses_globals = job.own_generators  # Their numbers would depend on the order of play.
        self._warned: set[str] = set()
        # The rest are for the task in play.
        self._errors: list[tuple[int, BaseException]] = []
        self._banks: dict[int, float] = {}

    def play(self, spans: dict[int, Span]) -> dict[int, bytes | Finished]:
        """A tape of the moves, or the row itself, for those that went without a hitch."""
        self._errors.clear()
        spans = {i: span for i, span in spans.items() if self._batched.keys() & span.lineup}
        self._banks = self._pooled_banks(spans)
        is_plain = self._job.dealing.shares_deals and not self._job.info.format.carries_stacks
        with_memory = self._user_bots - self._batched.keys()
        plain = {i: s for i, s in spans.items() if is_plain and with_memory.isdisjoint(s.lineup)}
        done: dict[int, bytes | Finished] = {}
        with suppress(Abandoned):
            done |= self._play_side_by_side(plain)
            done |= self._interleave({i: span for i, span in spans.items() if i not in plain})
        return done

    def warnings(self, at_fault: set[str]) -> Iterator[str]:
        """A warning for each bot that failed in a batch of this task, and not without one."""
        self._warned |= at_fault
        while self._errors:
            entrant, error = self._errors.pop()
            if (name := self._names[entrant]) not in self._warned:
                self._warned.add(name)
                cause = one_line(error, self._job.user_bots[name].sources)
                yield f"{name} failed on a batch, and is asked one row at a time there. {cause}"

    def _pooled_banks(self, spans: dict[int, Span]) -> dict[int, float]:
        """A batch's time belongs to many matches, so each bot has all their banks together."""
        job, banks = self._job, defaultdict[int, float](float)
        # A bank is for one player in one match, and an event's match has a length of 1.
        each = job.stacks.players / job.places / job.dealing.match_length
        if bank := job.dealing.bank:
            for span in spans.values():
                for entrant in span.lineup:
                    banks[entrant] += bank * (round((span.end - span.first) * each) or 1)
        return banks

    def _timed(
        self, entrant: int, method: Callable[..., _Answer], batch: Sized, *args: object
    ) -> _Answer:
        rows, began = len(batch), time.perf_counter()
        if self._job.own_generators:
            hand_globals_to(entrant)
        self._call_slot.begin_batch(entrant)
        try:
            answer = method(batch, *args)
        finally:
            is_late = self._call_slot.end()
        seconds = time.perf_counter() - began
        self._call_slot.add_batch(entrant, rows, seconds)
        if entrant in self._banks:
            self._banks[entrant] -= seconds
            is_late |= self._banks[entrant] < 0
        if is_late:
            raise OutOfTime
        return answer

    def _report(self, entrant: int, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):
            raise error
        self._errors.append((entrant, error))
        if isinstance(error, OutOfTime) or len(self._errors) > _MOST_ERRORS:
            raise Abandoned

    @cached_property
    def _batch_runner(self) -> BatchRunner:
        assert isinstance(self._player, ResetRunner)
        return BatchRunner(self._player, self._job.batch_size)

    def _play_side_by_side(self, spans: dict[int, Span]) -> dict[int, bytes]:
        """Where every hand stands alone, they are all played side by side in the engine."""
        if not spans:
            return {}
        methods = {
            n: (
                bot.layout,
                *(each and partial(self._timed, n, each) for each in (bot.act, bot.choose)),
            )
            for n, bot in self._batched.items()
        }
        tapes = self._batch_runner.play(
            [span[:3] for span in spans.values()], methods, self._report
        )
        return {index: tape for index, tape in zip(spans, tapes, strict=True) if tape is not None}

    def _interleave(self, spans: dict[int, Span]) -> dict[int, Finished]:
        """Otherwise each row is played in order, and waits for the others at a batched decision."""
        if not spans or self._uses_globals:
            return {}
        before = state_of_globals()
        width, processes = self._job.batch_size, self._job.processes
        width = min(width, MAX_PROCESSES // processes) if processes else width
        done = interleave(spans, width, partial(self._new_player, len(spans)), self._answer)
        self._uses_globals = state_of_globals() != before
        return {} if self._uses_globals else done

    def _new_player(self, rows: int, fault_recorder: object) -> TableRunner:
        return self._job.runner(
            self._entrants, self._call_slot, fault_recorder, _MOST_RECORDED, _abandon, one_of=rows
        )

    def _answer(
        self, bot: Batched, is_choice: bool, questions: Questions
    ) -> list[Action | Stated] | None:
        entrant = next(entrant for entrant, each in self._batched.items() if each is bot)
        try:
            return self._timed(entrant, bot.answer, questions, is_choice)
        except BaseException as error:
            self._report(entrant, error)
            return None
