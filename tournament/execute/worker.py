"""Plays the tasks of a job, in this process."""

import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial

import numpy as np

from engine_ext.bindings.blocks import BlockPlayer
from engine_ext.bindings.croupier import Croupier, NativeBot
from engine_ext.bindings.elimination import EventPlayer
from engine_ext.bindings.recorder import Recorder
from engine_ext.bindings.ring_game import RingPlayer
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.spec import EventRules, RingRules
from engine_ext.bindings.values import OutOfTime
from engine_ext.bindings.watch import Watch
from tournament.bots.clock import running_clock
from tournament.bots.faults import one_line
from tournament.bots.incidents import Incident
from tournament.bots.meter import Metered, weighing
from tournament.bots.output import Output
from tournament.bots.python_bot import PythonBot
from tournament.bots.randomness import fixed_globals
from tournament.errors import RunError
from tournament.execute.job import Job
from tournament.execute.steward import GivenUp, Steward
from tournament.execute.tasks import Played, Task, Tell
from tournament.store.rows import TICKET_COLUMNS, Batch, Rows, table_of

_PLAYERS: dict[type, type[Croupier]] = {
    type(None): BlockPlayer,
    RingRules: RingPlayer,
    EventRules: EventPlayer,
}


class LoadError(RunError):
    """A bot that passed its try-out does not load here."""


class Worker:
    """With `readings`, it measures each bot's calls into its row of them. Close it when done."""

    def __init__(
        self, job: Job, tell: Tell, watch: Watch | None = None, readings: Rows | None = None
    ) -> None:
        self._job, self._tell, self._readings = job, tell, readings
        self._watch = watch or Watch()
        self._names = list(job.bots)
        self._has_guests = bool(job.python_bots)
        self._factories: dict[int, Callable[[Rng], object]] = {}
        self._steward = Steward(job, self._watch, tell, is_inline=watch is None)
        self._output = Output(
            lambda: self._names[self._watch.entrant], job.max_log, None if watch is None else tell
        )
        entrants = [
            partial(self._make, index)
            if isinstance(bot, PythonBot)
            else NativeBot(bot["builtin"], bot, job.rules is not None)
            for index, bot in enumerate(job.bots.values())
        ]
        self._player = _PLAYERS[type(job.rules)](
            job.structure,
            job.dealing,
            job.rules,
            entrants,
            Recorder(job.longest_recorded),
            self._watch,
            self._steward,
        )
        self._open = ExitStack()
        if self._has_guests:
            self._open.enter_context(running_clock(self._watch, job.clock))

    def close(self) -> None:
        self._open.close()

    def _make(self, index: int, rng: Rng) -> object:
        return self._factories[index](rng)

    @contextmanager
    def _hosting(self) -> Iterator[None]:
        try:
            with self._output.caught(), fixed_globals():
                yield
        finally:
            for printed in self._output.take():
                self._tell(printed)

    def load(self) -> None:
        """Import the bots, and make each once, so that any model is in place before play."""
        with self._hosting():
            self._load(range(len(self._names)))

    def _load(self, entrants: Iterable[int]) -> None:
        for index in entrants:
            bot = self._job.bots[self._names[index]]
            if index in self._factories or not isinstance(bot, PythonBot):
                continue
            scales = nullcontext() if self._readings is None else weighing(self._readings[index])
            with scales, fixed_globals():
                self._watch.begin_loading(index)
                try:
                    factory = bot.factory()
                    with suppress(Exception, SystemExit):  # In play, that is an incident.
                        factory(Rng())
                except (Exception, SystemExit, OutOfTime) as error:
                    cause = one_line(error, bot.sources)
                    if isinstance(error, OutOfTime):
                        cause += ": it took longer than clock.load_seconds"
                    raise LoadError(
                        f"the bot {self._names[index]} does not load. {cause}"
                    ) from None
                finally:
                    self._watch.end()
            self._factories[index] = (
                factory
                if self._readings is None
                else partial(Metered, factory, self._readings[index])
            )

    def play(self, task: Task) -> Played:
        """Raises RunError if a bot does not load, or fails under `on_fault=raise`."""
        if not self._has_guests:
            return self._play(task)
        with self._hosting():
            return self._play(task)

    def _play(self, task: Task) -> Played:
        job, recorder = self._job, self._player.recorder
        results: list[bytes] = []
        finishes: list[bytes] = []
        incidents: list[Incident] = []
        times, recorded = [time.perf_counter()], [recorder.count]
        recorder.take()  # Whatever a failed task left there.
        latest = first = -1
        for ticket in table_of(task.tickets, TICKET_COLUMNS).tolist():
            block, matchup, hands, *lineup = ticket
            if block != latest:
                latest, first = block, job.blocks.start(block)
            kept = (job.recorded.start, job.recorded.stop)
            low, high = (-((matchup - n) // job.format.matchups) for n in kept)
            play = partial(self._player.play, lineup, first, first + hands, low, high)
            self._watch.row = len(results)
            result = play({}) if not self._has_guests else self._host(play, task, ticket, incidents)
            results.append(array("q", ticket).tobytes() + result)
            if isinstance(self._player, EventPlayer):
                finishes.append(self._player.finishes if ticket[2] else b"")
            recorded.append(recorder.count)
            times.append(time.perf_counter())
            if times[-1] - times[0] > task.seconds or not ticket[2]:
                break
        rows = np.frombuffer(b"".join(results), job.row_type)
        batch = Batch(rows, incidents, finishes)
        return Played(batch, np.diff(times), np.diff(recorded), recorder.take())

    def _host(
        self,
        play: Callable[[dict[tuple[int, int, int], bool]], bytes],
        task: Task,
        ticket: list[int],
        incidents: list[Incident],
    ) -> bytes:
        """Play a row in which faults may happen. If it is given up, its ticket gets no hands."""
        row = ticket[0], ticket[1]
        mark = self._player.recorder.mark()
        try:
            excused = self._steward.start_row(row, task.known.get(row, []))
            self._load(ticket[3:])
            result = play(excused)
        except GivenUp:
            self._player.recorder.rewind(mark)
            ticket[2] = 0
            result = bytes(self._job.row_type.itemsize - 8 * len(ticket))
        incidents += self._steward.end_row()
        return result
