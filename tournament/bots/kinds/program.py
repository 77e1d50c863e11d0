"""A program as entered in a run."""

import re
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OutOfTime
from tournament.bots.faults import Reported
from tournament.bots.files.fresh_folder import Contents
from tournament.bots.files.sources import lay_out
from tournament.bots.output import Output
from tournament.bots.protocols import acpc
from tournament.bots.protocols.json_lines import JsonProgram
from tournament.bots.protocols.remote import Remote
from tournament.bots.resources import Resources
from tournament.bots.spec import BotContext, BotSpec, Factory
from tournament.errors import InputError
from tournament.processes.process import Process

PATIENCE_SECONDS = 10


@contextmanager
def during_preflight(name: str) -> Iterator[None]:
    """Raises InputError. What is printed is dropped, since a worker will print it again."""
    note = f"still waiting for the bot {name} to be ready. A program must flush what it writes."
    timer = threading.Timer(PATIENCE_SECONDS, print, [note], {"file": sys.stderr})
    timer.start()
    try:
        with Output(lambda: name, 0).caught():
            yield
    except Reported as fault:
        is_missing = re.search("No such file|[Nn]ot found|NOT_FOUND", fault.details)
        advice = "\nIt runs in a copy without hidden files, empty folders or links to folders."
        cause = fault.details + advice * bool(is_missing)
        raise InputError(f"the bot {name} does not load: {cause}") from None
    except OutOfTime:
        cause = "it was not ready within clock.load_seconds"
        raise InputError(f"the bot {name} does not load: {cause}.") from None
    finally:
        timer.cancel()


@dataclass(frozen=True, kw_only=True)
class ProgramBot(BotSpec):
    """A bot that is a command, which is started for each seating in a fresh folder."""

    command: list[str]
    protocol: str
    build: list[str]
    learns: bool = True  # Each match starts it afresh.

    def definition(self, home: str) -> dict[str, Any]:
        build = {"build": self.build} if self.build else {}
        return {"command": self.command, "protocol": self.protocol, "folder": home} | build

    def factory(self, context: BotContext) -> Factory:
        """It works in a copy of its files, far from the run's folder and the seed in it."""
        built = context.groups.new_folder()
        lay_out(self.sources, built)
        if self.protocol == "acpc" and not (built / acpc.GAME_FILE).exists():
            (built / acpc.GAME_FILE).write_text(acpc.game_definition(context))
        if self.build:
            process = Process.start(self.build, built, context.groups)
            try:
                with process.turn(context.clock.load_seconds):
                    process.finish()
            except Reported as fault:
                raise Reported("crash", f"its build failed, and {fault.details}") from None
        contents = Contents(built, built, self.sources, context.groups.new_folder())
        idle = [built]

        def start(rng: Rng) -> Remote:
            folder = idle.pop() if idle else context.groups.new_folder()
            try:
                contents.put_in(folder)
                program = self._started_in(folder, context, rng)
            except BaseException:
                idle.append(folder)
                raise
            weakref.finalize(program, idle.append, folder)
            return program

        return start

    def _started_in(self, folder: Path, context: BotContext, rng: Rng) -> Remote:
        if self.protocol == "acpc":
            return acpc.AcpcProgram(self.command, folder, context)
        process = Process.start(self.command, folder, context.groups, talks=True)
        return JsonProgram(process, context.clock, rng, self.settings)

    def after_preflight(self, name: str, context: BotContext) -> Self:
        if self.protocol == "acpc" and (need := acpc.misfit(context)):
            raise InputError(f"the bot {name} speaks the ACPC protocol, which needs {need}.")
        if self.protocol == "acpc" and self.settings:
            key = f"bots.{name}.{next(iter(self.settings))}"
            raise InputError(f"{key}: the ACPC protocol has no settings. Put it in command.")
        if self.resources != Resources():  # What it asks for may be on the workers alone.
            return self
        with during_preflight(name):
            self.factory(context)(Rng())
        return self
