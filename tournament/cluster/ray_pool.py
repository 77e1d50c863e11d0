"""A pool of Ray actors, which follows the cluster as nodes come and go."""

import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any

from tournament.bots.resources import Resources
from tournament.cluster import shipping
from tournament.cluster.actor import Key, remote_class
from tournament.cluster.large_answers import Answers
from tournament.cluster.nodes import check_room, live_nodes, not_on
from tournament.cluster.release import mismatch, release
from tournament.cluster.repeats import Repeats
from tournament.config.schema import ClusterConfig
from tournament.errors import RunError
from tournament.worker.job import Job
from tournament.worker.spool import Piece, Spool
from tournament.worker.tasks import BotMessage, Notify, Played, Task

_DEPTH = 2  # A worker's second task is at hand when it finishes the first.
WAIT_SECONDS = 0.2
_REVIEW_SECONDS = 1.0
_PATIENCE_SECONDS = 20.0  # Before saying that there is no worker.
_CANCEL_SECONDS = 6.0  # For a worker to finish a task that is no longer wanted.
_STARTS_AT_A_TIME = 256


@dataclass(eq=False)
class _Worker:
    """What the pool knows of one actor."""

    actor: Any
    node: str = ""  # Empty until it has started.
    is_ready: bool = False
    tasks: set[Key] = field(default_factory=set)
    spool: Spool | None = None  # The hands that have come ahead of its next result.


Handler = Callable[[_Worker, Any], None]


