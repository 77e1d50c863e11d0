"""The one place that touches Ray."""

import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from tournament.errors import RunError
from tournament.execute.job import Job
from tournament.execute.signals import uninterrupted
from tournament.execute.worker import Played, play_rows

# Left to its defaults, Ray listens on every interface, probes cloud metadata addresses and writes
# to the home folder. It reads some of these as it is imported, and keeps the first token it sees.
_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps its processes on loopback, on Linux too.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "POLARS_MAX_THREADS": "1",  # For bots that use it: each worker has one core.
}
_LONGEST_TEMP_DIR = 24  # Ray's sockets lie under it, and a socket's path is short.


class RayPool:
    def __init__(self) -> None:
        import ray

        self.workers = int(ray.cluster_resources()["CPU"])
        self.in_flight = 4 * self.workers
        self._task = ray.remote(num_cpus=1, max_retries=0)(play_rows)
        self._shared: tuple[str, Any] = ("", None)

    def submit(self, job: Job, rows: range) -> Callable[[], Played]:
        import ray

        if self._shared[0] != job.token:
            self._shared = job.token, ray.put(job)
        return partial(_result, self._task.remote(self._shared[1], rows))


def _result(reference: Any) -> Played:
    import ray

    try:
        played: Played = ray.get(reference)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, RunError):
            raise RunError(str(error.cause)) from None
        raise
    except ray.exceptions.RayError as error:
        raise RunError(
            f"a worker died ({type(error).__name__}). A bot may have crashed its process or run "
            "out of memory: cluster=inline plays in this process, where you can watch."
        ) from None
    return played


def _restore(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _replace(cleanup: ExitStack, owner: object, name: str, value: object) -> None:
    if not hasattr(owner, name):
        raise RunError(
            f"this Ray has no {name}, so it cannot be kept on loopback. "
            "Install the version that poker-tournament asks for, or use cluster=inline."
        )
    cleanup.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _start(cleanup: ExitStack, workers: int | None) -> None:
    cleanup.callback(_restore, {name: os.environ.get(name) for name in _ENVIRONMENT})
    os.environ.update(_ENVIRONMENT)
    import ray

    if ray.is_initialized():
        raise RunError("Ray is already running here. Call ray.shutdown(), or use cluster=inline.")
    # Ray has no settings for these. The first is for a program that imported Ray before us.
    _replace(cleanup, ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False)
    _replace(cleanup, ray._private.node.Node, "start_api_server", lambda self, **_: None)
    is_short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMP_DIR
    scratch = tempfile.mkdtemp(prefix="poker-", dir=None if is_short else "/tmp")
    cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
    cleanup.callback(ray.shutdown, wait_for_processes=True)
    ray.init(
        address="local",
        num_cpus=workers,
        include_dashboard=False,
        resources={"TPU": 0},  # Otherwise it asks a metadata address.
        object_store_memory=100 * 2**20,
        _temp_dir=scratch,
        log_to_driver=False,
        logging_level=logging.ERROR,
    )


@contextmanager
def local_ray(workers: int | None) -> Iterator[RayPool]:
    """A private Ray on loopback, which leaves no process, file or setting behind."""
    cleanup = ExitStack()
    try:
        with uninterrupted():
            _start(cleanup, workers)
        yield RayPool()
    finally:
        with uninterrupted():
            cleanup.close()
