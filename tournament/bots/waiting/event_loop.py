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
    """Code in this finds that loop running, and no task, whichever a notebook or a table has."""
    outer = asyncio._get_running_loop()
    task = outer and asyncio.current_task(outer)
    if outer and task:  # Since Python 3.14 a thread can be in one task, not in one for each loop.
        asyncio._leave_task(outer, task)
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer)
        if outer and task:
            asyncio._enter_task(outer, task)


def run_to_the_end(coroutine: Coroutine[Any, Any, _Result]) -> _Result:
    task = event_loop().create_task(coroutine)
    try:
        with as_running(None):
            return event_loop().run_until_complete(task)
    finally:
        task.cancel()  # The clock or the user has cut it short.
