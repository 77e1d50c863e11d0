"""Fresh copies of a worker's Python bots, each in a process and a folder of its own."""

from dataclasses import replace
from functools import partial

from engine_ext.bindings.rng import Rng
from tournament.bots.forking.forks import Fork
from tournament.bots.forking.fresh_processes import FreshProcesses
from tournament.bots.kinds.isolated import IsolatedPlayer
from tournament.worker.job import Job

_MOST_KEPT = 12  # Imports that wait for the next audit. It is more than a table has seats.


class Twins:
    """Makes the fresh copies, which do not count toward `cluster.memory`. Close it when done."""

    def __init__(self, job: Job) -> None:
        self._bots, self._context = job.audited, job.context()
        self._imports: dict[str | int, FreshProcesses] = {}  # The latest used is last.

    def close(self) -> None:
        self._imports.clear()
        self._context.close()

    def load(self, entrant: int) -> FreshProcesses:
        """Raises Reported or OutOfTime."""
        sources, key = self._bots[entrant].sources, self._key(entrant)
        prepare = partial(self._prepare, entrant) if self._has_own_import(entrant) else None
        kept = self._imports.pop(key, None)
        processes = kept or FreshProcesses(sources, self._context, True, prepare, is_twin=True)
        self._imports[key] = processes
        if len(self._imports) > _MOST_KEPT:
            del self._imports[next(iter(self._imports))]
        return processes

    def _key(self, entrant: int) -> str | int:
        """Python entries with the same files share an import. Each compiled one loads a copy."""
        return entrant if self._bots[entrant].is_compiled else self._bots[entrant].sources.identity

    def _has_own_import(self, entrant: int) -> bool:
        """Then a library, or a model that a constructor caches, is loaded once for all twins."""
        return sum(self._key(other) == self._key(entrant) for other in self._bots) == 1

    def seat(self, entrant: int, rng: Rng, seed: int) -> IsolatedPlayer:
        fork = self.load(entrant).take()
        if not self._has_own_import(entrant):
            self._prepare(entrant, fork)
        return IsolatedPlayer(fork, self._context, rng, seed)

    def wait_seconds(self, entrant: int) -> float:
        """About how long `seat` would spend on importing the bot once more."""
        processes = self._imports.get(self._key(entrant))
        return processes.wait_seconds if processes else 0

    def has_company(self, entrant: int) -> bool:
        return any(bot.sources != self._bots[entrant].sources for bot in self._bots.values())

    def seat_in_company(self, entrant: int, rng: Rng, seed: int) -> IsolatedPlayer:
        """In a process that has imported every bot, as a worker has."""
        fork = self._context.new_fork(is_trusted=True)
        for sources in {bot.sources.identity: bot.sources for bot in self._bots.values()}.values():
            fork.ask("load", sources, self._context.groups.new_folder(), True)
        self._prepare(entrant, fork)
        return IsolatedPlayer(fork, self._context, rng, seed)

    def _prepare(self, entrant: int, fork: Fork) -> None:
        fork.ask("prepare", self._bots[entrant], replace(self._context))
        fork.ask("warm_up")
