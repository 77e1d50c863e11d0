"""Trying out a run's bots before it starts: in a child process, unless the run is inline."""

from contextlib import closing
from dataclasses import replace

from engine_ext.bindings.spec import Structure
from tournament.bots.spec import BotContext, BotSpec
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.processes.memory import half_the_memory
from tournament.worker.crash_recovery import died_loading
from tournament.worker.supervised_calls import Death, Link, SupervisedCalls

_passed: dict[tuple[str, str], BotSpec] = {}  # A sweep has the same bots in many runs.


def _preflight(link: Link, name: str, bot: BotSpec, context: BotContext) -> BotSpec:
    link.call_slot.begin_loading(0)
    try:
        return bot.after_preflight(name, context)
    finally:
        link.call_slot.end()


class Preflight:
    """Loads and makes each bot once, to find its mistakes and the files that it reads."""

    def __init__(self, config: RunConfig, structure: Structure) -> None:
        self._config = config
        carries_stacks = FORMATS[config.format["name"]].facts.carries_stacks
        context = BotContext.of(structure, carries_stacks, config.clock)
        self._context = replace(context, most_memory=config.cluster.memory or half_the_memory())
        self._child: SupervisedCalls | None = None

    def close(self) -> None:
        with closing(self._context):
            if self._child is not None:
                self._child.close()

    def of(self, name: str, bot: BotSpec) -> BotSpec:
        """The bot, with what its trial found out. Raises InputError if it does not load."""
        if self._config.cluster.name == "inline" or bot.has_own_process or not bot.is_users_own:
            return bot.after_preflight(name, self._context)
        key = name, bot.fingerprint
        if key not in _passed:
            self._child = self._child or SupervisedCalls()
            limit, context = self._config.clock.load_seconds, replace(self._context)
            try:
                *_, tried = self._child.call(_preflight, name, bot, context, seconds=lambda: limit)
                _passed[key] = replace(tried, printed=())  # A worker will print it again.
            except Death as death:
                self._child = None
                raise InputError(died_loading(name, death)) from None
        return replace(_passed[key], sources=bot.sources)