class RayPool:
    """A pool whose workers are Ray actors. Close it when done."""

    _job: Any  # Ray's reference to it.
    _notify: Notify

    def __init__(self, cluster: ClusterConfig, needs: Resources) -> None:
        """Raises InputError if no node could hold a worker, and none is expected."""
        import ray

        self._cluster, self._needs = cluster, needs
        self._class: Any = ray.remote(remote_class())
        self._release = release()
        self._nodes = live_nodes(needs)
        self._refused: dict[str, str] = {}  # Why, by node.
        self._lost_nodes: set[str] = set()  # The user has been told of these.
        self._started: set[_Worker] = set()
        # The workers that are ready, by how many tasks each has.
        self._by_load: list[dict[_Worker, None]] = [{} for _ in range(_DEPTH + 1)]
        self._answers: SimpleQueue[tuple[_Worker, Handler, Future[Any]]] = SimpleQueue()
        self._steps: Answers[_Worker] = Answers(
            lambda worker, held: self._ask(worker, self._steps.add_fetched, held), self._on_step
        )
        self._results: list[tuple[int, Played | None]] = []
        self._shipment: shipping.Shipment | None = None
        self._round = 0  # Tasks of earlier rounds have been cancelled.
        self._withdrawn: set[Key] = set()
        self._repeats = Repeats(lambda message: self._notify(message))
        self._failed_starts = 0
        self._most_workers: int | None = None  # For the job in hand.
        self._reviewed = self._cancelled_at = self._idle_since = 0.0
        check_room(self._nodes, cluster, needs)

    def close(self) -> None:
        for worker in list(self._started):
            self._stop(worker)

    @property
    def workers(self) -> int:
        return sum(map(len, self._by_load))

    @property
    def idle(self) -> int:
        return len(self._by_load[0])

    @property
    def has_room(self) -> bool:
        return any(self._by_load[:_DEPTH])

    @contextmanager
    def working_on(self, job: Job, notify: Notify) -> Iterator[None]:
        import ray

        is_shipped = self._cluster.name == "ray" and job.bots_with_files
        self._shipment = shipping.send(job) if is_shipped else None
        self._job, self._notify = ray.put(job), notify
        self._reviewed, self._idle_since = 0.0, time.monotonic()
        self._most_workers = job.most_workers
        for count, worker in enumerate(sorted(self._started, key=lambda w: not w.is_ready)):
            if self._most_workers and count >= self._most_workers:
                self._stop(worker)
            elif worker.node:
                self._prepare(self._afresh(worker))
        try:
            yield
        finally:
            self._discard_shipment()

    def unload_bots(self) -> None:
        """Have the workers free what the bots hold, such as a GPU's memory, until the next job."""
        self._notify = lambda _: None  # The last one holds the job, and so the bots' files.
        for worker in [each for each in self._started if each.node]:
            self._afresh(worker).actor.unload.remote()

    def _afresh(self, worker: _Worker) -> _Worker:
        """The same actor, whose answers to what it has been asked so far will be ignored."""
        self._forget(worker)
        self._started.add(fresh := _Worker(worker.actor, worker.node))
        return fresh

    def submit(self, number: int, task: Task) -> None:
        worker = next(iter(next(filter(None, self._by_load))))
        key = self._round, number
        self._set_tasks(worker, worker.tasks | {key})
        packed = pickle.dumps((key, task), pickle.HIGHEST_PROTOCOL)
        self._ask(worker, self._steps.add, worker.actor.step.remote(packed))

    def collect(self, seconds: float = WAIT_SECONDS) -> list[tuple[int, Played | None]]:
        if time.monotonic() - self._reviewed >= _REVIEW_SECONDS:
            self._review()
        with suppress(Empty):
            self._handle(*self._answers.get(timeout=seconds))
            for _ in range(self._answers.qsize()):
                self._handle(*self._answers.get_nowait())
        results, self._results = self._results, []
        return results

    def withdraw(self, number: int) -> None:
        self._withdrawn.add((self._round, number))

    def cancel(self) -> None:
        self._repeats.forget()
        self._round += 1
        self._cancelled_at = time.monotonic()
        self._results = []

    def _ask(self, worker: _Worker, handler: Handler, reference: Any) -> None:
        # Unlike `ray.wait`, this costs no more with thousands of calls in flight.
        future = reference.future()
        future.add_done_callback(lambda done: self._answers.put((worker, handler, done)))

    def _handle(self, worker: _Worker, handler: Handler, future: Future[Any]) -> None:
        import ray

        if worker not in self._started:
            return
        try:
            answer = future.result()
        except ray.exceptions.RayTaskError as error:
            raise RunError(f"a worker broke.\n{error}") from None
        except ray.exceptions.RayError as error:
            self._lose(worker, error)
        else:
            handler(worker, answer)

    def _set_tasks(self, worker: _Worker, tasks: set[Key], is_ready: bool = True) -> None:
        self._by_load[len(worker.tasks)].pop(worker, None)
        worker.tasks, worker.is_ready = tasks, is_ready
        if is_ready:
            self._by_load[len(tasks)][worker] = None

    def _on_step(self, worker: _Worker, packed: bytes) -> None:
        key, message = pickle.loads(packed)
        is_wanted = key[0] == self._round and key not in self._withdrawn
        if not isinstance(message, Played | RunError):
            self._ask(worker, self._steps.add, worker.actor.step.remote(b""))
            if not isinstance(message, Piece):
                if key not in self._withdrawn:
                    self._repeats.tell(key, message)
            elif is_wanted:
                worker.spool = worker.spool or Spool()
                worker.spool.add(message)
            return
        earlier, worker.spool = worker.spool, None
        self._set_tasks(worker, worker.tasks - {key})
        self._withdrawn.discard(key)
        if is_wanted and isinstance(message, RunError):
            raise message
        if is_wanted and isinstance(message, Played):
            self._results.append((key[1], replace(message, hands=earlier or message.hands)))

    def _on_start(self, worker: _Worker, identity: tuple[str, str]) -> None:
        worker.node, theirs = identity
        if worker.node not in self._nodes:
            self._nodes = live_nodes(self._needs)
        if worker.node not in self._nodes:
            self._stop(worker)
        elif reason := mismatch(theirs, self._release):
            self._refuse(worker, reason)
        else:
            self._prepare(worker)

    def _prepare(self, worker: _Worker) -> None:
        self._set_tasks(worker, set(), is_ready=False)
        node = self._nodes.get(worker.node)
        memory = self._cluster.memory or (node and node.most_memory)
        paths = list(map(os.path.abspath, sys.path)) if self._cluster.name == "local" else []
        asked = worker.actor.prepare.remote(self._job, self._shipment, memory, paths)
        self._ask(worker, self._on_prepared, asked)

    def _on_prepared(self, worker: _Worker, answer: list[BotMessage] | str) -> None:
        if isinstance(answer, str):
            self._refuse(worker, answer)
            return
        for message in [] if self.workers else answer:  # What bots print as they load is told once.
            self._notify(message)
        self._set_tasks(worker, set())
        self._lost_nodes.discard(worker.node)
        self._failed_starts = 0

    def _name(self, node: str) -> str:
        return self._nodes[node].name if node in self._nodes else node[:8]

    def _refuse(self, worker: _Worker, reason: str) -> None:
        self._stop(worker)
        if worker.node in self._refused:
            return
        refusal = f"the node {self._name(worker.node)} is refused: {reason}"
        self._refused[worker.node] = refusal
        if not self._room():
            raise RunError(reason if self._cluster.name == "local" else refusal)
        self._notify(refusal)

    def _lose(self, worker: _Worker, error: Exception) -> None:
        if not worker.is_ready:
            self._failed_starts += 1
        if self._failed_starts > 10 + 2 * self._room() and not self.workers:
            raise RunError(f"workers keep dying as they start. Ray says: {error}")
        if worker.is_ready and worker.node not in self._lost_nodes:
            self._lost_nodes.add(worker.node)
            self._notify(
                f"lost a worker on {self._name(worker.node)}. Others will play its blocks."
            )
        self._stop(worker)

    def _stop(self, worker: _Worker) -> None:
        import ray

        self._results += [(task, None) for round_, task in worker.tasks if round_ == self._round]
        self._forget(worker)
        ray.kill(worker.actor)

    def _forget(self, worker: _Worker) -> None:
        self._withdrawn -= worker.tasks
        self._set_tasks(worker, set(), is_ready=False)
        self._started.remove(worker)
        self._steps.forget(worker)

    def _room(self) -> int:
        return sum(node.room for key, node in self._nodes.items() if key not in self._refused)

    def _review(self) -> None:
        now = self._reviewed = time.monotonic()
        self._nodes = live_nodes(self._needs)
        if self._cancelled_at and now - self._cancelled_at > _CANCEL_SECONDS:
            self._cancelled_at = 0
            for worker in list(self._started):
                if any(round_ != self._round for round_, _ in worker.tasks):
                    self._stop(worker)
        # One that cannot start yet waits, which is what tells an autoscaler to add a node.
        wanted = self._most_workers or self._cluster.workers or max(self._room(), 1)
        options = self._class.options(
            num_cpus=self._needs.cpus,
            num_gpus=self._needs.gpus,
            memory=self._needs.memory or None,
            label_selector=not_on(list(self._refused)),
        )
        for _ in range(min(wanted - len(self._started), _STARTS_AT_A_TIME)):
            worker = _Worker(options.remote())
            self._started.add(worker)
            self._ask(worker, self._on_start, worker.actor.identify.remote())
        if any(worker.node for worker in self._started):
            self._idle_since = now
        elif now - self._idle_since > _PATIENCE_SECONDS:
            self._idle_since = float("inf")
            self._notify(f"waiting for a node with {self._needs} to spare.")

    def _discard_shipment(self) -> None:
        shipment, self._shipment = self._shipment, None
        if shipment is not None:
            nodes = {worker.node for worker in self._started if worker.node}
            # A busy node is slow to start a process for this, but a lost one may never answer.
            shipping.discard_on(nodes, shipment, 3 if nodes & self._lost_nodes else 15)
