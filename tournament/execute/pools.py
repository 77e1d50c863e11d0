"""Where rows are played."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from typing import Protocol

from tournament.config.schema import ClusterConfig
from tournament.execute.job import Job
from tournament.execute.worker import Played, play_rows


class Pool(Protocol):
    workers: int
    in_flight: int  # How many tasks keep the workers busy.

    def submit(self, job: Job, rows: range) -> Callable[[], Played]:
        """Start on some rows. Calling what this returns waits for them."""


class InlinePool:
    workers = in_flight = 1

    def submit(self, job: Job, rows: range) -> Callable[[], Played]:
        return partial(play_rows, job, rows)


class Pools(ExitStack):
    """Starts a pool when it is first needed, and keeps it for the next run that can use it."""

    _open: tuple[ClusterConfig, Pool] | None = None

    @contextmanager
    def using(self, cluster: ClusterConfig) -> Iterator[Pool]:
        # Standard output is for results, but Ray and bots print there too.
        with redirect_stdout(sys.stderr):
            yield InlinePool() if cluster.name == "inline" else self._ray(cluster)

    def _ray(self, cluster: ClusterConfig) -> Pool:
        if self._open is None or self._open[0] != cluster:
            from tournament.execute.ray_pool import local_ray

            self.close()
            self._open = cluster, self.enter_context(local_ray(cluster.workers))
        return self._open[1]
