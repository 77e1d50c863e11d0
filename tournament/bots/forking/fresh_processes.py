"""Processes in which a Python bot has been imported and has never played."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tournament.bots.files.fresh_folder import Contents
from tournament.bots.files.lookups import Lookup
from tournament.bots.files.sources import Sources
from tournament.bots.forking.forks import Fork
from tournament.bots.spec import BotContext
from tournament.processes.scratch import mirror_in


@dataclass(frozen=True)
class _Import:
    """A process that has imported the bot, and the folder that its modules now point to."""

    fork: Fork
    folder: Path
    contents: Contents | None  # None if the process cannot be forked, and so must itself play.


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


class FreshProcesses:
    """Hands out such processes, each forked from one that has imported the bot.

    Each needs its own folder, so there is one import for each process in use. `prepare` is called
    after an import. If a trusted bot's import starts threads, which a fork would lack, the bot is
    imported anew for every process.
    """

    def __init__(
        self,
        sources: Sources,
        context: BotContext,
        is_trusted: bool,
        prepare: Callable[[Fork], object] | None = None,
        is_twin: bool = False,
    ) -> None:
        self._sources, self._context = sources, context
        self._is_trusted, self._prepare, self._is_twin = is_trusted, prepare, is_twin
        self.lookups: list[Lookup] = []
        began = time.perf_counter()
        self._idle = [self._import()]
        self._import_seconds = time.perf_counter() - began
        self._can_fork = self._idle[0].contents is not None

    @property
    def wait_seconds(self) -> float:
        """About how long `take` would spend on an import, for a bot that cannot be forked."""
        return 0 if self._can_fork or self._idle else self._import_seconds

    def _import(self) -> _Import:
        copy, spare = self._context.groups.new_folder(), self._context.groups.new_folder()
        fork = self._context.new_fork(self._is_trusted, partial(_remove, copy, spare))
        fork.lookups = self.lookups
        fork.ask("load", self._sources, copy, self._is_twin)
        if self._prepare is not None:
            self._prepare(fork)
        if self._is_trusted and not fork.ask("can_fork")["answer"]:
            return _Import(fork, copy, None)
        fork.ask("settle")
        home = mirror_in(copy, self._sources.root)
        return _Import(fork, copy, Contents(copy, home, self._sources, spare))

    def take(self) -> Fork:
        self._idle[:] = [each for each in self._idle if not each.fork.process.has_ended]
        imported = self._idle.pop() if self._idle else self._import()
        if imported.contents is None:
            return imported.fork
        imported.contents.put_in(imported.folder)
        return imported.fork.fork(partial(self._idle.append, imported), may_fork=False)
