"""Starting a private Ray, and joining a cluster."""

import ipaddress
import logging
import os
import secrets
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from tournament.bots.resources import Resources
from tournament.cluster.failures import NoWorkers, ray_says
from tournament.cluster.nodes import fit_in_memory
from tournament.errors import RunError, quoted
from tournament.processes.groups import Reaper
from tournament.processes.leftovers import PREFIX, SHORT_TEMP_DIR
from tournament.processes.limits import spare_memory, usable_cores
from tournament.processes.signals import noticing, uninterrupted

# Left to its defaults, Ray listens on every interface, probes cloud metadata addresses and writes
# to the home folder. It reads some of these as it is imported.
_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps its processes on loopback, on Linux too.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_PRIVATE = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
_LONGEST_TEMP_DIR = 24  # Ray's sockets lie under it, and a socket's path is short.
_STORE_BYTES = 100 * 2**20
_RAYS_OWN_MEMORY = 400_000_000  # Of its processes other than the workers, and of that store.
_CONNECT_SECONDS = 10
_TOKEN_ADVICE = "Put its token in RAY_AUTH_TOKEN, or in the file that RAY_AUTH_TOKEN_PATH names."


def is_ray_job() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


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


def _read_token_again() -> None:
    """Ray keeps the first token that it sees, and whether it needs one, even after a shutdown."""
    import ray

    if not ray.is_initialized():
        internals: Any = ray._raylet
        internals.Config.initialize("")
        internals.AuthenticationTokenLoader.instance().reset_cache()


def _import_ray(cleanup: ExitStack, more: dict[str, str]) -> bool:
    """False if this program is already connected to a Ray."""
    variables = _ENVIRONMENT | more
    cleanup.callback(_read_token_again)  # Once the variables are back, for the program's own use.
    names = [*variables, "PYTHONBREAKPOINT"]  # Ray sets that one itself.
    cleanup.callback(_restore, {name: os.environ.get(name) for name in names})
    os.environ.update(variables)
    import ray

    if ray.is_initialized():
        return False
    _read_token_again()
    _as_if_imported_by_us(cleanup)
    return True


def _as_if_imported_by_us(cleanup: ExitStack) -> None:
    import ray

    for name in ("ENABLE_RAY_CLUSTER", "RAY_ENABLE_UV_RUN_RUNTIME_ENV"):
        _replace(cleanup, ray._private.ray_constants, name, False)


def _cpus(workers: int | None, needs: Resources, memory: int) -> int:
    if workers:  # Bots that mostly wait can have more workers than there are cores.
        return workers * needs.cpus
    return min(usable_cores(), fit_in_memory(memory, needs) * needs.cpus)


def local_size(workers: int | None, needs: Resources) -> tuple[int, int]:
    """The CPUs and the memory that a private Ray is told it has. It starts a process a CPU."""
    memory = max(spare_memory() - _RAYS_OWN_MEMORY, _STORE_BYTES)
    return _cpus(workers, needs, memory), memory


