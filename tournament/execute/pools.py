"""Where rows are played."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from functools import partial
from typing import Protocol, Self

from tournament.config.schema import ClusterConfig
from tournament.execute.job import Job
from tournament.execute.ray_pool import local_ray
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


class Pools:
    """Starts a pool when it is first needed, and keeps it for the next run that can use it.

    Meanwhile what Ray and bots print goes to standard error. Print results to `stdout`.
    """

    def __init__(self) -> None:
        self.stdout = sys.stdout
        self._redirect = redirect_stdout(sys.stderr)
        self._running = ExitStack()
        self._open: tuple[ClusterConfig, Pool] | None = None

    def __enter__(self) -> Self:
        self._redirect.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._running.close()
        finally:
            self._redirect.__exit__(None, None, None)

    def get(self, cluster: ClusterConfig) -> Pool:
        if cluster.name == "inline":
            return InlinePool()
        if self._open is None or self._open[0] != cluster:
            self._running.close()
            self._open = cluster, self._running.enter_context(local_ray(cluster.workers))
        return self._open[1]
