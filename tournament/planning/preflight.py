"""Trying out a run's bots before it starts, apart from the driver unless it is inline."""

from contextlib import closing
from dataclasses import replace
from typing import Self

from engine_ext.bindings.spec import Structure
from tournament.bots.meter import half_the_memory
from tournament.bots.spec import GuestBot, Venue
from tournament.config.schema import CARRYING_FORMATS, RunConfig
from tournament.errors import InputError
from tournament.worker.child import Child, Death, Link
from tournament.worker.crash_recovery import not_loading

_passed: dict[str, GuestBot] = {}  # A sweep has the same bots in many runs.


def _try_out(link: Link, name: str, bot: GuestBot, venue: Venue) -> GuestBot:
    link.watch.begin_loading(0)
    try:
        return bot.tried_out(name, venue)
    finally:
        link.watch.end()


class Tryouts:
    """Loads and makes each bot once, to find its mistakes and the files that it reads."""

    def __init__(self, config: RunConfig, structure: Structure) -> None:
        self._config = config
        venue = Venue.of(structure, config.format.name in CARRYING_FORMATS, config.clock)
        self._venue = replace(venue, most_memory=config.cluster.memory or half_the_memory())
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._venue):
            if self._child is not None:
                self._child.close()

    def of(self, name: str, bot: GuestBot) -> GuestBot:
        """Raises InputError."""
        if self._config.cluster.name == "inline" or bot.has_own_process:
            return bot.tried_out(name, self._venue)
        key = repr((name, bot.sources.identity, bot.definition(""), bot.settings, bot.resources))
        if key not in _passed:
            self._child = self._child or Child()
            seconds, venue = self._config.clock.load_seconds, replace(self._venue)
            try:
                *_, tried = self._child.call(_try_out, name, bot, venue, seconds=lambda: seconds)
                _passed[key] = replace(tried, printed=())  # A worker will print it again.
            except Death as death:
                self._child = None
                raise InputError(not_loading(name, death)) from None
        return replace(_passed[key], sources=bot.sources)
