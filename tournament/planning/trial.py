"""Trying out bots on the machine that this process runs on."""

from contextlib import closing
from dataclasses import replace

from tournament.bots.faults import NotLoading
from tournament.bots.spec import BotContext, BotSpec
from tournament.cluster.nodes import least_memory
from tournament.errors import InputError
from tournament.processes.memory import half_the_memory
from tournament.worker.crash_recovery import died_loading
from tournament.worker.supervised_calls import Death, Link, SupervisedCalls


def _in_child(link: Link, name: str, bot: BotSpec, context: BotContext) -> BotSpec | NotLoading:
    link.call_slot.begin_loading(0)
    try:
        return bot.after_preflight(name, context)
    except NotLoading as failure:
        return failure  # Of one that is raised, only the message would arrive.
    finally:
        link.call_slot.end()


class Trials:
    """Loads bots one after another. Its methods raise InputError if one does not load."""

    def __init__(self, context: BotContext) -> None:
        self._context = replace(context, most_memory=context.most_memory or half_the_memory())
        self._is_limit_given = context.most_memory is not None
        self._child: SupervisedCalls | None = None

    def close(self) -> None:
        with closing(self._context):
            if self._child is not None:
                self._child.close()

    def direct(self, name: str, bot: BotSpec) -> BotSpec:
        """In this process, or in the bot's own if it has one."""
        most = least_memory(bot.resources)
        if self._is_limit_given or most <= (self._context.most_memory or 0):
            return bot.after_preflight(name, self._context)
        with closing(replace(self._context, most_memory=most)) as context:
            return bot.after_preflight(name, context)

    def guarded(self, name: str, bot: BotSpec) -> BotSpec:
        """Where the bot cannot end or hang this process."""
        if bot.has_own_process:
            return self.direct(name, bot)
        self._child = self._child or SupervisedCalls()
        limit, context = self._context.clock.load_seconds, replace(self._context)
        try:
            *_, tried = self._child.call(_in_child, name, bot, context, seconds=lambda: limit)
        except Death as death:
            self._child = None
            raise InputError(died_loading(name, death)) from None
        if isinstance(tried, NotLoading):
            raise tried
        assert isinstance(tried, BotSpec)
        return replace(tried, printed=())  # A worker will print it again.
