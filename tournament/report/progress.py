"""The progress bar and the messages of a run in play, on standard error."""

import sys
import warnings
from typing import NoReturn, Self

from tqdm import tqdm

from tournament.errors import harmless


class Console:
    """Shows a run's progress and messages. In a program, warnings go through `warnings`."""

    def __init__(self, is_program: bool = False) -> None:
        self._is_program = is_program
        self._stream = sys.stderr  # While bots play, sys.stderr leads to their logs.
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def progress(self, done: int, of: int, unit: str) -> None:
        if self._bar is None:
            self._bar = tqdm(
                total=of,
                initial=done,
                unit=f" {unit}",
                unit_scale=of >= 10_000,
                file=self._stream,
                smoothing=0.05,
                mininterval=0.1 if self._stream.isatty() else 5,  # Spare a log file.
            )
        self._bar.total = of  # It falls as matchups stop.
        self._bar.update(done - self._bar.n)

    def warn(self, message: str) -> None:
        if self._is_program:
            warnings.warn(message, stacklevel=5)
        else:
            self.note(f"warning: {harmless(message)}")

    def note(self, text: str) -> None:
        tqdm.write(text, self._stream)
