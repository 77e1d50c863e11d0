"""A Python bot as entered in a run: its files, its class and its settings."""

import inspect
from collections.abc import Iterator
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from tournament.bots.base import CHOOSERS, BatchBot, Bot, has_policy, states_policy
from tournament.bots.batched import Batched
from tournament.bots.faults import load_failure, one_line
from tournament.bots.files.importer import package_of, unload
from tournament.bots.files.lookups import Lookup, settings_into_copy
from tournament.bots.files.tracking import tracking_files
from tournament.bots.output import MOST_PRINTED, Output
from tournament.bots.protocols import pypoker
from tournament.bots.randomness import fixed_globals
from tournament.bots.settings import fit_settings
from tournament.bots.spec import BotContext, BotSpec, Entry, Factory, Gather
from tournament.config import checks
from tournament.config.as_typed import text_of, value_of
from tournament.errors import InputError, unknown

BotClass = type[Bot] | type[BatchBot]


@dataclass(frozen=True, kw_only=True)
class PythonBot(BotSpec):
    """A Python bot that plays in the worker's own process."""

    key = "file"
    example = "file: PATH.py"
    suffix = ".py"
    reserved_keys = ("file",)
    can_run_apart: ClassVar[bool] = True
    can_be_audited: ClassVar[bool] = True

    class_name: str  # Until its preflight, empty if the file's one bot is meant.

    @classmethod
    def checked(cls, label: str, entry: Entry) -> Entry:
        """A setting keeps its spelling, and is checked in full once the bot's class is loaded."""
        settings = cls.settings_in(entry)
        for key, given in settings.items():
            checks.plain(f"{label}.{key}", _as_text(given))
        others = {key: value for key, value in entry.items() if key not in settings}
        return entry | super().checked(label, others)

    @classmethod
    def from_entry(cls, entry: Entry, gather: Gather) -> Self:
        path, class_name = cls.split(entry["file"])
        return cls(sources=gather(path.parent, path.name, []), class_name=class_name)

    def apart(self, is_trusted: bool) -> BotSpec:
        from tournament.bots.kinds.isolated import IsolatedBot  # That module extends this one.

        return IsolatedBot.of(self, is_trusted)

    def saved_keys(self, home: str) -> Entry:
        return {"file": f"{home}/{self.sources.main}:{self.class_name}"}

    def method(self, name: str) -> object:
        is_drawn = name in ("act", "_stated_policy") and has_policy(self._load())
        return getattr(self._load(), "policy" if is_drawn else name, None)

    def take_lookups(self, factory: Factory) -> list[Lookup]:
        return package_of(self.sources).copy.take_lookups()

    def unload(self) -> None:
        unload(self.sources)

    def _load(self) -> BotClass:
        found: BotClass = getattr(package_of(self.sources).load(), self.class_name)
        is_ours = isinstance(found, type) and issubclass(found, Bot | BatchBot)
        return found if is_ours else pypoker.adapted(found)

    def factory(self, context: BotContext) -> Factory:
        bot_class: Any = self._load()
        package = package_of(self.sources)
        importing = package.visible if len(self.sources.code) > 1 else nullcontext
        # A list that one object changed must not reach the next.
        mutable = any(isinstance(value, list | dict) for value in self.settings.values())

        def make(rng: Rng) -> Any:
            package.copy.enter()
            bot = bot_class.__new__(bot_class)
            object.__setattr__(bot, "rng", rng)
            with importing():
                bot_class.__init__(bot, **(deepcopy(self.settings) if mutable else self.settings))
            return bot

        if _is_async(bot_class):
            from tournament.bots.waiting.async_player import AsyncPlayer  # It takes asyncio.

            return partial(AsyncPlayer, make)
        if not issubclass(bot_class, BatchBot):
            return make
        with importing():
            return Batched(bot_class(**deepcopy(self.settings)), context.layout)

    def after_preflight(self, name: str, context: BotContext) -> Self:
        """Its modules stay for an inline run to use, unless they might hide the next bot's."""
        try:
            tried = self._after_preflight(name, context)
        except BaseException:
            self.unload()
            raise
        if package_of(self.sources).has_leaked:
            self.unload()
        if moved := settings_into_copy(self.sources, tried.settings, tried.lookups):
            self.unload()
            return replace(self, settings=self.settings | moved).after_preflight(name, context)
        return tried

    def _after_preflight(self, name: str, context: BotContext) -> Self:
        output = Output(lambda: name, MOST_PRINTED)
        copy = package_of(self.sources).copy
        try:
            with output.caught(), fixed_globals(), tracking_files(), copy.fetching() as lookups:
                module = package_of(self.sources).load()
                file = self.sources.root / self.sources.main
                bot = replace(self, class_name=_choose_class(module, file, self.class_name or None))
                bot_class = bot._load()
                if issubclass(bot_class, BatchBot) and _is_async(bot_class):
                    raise InputError(f"{name} is a BatchBot, and only a Bot can use async def.")
                bot = replace(bot, settings=fit_settings(name, bot_class, bot.settings))
                made = bot.factory(context)(Rng())
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise load_failure(name, self.sources, one_line(error, self.sources), lookups) from None
        is_batched = issubclass(bot_class, BatchBot)
        return replace(
            bot,
            learns=getattr(made, "hand_ended", None) is not None,
            asks_show_all=pypoker.asks_show_all(name, bot_class, context),
            is_batched=is_batched,
            is_async=_is_async(bot_class),
            states_policy=states_policy(bot_class),
            doubts=tuple((_unused_methods if is_batched else _misspelt_methods)(name, bot_class)),
            printed=tuple(output.take()),
            lookups=frozenset(lookups),
        )


