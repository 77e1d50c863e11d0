"""A worker's side of the pool. Messages are pickled here, as Ray passes plain bytes fastest."""

import pickle
import sys
from collections import deque
from collections.abc import Iterator, Sequence

from tournament.cluster.shipping import Shipment, receive
from tournament.errors import RunError
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.encoding import encoded
from tournament.worker.job import Job
from tournament.worker.spool import Piece
from tournament.worker.stand_ins import StandInWorker
from tournament.worker.supervised_calls import SupervisedCalls
from tournament.worker.tasks import BotMessage, Played, Task
from tournament.worker.worker import Worker

Key = tuple[int, int]  # Names a task.


class Actor:
    """Plays the tasks that one Ray actor is sent, in the order that they came."""

    _job: Job
    _stand_ins: StandInWorker

    def __init__(self) -> None:
        self._player: Worker | CrashRecovery | None = None
        self._own_paths = list(sys.path)
        self._next_child: SupervisedCalls | None = None  # No bot has been loaded in it.
        self._tasks: deque[tuple[Key, Iterator[BotMessage | Piece | Played]]] = deque()

    def prepare(
        self, job: Job, shipment: Shipment | None, most_memory: int, paths: Sequence[str] = ()
    ) -> list[BotMessage] | str:
        """The messages from loading the job's bots, or why this node cannot play them.

        `paths` is the main process's `sys.path`, if that runs on this machine.
        """
        self._close_player()
        self._import_from(paths)
        self._job = job
        try:
            job = receive(job, shipment) if shipment else job
            self._stand_ins = StandInWorker(job)
            if not job.user_bots:
                self._player = Worker(job, lambda _: None)
                return []
            child, self._next_child = self._next_child, None
            self._player = CrashRecovery(job, most_memory, child)
            return self._player.load()
        except RunError as error:
            return str(error)
        except OSError as error:
            return f"the bots' files cannot be stored: {error.strerror}."

    def _import_from(self, paths: Sequence[str]) -> None:
        """Bots are to find the modules that they found in their trial. A child takes our path."""
        wanted = list(dict.fromkeys([*paths, *self._own_paths]))
        if paths and wanted != sys.path:
            sys.path[:] = wanted
            child, self._next_child = self._next_child, None
            if child is not None:
                child.close()

    def unload(self) -> None:
        """A child takes a while to start, so the next job's is started now."""
        had_child = isinstance(self._player, CrashRecovery)
        self._close_player()
        if had_child:
            self._next_child = SupervisedCalls()

    def _close_player(self) -> None:
        self._tasks.clear()
        player, self._player = self._player, None
        if player is not None:
            player.close()

    def _messages(self, task: Task) -> Iterator[BotMessage | Piece | Played]:
        if task.fitting:
            yield Played.of_fitting(self._stand_ins, task.fitting)
        elif isinstance(self._player, CrashRecovery):
            for message in self._player.play(task):
                if isinstance(message, Played):
                    yield from encoded(self._job, message).messages()
                else:
                    yield message
        elif self._player is not None:
            yield from encoded(self._job, self._player.play(task)).messages()

    def step(self, packed: bytes) -> bytes:
        """Queue a task, if one is given, and give the next message about the oldest.

        So each task takes one call, and one more for each message before its result.
        """
        if packed:
            key, task = pickle.loads(packed)
            self._tasks.append((key, self._messages(task)))
        key, messages = self._tasks[0]
        message: BotMessage | Piece | Played | RunError
        try:
            message = next(messages)
        except RunError as error:
            message = error
        if isinstance(message, Played | RunError):
            self._tasks.popleft()
        return pickle.dumps((key, message), pickle.HIGHEST_PROTOCOL)


def remote_class() -> type:
    """Made in a function, so that it is sent whole, and runs on a node with any release or none."""

    class PokerWorker:
        """The class that Ray starts. It imports this package only once it is called."""

        def identify(self) -> tuple[str, str]:
            import ray

            node = ray.get_runtime_context().get_node_id()
            try:
                from tournament.cluster.release import release
            except ImportError:
                return node, ""
            return node, release()

        def prepare(self, *arguments: object) -> object:
            from tournament.cluster.actor import Actor

            self.actor = getattr(self, "actor", None) or Actor()
            return self.actor.prepare(*arguments)  # type: ignore[arg-type]

        def unload(self) -> None:
            if hasattr(self, "actor"):
                self.actor.unload()

        def step(self, packed: bytes) -> object:
            from tournament.cluster.large_answers import held_back

            return held_back(self.actor.step(packed))

    return PokerWorker
