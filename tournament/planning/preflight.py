"""Trying out a run's bots before it starts, each where it will find what it needs."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property

from engine_ext.bindings.spec import Structure
from tournament.bots.spec import NO_FILES, BotContext, BotSpec
from tournament.cluster.single_calls import SingleCalls
from tournament.config.schema import ClusterConfig, RunConfig
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.planning.remote_trial import try_on_worker
from tournament.planning.trial import Trials

# A sweep has the same bots in many runs. The cluster is None for a bot that was tried here.
_passed: dict[tuple[str, str, ClusterConfig | None], BotSpec] = {}


class Preflight:
    """Loads and makes each bot once, to find its mistakes and the files that it reads."""

    def __init__(self, config: RunConfig, structure: Structure) -> None:
        self._cluster = config.cluster
        carries_stacks = FORMATS[config.format["name"]].facts.carries_stacks
        context = BotContext.of(structure, carries_stacks, config.clock)
        self._context = replace(context, most_memory=config.cluster.memory)
        self._cleanup = ExitStack()
        self._calls = self._cleanup.enter_context(closing(SingleCalls(config.cluster)))

    @cached_property
    def _trials(self) -> Trials:
        return self._cleanup.enter_context(closing(Trials(self._context)))

    def close(self) -> None:
        self._cleanup.close()

    def of(self, name: str, bot: BotSpec) -> BotSpec:
        """The bot, with what its trial found out. Raises InputError if it does not load."""
        if not bot.is_users_own:
            return bot.after_preflight(name, self._context)
        is_remote = self._cluster.name == "ray" and bot.resources.needs_special_node
        key = name, bot.fingerprint, self._cluster if is_remote else None
        tried = _passed.get(key) if self._cluster.name != "inline" else None
        if tried is None and is_remote:
            tried = try_on_worker(self._calls, name, bot, self._context)
        elif tried is None:
            tried = self._here(name, bot)
        depends_on_table = bot.has_own_process or tried.asks_show_all
        if self._cluster.name != "inline" and not depends_on_table:
            _passed[key] = replace(tried, sources=NO_FILES)  # Or its copy would stay for good.
        return replace(tried, sources=bot.sources)

    def _here(self, name: str, bot: BotSpec) -> BotSpec:
        is_direct = self._cluster.name == "inline"
        try:
            return self._trials.direct(name, bot) if is_direct else self._trials.guarded(name, bot)
        except InputError as error:
            if not bot.resources.gpus:
                raise
            raise InputError(
                f"{error}\nIt asks for a GPU, and was tried on this machine. If the GPUs are on a "
                "cluster's nodes, give cluster.address, or for show and check-bot log in to one."
            ) from None
