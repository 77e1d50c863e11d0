"""The progress and the messages of a run in play, on standard error."""

import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from tournament.errors import harmless
from tournament.records.activity import Status
from tournament.report.status import log_line, terminal_lines

FIRST_LOG_SECONDS = 5.0  # In a log, each gap between lines is twice the last,
MOST_LOG_SECONDS = 60.0  # up to this.
_CLEAR_LINE, _CLEAR_BELOW = "\x1b[K", "\x1b[J"


def _is_at_a_prompt() -> bool:
    """Whether a debugger has stopped a bot in the main thread."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    return any(each.f_globals.get("__name__") == "bdb" for each, _ in traceback.walk_stack(frame))


class Console:
    """Shows a run's progress and messages. In a program, warnings go through `warnings`.

    On a terminal the progress is redrawn in place. Anywhere else it is a line now and then.
    """

    def __init__(
        self, is_program: bool = False, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._is_program, self._clock = is_program, clock
        self.shows_progress = True
        self._stream = sys.stderr  # While bots play, sys.stderr leads to their logs.
        self._can_redraw = self._stream.isatty() and os.environ.get("TERM") != "dumb"
        self._lock = threading.RLock()
        self._drawn: Status | None = None
        self._gap = FIRST_LOG_SECONDS
        self._next_line = clock() + self._gap

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.progress(None)

    def progress(self, status: Status | None) -> None:
        if not self.shows_progress:
            return
        with self._lock, suppress(OSError):  # A terminal that has closed must not end the run.
            if self._can_redraw:
                self._draw(status)
            elif status is not None and (now := self._clock()) >= self._next_line:
                self._gap = min(2 * self._gap, MOST_LOG_SECONDS)
                self._next_line = now + self._gap
                self._write(log_line(status) + "\n")

    def warn(self, message: str) -> None:
        if self._is_program:
            self.progress(None)
            warnings.warn(message, stacklevel=5)
        else:
            self.note(f"warning: {harmless(message)}")

    def note(self, text: str) -> None:
        with self._lock:
            status = self._drawn
            self.progress(None)
            self._write(text + "\n")
            self.progress(status)

    def _draw(self, status: Status | None) -> None:
        """The cursor rests at the start, so that what others print is never erased."""
        if status is None:
            if self._drawn is not None:
                self._write("\r" + _CLEAR_BELOW)
        elif not _is_at_a_prompt():
            lines = terminal_lines(status, max(self._columns() - 1, 1))
            text = f"{_CLEAR_LINE}\n".join(lines)
            self._write(f"\r{text}{_CLEAR_BELOW}\x1b[{len(lines) - 1}A\r")
        self._drawn = status

    def _columns(self) -> int:
        with suppress(OSError):
            return os.get_terminal_size(self._stream.fileno()).columns or 80
        return 80

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()
