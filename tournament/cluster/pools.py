"""Where rows are played."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, redirect_stdout
from functools import partial
from typing import Any, Protocol, Self

from tournament.bots.clock import is_debugging
from tournament.bots.resources import Resources
from tournament.cluster.failures import naming_ray
from tournament.cluster.ray_pool import WAIT_SECONDS
from tournament.cluster.repeats import Repeats
from tournament.cluster.shared_workers import WORKERS
from tournament.config.schema import ClusterConfig
from tournament.processes.leftovers import clear_leftovers
from tournament.processes.memory import half_the_memory
from tournament.processes.signals import noticing
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.heartbeats import beating
from tournament.worker.job import Job
from tournament.worker.stand_ins import StandInWorker
from tournament.worker.tasks import BotMessage, Notify, Played, Task
from tournament.worker.worker import Worker


class Pool(Protocol):
    """The workers of a run, which are given tasks and give back results."""

    @property
    def workers(self) -> int:
        """How many workers are ready now."""

    @property
    def idle(self) -> int:
        """How many of those have no task."""

    @property
    def has_room(self) -> bool: ...

    def working_on(self, job: Job, notify: Notify) -> AbstractContextManager[None]: ...

    def submit(self, number: int, task: Task) -> None:
        """Give the task to the worker that has the fewest."""

    def collect(self, seconds: float = WAIT_SECONDS) -> list[tuple[int, Played | None]]:
        """Wait so long for results. None is for a task that was lost with its worker."""

    def withdraw(self, number: int) -> None:
        """Nothing more is wanted of this task. Its worker is busy until it is over."""

    def cancel(self) -> None:
        """Forget every task that has not been collected."""


class InlinePool:
    """A pool whose one worker is this process, or its child if a compiled bot might crash it."""

    workers = 1
    _play: Callable[[Task], Played]
    _repeats: Repeats

    def __init__(self, most_memory: int | None = None) -> None:
        self._most_memory = most_memory  # Of programs, since this process is the user's own.
        self._tasks: dict[int, Task] = {}
        self._number = 0  # Of the task in play.

    @property
    def idle(self) -> int:
        return 0 if self._tasks else 1

    @property
    def has_room(self) -> bool:
        return not self._tasks

    @contextmanager
    def working_on(self, job: Job, notify: Notify) -> Iterator[None]:
        self._job, self._stand_ins = job, StandInWorker(job)
        self._repeats = Repeats(notify)
        memory = (self._most_memory or half_the_memory()) if job.user_bots else None
        if is_debugging() or not any(bot.is_compiled for bot in job.bots.values()):
            with closing(Worker(job, self._tell, most_memory=memory)) as worker:
                self._play = partial(self._play_here, worker)
                yield
        else:
            with closing(CrashRecovery(job, memory)) as recovery:
                for message in recovery.load():
                    notify(message)
                self._play = partial(recovery.result_of, notify=self._tell)
                yield

    def _play_here(self, worker: Worker, task: Task) -> Played:
        with noticing() as received, beating(self._job, task, worker.call_slot, self._tell):
            played = worker.play(task)
        if received:  # A bot's bare `except` swallowed the interruption.
            signal.raise_signal(received[0])
        return played

    def _tell(self, message: BotMessage) -> None:
        self._repeats.tell(self._number, message)

    def submit(self, number: int, task: Task) -> None:
        self._tasks[number] = task

    def collect(self, seconds: float = WAIT_SECONDS) -> list[tuple[int, Played | None]]:
        self._number, task = self._tasks.popitem()
        if task.fitting:
            return [(self._number, Played.of_fitting(self._stand_ins, task.fitting))]
        return [(self._number, self._play(task))]

    def withdraw(self, number: int) -> None:
        self._tasks.pop(number, None)

    def cancel(self) -> None:
        self._tasks.clear()
        self._repeats.forget()


class Pools:
    """Gives each run its pool. The workers end when this is left, unless it `keeps` them.

    Meanwhile what Ray prints goes to standard error. Print results to `stdout`.
    """

    def __init__(self, keeps: bool = False) -> None:
        self.stdout = sys.stdout
        self._keeps = keeps
        self._entered = ExitStack()
        self._has_workers = False

    def __enter__(self) -> Self:
        clear_leftovers()
        self._entered.enter_context(redirect_stdout(sys.stderr))
        self._entered.enter_context(naming_ray())
        return self

    def __exit__(self, *error: Any) -> None:
        self._entered.__exit__(*error)

    def _leave_workers(self, kind: type[BaseException] | None, *_: object) -> None:
        """An error or an interruption may have left them in any state, so they are not kept."""
        self._has_workers = False
        if self._keeps and kind is None:
            WORKERS.rest()
        else:
            WORKERS.end()

    def expect_another_run(self) -> None:
        """Have the workers get ready for it, while this process has other work."""
        if self._has_workers:
            WORKERS.unload_bots()

    def check(self, cluster: ClusterConfig, resources: Resources) -> None:
        """Raises InputError, before anything is written, if the run cannot have its workers."""
        if cluster.name == "ray" or resources != Resources():
            self.get(cluster, resources)

    def must_start(self, cluster: ClusterConfig) -> bool:
        return cluster.name == "local" and not WORKERS.is_running

    def get(self, cluster: ClusterConfig, resources: Resources) -> Pool:
        if cluster.name == "inline":
            return InlinePool(cluster.memory)
        if not self._has_workers:
            self._entered.enter_context(WORKERS.lock)
            self._entered.push(self._leave_workers)
            self._has_workers = True
        return WORKERS.get(cluster, resources)
