"""What bots print: caught, told apart by bot, and bounded."""

import io
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any, TextIO

from tournament.bots.clock import is_debugging
from tournament.records.secrets import without_secrets

MOST_PRINTED = 10_000  # Bytes, in a bot's preflight.
_PROMPT_LINES = 20


Place = tuple[int, int]  # A hand's number and a seat.
LOADING: Place = -1, -1
MANY_HANDS: Place = -2, -1  # A batch has decisions from many hands.


@dataclass(frozen=True)
class Printed:
    """Some of a bot's output."""

    bot: str
    pieces: tuple[tuple[Place, bytes], ...]

    @property
    def text(self) -> bytes:
        return b"".join(piece for _, piece in self.pieces)


class _Sink(io.RawIOBase):
    """The stream that bots print to. There is only one, since a logger keeps the first it saw."""

    catch: Callable[[bytes], None] | None = None
    terminal: TextIO | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def close(self) -> None:
        """A bot cannot close it for the others."""

    def write(self, data: Any) -> int:
        if self.catch is not None and not is_debugging():
            self.catch(data)
        else:
            print(bytes(data).decode(errors="replace"), end="", file=self.terminal or sys.stderr)
        return len(data)


_SINK = _Sink()
_STREAM = io.TextIOWrapper(_SINK, "utf-8", "backslashreplace", write_through=True)  # type: ignore[type-var]


class Output:
    """Keeps the first `most` bytes of each bot. `speaker` names the one that is running.

    Its first lines go to `notify` at once, in case the process is about to die.
    """

    def __init__(
        self,
        speaker: Callable[[], str],
        most: int,
        notify: Callable[[Printed], None] | None = None,
        place: Callable[[], Place] = lambda: LOADING,
    ) -> None:
        self._notify, self._told = notify, Counter[str]()
        self._speaker, self._place = speaker, place
        self._most = most
        self._sizes: Counter[str] = Counter()
        self._held: defaultdict[str, list[tuple[Place, bytes]]] = defaultdict(list)

    def _catch(self, data: bytes) -> None:
        bot = self._speaker()
        room = self._most - self._sizes[bot]
        if room > 0:
            self._held[bot].append((self._place(), without_secrets(bytes(data))[:room]))
            self._sizes[bot] += len(data)
            is_main = threading.current_thread() is threading.main_thread()
            if self._notify and is_main and data[-1:] == b"\n" and self._told[bot] < _PROMPT_LINES:
                self._told[bot] += 1
                self._notify(Printed(bot, tuple(self._held.pop(bot))))

    @contextmanager
    def caught(self) -> Iterator[None]:
        _SINK.catch, _SINK.terminal = self._catch, sys.stderr
        try:
            with redirect_stdout(_STREAM), redirect_stderr(_STREAM):
                yield
        finally:
            _SINK.catch = _SINK.terminal = None

    def take(self) -> list[Printed]:
        held, self._held = self._held, defaultdict(list)
        return [Printed(bot, tuple(pieces)) for bot, pieces in held.items()]
