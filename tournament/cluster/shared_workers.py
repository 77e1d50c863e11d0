"""This process's one Ray and its workers, which runs use in turn and may leave for the next."""

import atexit
import os
import threading
from contextlib import ExitStack

from tournament.bots.resources import Resources
from tournament.cluster.ray_pool import RayPool
from tournament.cluster.start import LocalRay, hide_ray, join_ray
from tournament.config.schema import ClusterConfig
from tournament.errors import RunError
from tournament.processes.signals import uninterrupted


def _surroundings() -> object:
    """What workers take from this process as Ray starts: the environment and the working folder.

    Bots may read the one and import from the other, and nothing loads once that folder is removed.
    """
    folder = os.stat(os.curdir)
    return dict(os.environ), folder.st_dev, folder.st_ino


class SharedWorkers:
    """Starts what a run needs, and reuses what it can. Hold `lock` while using it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._running = ExitStack()
        self._local: LocalRay | None = None
        self._pool: RayPool | None = None
        self._asked: tuple[ClusterConfig, Resources] | None = None
        self._owner = 0  # The id of the process that started Ray.
        self._resting = ExitStack()
        self._left_with: object = None  # The surroundings, while no run uses Ray.

    @property
    def is_running(self) -> bool:
        return self._asked is not None

    def get(self, cluster: ClusterConfig, needs: Resources) -> RayPool:
        if self.is_running and self._owner != os.getpid():
            raise RunError(
                "this process is a fork of one that keeps a Ray, which it cannot use. "
                "Call tournament.shutdown() before forking, or use cluster=inline."
            )
        if self._left_with not in (None, _surroundings()) or not self._suits(cluster, needs):
            self.end()
        self._wake()
        if self._pool is None or self._asked != (cluster, needs):
            self._close_pool()
            if not self.is_running:
                self._start(cluster, needs)
            self._asked = cluster, needs
            self._pool = RayPool(cluster, needs)
        return self._pool

    def _suits(self, cluster: ClusterConfig, needs: Resources) -> bool:
        """Whether the Ray that is running could hold these workers."""
        if self._local is not None:
            is_sized = cluster.name == "local" and self._local.fits(cluster.workers, needs)
            return is_sized and self._local.is_alive
        if self._asked is None:
            return False
        return (cluster.name, cluster.address) == ("ray", self._asked[0].address)

    def _start(self, cluster: ClusterConfig, needs: Resources) -> None:
        self._owner = os.getpid()
        if cluster.name == "ray":
            join_ray(cluster.address, self._running)
            return
        self._local = LocalRay(cluster.workers, needs)
        self._running.callback(self._local.close)
        self._local.start()
        # Ray has just been imported, so this comes before its own handler.
        atexit.register(shutdown)
        self._running.callback(atexit.unregister, shutdown)

    def _close_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None and (self._local is None or self._local.is_alive):
            pool.close()

    def unload_bots(self) -> None:
        if self._pool is not None:
            self._pool.unload_bots()

    @uninterrupted()
    def rest(self) -> None:
        """Keep a private Ray for a later run. On any other, others may be waiting for the room."""
        if self._local is None or self._pool is None:
            self.end()
        elif self._left_with is None:
            self.unload_bots()
            self._local.put_back_settings()
            hide_ray(self._resting, shutdown)
            self._left_with = _surroundings()

    def _wake(self) -> None:
        if self._local is not None and self._left_with is not None:
            self._left_with = None
            self._resting.close()
            self._local.apply_settings()

    @uninterrupted()
    def end(self) -> None:
        if self._owner != os.getpid():
            self._resting.close()  # A fork must leave its parent's Ray alone.
            return
        try:
            self._wake()
            self._close_pool()
        finally:
            self._local = self._asked = None
            self._running.close()


WORKERS = SharedWorkers()


def shutdown() -> None:
    """End the Ray and the workers that `tournament.run` has kept, if any.

    They also end with the program. A later run starts new ones.
    """
    with WORKERS.lock:
        WORKERS.end()