class LocalRay:
    """A private Ray on loopback. `close` leaves no process, file or setting behind."""

    def __init__(self, workers: int | None, needs: Resources) -> None:
        self._cpus, self._memory = local_size(workers, needs)
        self._settings, self._cleanup = ExitStack(), ExitStack()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._node: object = None  # Ray's own object for it, once it has started.

    def fits(self, workers: int | None, needs: Resources) -> bool:
        """Whether it is of the size that would be started for these."""
        return _cpus(workers, needs, self._memory) == self._cpus

    @property
    def is_alive(self) -> bool:
        return all(process.poll() is None for process in self._processes)

    @uninterrupted()
    def start(self) -> None:
        if not _import_ray(self._settings, _PRIVATE):
            raise RunError("Ray is already running here. Use cluster=ray, or call ray.shutdown().")
        import ray

        is_short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMP_DIR
        scratch = Path(tempfile.mkdtemp(prefix=PREFIX, dir=None if is_short else SHORT_TEMP_DIR))
        reaper = self._cleanup.enter_context(closing(Reaper(scratch)))
        reaper.held_folder()
        self._cleanup.callback(self._shut_down)
        with ExitStack() as starting:
            # Ray has no settings for these.
            _replace(starting, ray._private.node.Node, "start_api_server", lambda self, **_: None)
            _replace(starting, ray._private.services, "ConsolePopen", partial(self._spawn, reaper))
            try:
                ray.init(
                    address="local",
                    num_cpus=self._cpus,
                    include_dashboard=False,
                    resources={"TPU": 0},  # Otherwise it asks a metadata address.
                    object_store_memory=_STORE_BYTES,
                    _memory=self._memory,
                    _temp_dir=str(scratch),
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                )
            except Exception as error:  # Ray raises many kinds, and plain Exception too.
                cause = ray_says(error)
                raise RunError(f"Ray does not start. Try cluster=inline. {cause}") from None
        self._node = ray._private.worker._global_node

    def _spawn(self, reaper: Reaper, command: list[str], **more: Any) -> subprocess.Popen[bytes]:
        """Each of Ray's processes leads a group, so that the reaper can end all that it starts."""
        if threading.current_thread() is not threading.main_thread():
            more["preexec_fn"] = None  # That would have the process end with this thread.
        for stream in ("stdin", "stdout", "stderr"):
            more[stream] = more.get(stream) or subprocess.DEVNULL
        process = subprocess.Popen(command, start_new_session=True, **more)
        self._processes.append(process)
        reaper.tell(process.pid)
        return process

    def _shut_down(self) -> None:
        import ray

        # The program may have shut ours down itself, and started one of its own.
        if self._node is None or self._node is ray._private.worker._global_node:
            ray.shutdown(wait_for_processes=True)

    def put_back_settings(self) -> None:
        """Give the program its own environment again, until `apply_settings`."""
        self._settings.close()

    def apply_settings(self) -> None:
        _import_ray(self._settings, _PRIVATE)
        _as_if_imported_by_us(self._settings)

    def close(self) -> None:
        with self._settings:
            self._cleanup.close()


def hide_ray(cleanup: ExitStack, end: Callable[[], None]) -> None:
    """Let the program use Ray as if ours were not running. Ours would have no core to spare.

    `end` must shut ours down and close `cleanup`.
    """
    import ray

    def after_ending_ours(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        end()
        return call(*arguments, **keywords)

    # The program may keep any of these, as `from ray import init` does, and call it much later.
    is_initialized, hidden = ray.is_initialized, threading.Event()
    hidden.set()
    cleanup.callback(hidden.clear)
    for name in ("init", "shutdown"):
        _replace(cleanup, ray, name, partial(after_ending_ours, getattr(ray, name)))
    _replace(cleanup, ray, "is_initialized", lambda: not hidden.is_set() and is_initialized())


def _own_address(address: str) -> str | None:
    """This machine's, as the head sees it. Left to find out, Ray would ask a public DNS server."""
    if address == "auto":
        return None
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdecimal() or int(port) > 65535:
        raise NoWorkers(
            f"cluster.address must be the head node's HOST:PORT or auto, not {quoted(address)}. "
            "From outside the cluster, use `ray job submit`."
        )
    try:
        with socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS) as line:
            own: str = line.getsockname()[0]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise NoWorkers(f"cluster.address: nothing answers at {address}: {cause}.") from None
    return None if ipaddress.ip_address(own).is_loopback else own


@noticing()  # Ray sets a handler for SIGTERM, which this takes away again.
def join_ray(address: str | None, cleanup: ExitStack) -> None:
    """Raises NoWorkers if there is no cluster there that will have us. `cleanup` leaves it."""
    has_token = any(map(os.environ.get, ["RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"]))
    has_token |= Path(os.path.expanduser("~/.ray/auth_token")).is_file()
    mode = os.environ.get("RAY_AUTH_MODE") or ("token" if has_token else "disabled")
    if not _import_ray(cleanup, {"RAY_AUTH_MODE": mode}):
        return
    import ray

    address = address or os.environ.get("RAY_ADDRESS")
    if not address:
        raise NoWorkers("cluster=ray needs cluster.address=HOST:PORT, or RAY_ADDRESS to be set.")
    own = _own_address(address)
    cleanup.callback(ray.shutdown)
    try:
        ray.init(address, _node_ip_address=own, log_to_driver=False, logging_level=logging.ERROR)
    except ray.exceptions.AuthenticationError:
        problem = "refuses this token" if has_token else "asks for a token"
        raise NoWorkers(f"the cluster at {address} {problem}. {_TOKEN_ADVICE}") from None
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise NoWorkers(
            f"cannot join the cluster at {address}. Run this on one of its nodes, with their "
            f"versions of Ray and Python. {ray_says(error)}"
        ) from None