def _is_async(bot_class: BotClass) -> bool:
    """Whether any method that the engine calls is, perhaps under a decorator."""
    names = [*CHOOSERS.values(), "choose_big_bet", "choose", *OPTIONAL_METHODS]
    if has_policy(bot_class):
        names.append("policy")
    methods = filter(callable, (getattr(bot_class, name, None) for name in names))
    return any(
        inspect.iscoroutinefunction(inspect.unwrap(method, stop=inspect.iscoroutinefunction))
        for method in methods
    )


def _as_text(given: Any, depth: int = 0) -> Any:
    value = value_of(given)
    if isinstance(value, list) and depth < checks.MAX_DEPTH:
        return [_as_text(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < checks.MAX_DEPTH:
        return {value_of(name): _as_text(item, depth + 1) for name, item in value.items()}
    return text_of(given)


def _unused_methods(name: str, bot_class: BotClass) -> Iterator[str]:
    for method in dir(bot_class):
        if method in (*OPTIONAL_METHODS, *CHOOSERS.values()) and method != "act":
            yield f"the engine never calls {method} of {name}, a BatchBot: only act and choose."


def _misspelt_methods(name: str, bot_class: BotClass) -> Iterator[str]:
    called = [*OPTIONAL_METHODS, *(method for method in dir(Bot) if method.startswith("choose_"))]
    unwritten = [m for m in called if getattr(bot_class, m, None) is getattr(Bot, m, None)]
    for method in set(dir(bot_class)) - set(called):
        for meant in get_close_matches(method, unwritten, n=1, cutoff=0.88):
            yield f"the engine never calls {method} of the bot {name}. Did you mean {meant}?"


def _plays(bot_class: BotClass) -> bool:
    if issubclass(bot_class, BatchBot):
        return bot_class.act is not BatchBot.act or hasattr(bot_class, "choose")
    return bot_class.act is not Bot.act or bot_class.choose_rows is not Bot.choose_rows


def _bots_in(module: ModuleType, wanted: str | None) -> dict[str, Any]:
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Bot | BatchBot)
    }
    # In a base class of a bot that has `act`, `policy` is only a helper, unless it is asked for.
    bases = {base for each in classes.values() if _plays(each) for base in each.__mro__}
    return {
        name: each
        for name, each in classes.items()
        if _plays(each) or (has_policy(each) and (each not in bases or name == wanted))
    }


def _choose_class(module: ModuleType, file: Path, wanted: str | None) -> str:
    found = _bots_in(module, wanted)
    if wanted or not found:
        found = pypoker.players_in(module, wanted) | found
    if wanted in found:
        return wanted
    if not found:
        raise InputError(
            f"{file} needs a subclass of tournament.Bot with an act method, or a policy."
        )
    if wanted is not None:
        raise unknown(f"bot class in {file}:", wanted, found)
    own = {name: cls for name, cls in found.items() if cls.__module__ == module.__name__} or found
    own = {n: c for n, c in own.items() if n[0] != "_" and not inspect.isabstract(c)} or own
    classes = {cls: name for name, cls in own.items()}
    if len(classes) > 1:
        names = list(classes.values())
        raise InputError(
            f"{file} has several bots ({', '.join(names)}). Name one, as in FILE.py:{names[0]}."
        )
    return classes.popitem()[1]
