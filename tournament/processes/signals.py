"""Ctrl-C and SIGTERM."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = signal.SIGINT, signal.SIGTERM


@contextmanager
def handling(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Send both signals to `handler`. The old handlers come back, whoever else has set any."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    old = {number: signal.signal(number, handler) for number in _SIGNALS}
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


@contextmanager
def noticing() -> Iterator[list[int]]:
    """Both signals act as before, and those that interrupt are listed too."""
    received: list[int] = []
    old = {number: signal.getsignal(number) for number in _SIGNALS}

    def notice(number: int, frame: FrameType | None) -> None:
        if callable(handler := old[signal.Signals(number)]):
            try:
                handler(number, frame)
            except KeyboardInterrupt:
                received.append(number)
                raise
        elif handler != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    with handling(notice):
        yield received
