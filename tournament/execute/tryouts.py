"""Trying out a run's Python bots before it starts, apart from the driver unless it is inline."""

from dataclasses import replace
from typing import Self

from tournament.bots.python_bot import PythonBot, try_out
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.execute.child import Child, Death, Link
from tournament.execute.supervisor import not_loading

_passed: dict[str, PythonBot] = {}  # A sweep has the same bots in many runs.


def _try_out(link: Link, name: str, bot: PythonBot) -> PythonBot:
    link.watch.begin_loading(0)
    try:
        return try_out(name, bot)
    finally:
        link.watch.end()


class Tryouts:
    def __init__(self, config: RunConfig) -> None:
        self._config = config
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child is not None:
            self._child.close()

    def of(self, name: str, bot: PythonBot) -> PythonBot:
        """Raises InputError."""
        if self._config.cluster.name == "inline":
            return try_out(name, bot)
        key = repr((name, bot.sources.identity, bot.class_name, bot.settings, bot.resources))
        if key not in _passed:
            self._child = self._child or Child()
            seconds = self._config.clock.load_seconds
            try:
                *_, tried = self._child.call(_try_out, name, bot, seconds=lambda: seconds)
                _passed[key] = replace(tried, printed=())  # A worker will print it again.
            except Death as death:
                raise InputError(not_loading(name, death)) from None
        return _passed[key]
