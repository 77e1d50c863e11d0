"""The event loop on which bots' coroutines run.

A process has only one, since a client that a bot keeps in its module is tied to the first it met.
"""

import asyncio
import atexit
import os
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

_Result = TypeVar("_Result")


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    atexit.register(loop.close)
    return loop


def event_loop() -> asyncio.AbstractEventLoop:
    return _loop_of(os.getpid())


@contextmanager
def as_running(loop: asyncio.AbstractEventLoop | None) -> Iterator[None]:
    """Code in this finds that loop running, whichever a notebook has."""
    outer = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer)


def run_to_the_end(coroutine: Coroutine[Any, Any, _Result]) -> _Result:
    task = event_loop().create_task(coroutine)
    try:
        with as_running(None):
            return event_loop().run_until_complete(task)
    finally:
        task.cancel()  # The clock or the user has cut it short.
