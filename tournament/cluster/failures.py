"""Telling Ray's errors from ours. Those of its connections are OSErrors, as a full disk's are."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from tournament.errors import InputError, RunError


class NoWorkers(InputError):
    """The cluster cannot be joined, or cannot hold a worker. No one bot is at fault."""


def ray_says(error: BaseException) -> str:
    return "Ray says: " + (" ".join(str(error.__cause__ or error).split())[:300] or repr(error))


def _is_from_ray(error: Exception) -> bool:
    if isinstance(error, ConnectionError) and not isinstance(error, BrokenPipeError):
        return True  # The main process has no other connections, but its output may be a pipe.
    frames = traceback.walk_tb(error.__traceback__)
    modules = [type(error).__module__, *(frame.f_globals.get("__name__") for frame, _ in frames)]
    return any(str(module).partition(".")[0] == "ray" for module in modules)


@contextmanager
def naming_ray(advice: str = "") -> Iterator[None]:
    """An error that is raised within Ray becomes a RunError that says so."""
    try:
        yield
    except (InputError, RunError):
        raise
    except Exception as error:
        if not _is_from_ray(error):
            raise
        message = f"Ray failed, or the connection to it did. {ray_says(error)}"
        raise RunError(f"{message.rstrip('.')}. {advice}".rstrip()) from None
