"""What the engine sees of a bot in another process."""

import re
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS, OutOfTime
from tournament.bots.output import Output
from tournament.bots.protocols.messages import Message
from tournament.bots.spec import BotContext
from tournament.config.schema import ClockConfig
from tournament.errors import InputError
from tournament.processes.faults import Reported
from tournament.processes.process import GRACE_SECONDS, Process

PATIENCE_SECONDS = 10


class Remote:
    """A bot whose process lives for one seating, and so is never shown a deal twice."""

    _process: Process
    _clock: ClockConfig

    def _keep_only(self, wanted: list[str]) -> None:
        """The engine calls no optional method that is None."""
        vars(self).update(dict.fromkeys(set(OPTIONAL_METHODS) - set(wanted)))

    def __del__(self) -> None:
        if hasattr(self, "_process"):  # Else it could not be started.
            self._process.end(min(GRACE_SECONDS, self._clock.seconds / 2))


class Program(Remote, ABC):
    """A running program. Each subclass is a protocol, and has `act` and the like, as a Bot has."""

    states_policy = False  # If it says so as it starts, it has `_stated_policy` too.

    def __init__(
        self, command: list[str], folder: Path, context: BotContext, rng: Rng, settings: Message
    ) -> None:
        self._command, self._rng, self._settings = command, rng, settings
        self._clock = context.clock
        self._start(folder, context)

    @abstractmethod
    def _start(self, folder: Path, context: BotContext) -> None:
        """Start the command in the folder as `self._process`, and wait until it is ready."""

    @classmethod
    def table_defaults(cls) -> Message:
        """What any such program asks for, of table keys that the user does not set."""
        return {}

    @classmethod
    def table_votes(cls, folder: Path) -> Message:
        """The values for those keys that the program in this folder was written for."""
        return {}

    @classmethod
    def check(cls, name: str, folder: Path, context: BotContext, settings: Message) -> None:
        """Raises InputError if the protocol cannot carry this table or these settings."""

    @classmethod
    def add_files(cls, folder: Path, context: BotContext) -> None:
        """Write whatever such a program expects to find in its folder, before it is built."""


@contextmanager
def during_preflight(name: str) -> Iterator[None]:
    """Turns a fault into InputError. What is printed is dropped: a worker will print it again."""
    note = f"still waiting for the bot {name} to be ready. A program must flush what it writes."
    timer = threading.Timer(PATIENCE_SECONDS, print, [note], {"file": sys.stderr})
    timer.start()
    try:
        with Output(lambda: name, 0).caught():
            yield
    except Reported as fault:
        cause = fault.details
        if re.search("No such file|[Nn]ot found|NOT_FOUND", cause):
            cause += "\nIt runs in a copy without hidden files, empty folders or links to folders."
        raise InputError(f"the bot {name} does not load: {cause}") from None
    except OutOfTime:
        cause = "it was not ready within clock.load_seconds"
        raise InputError(f"the bot {name} does not load: {cause}.") from None
    finally:
        timer.cancel()
