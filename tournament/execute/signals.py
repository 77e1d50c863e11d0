"""Ctrl-C and SIGTERM."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def handling(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Send both signals to `handler`. The old handlers come back, whoever else has set any."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    old = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, previous in old.items():
            signal.signal(number, signal.SIG_DFL if previous is None else previous)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off an interruption until the end of work that must not be left half done."""
    received: list[int] = []
    with handling(lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])
