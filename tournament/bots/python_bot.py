"""A Python bot as entered in a run: its files, its class and its settings."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from difflib import get_close_matches
from types import ModuleType
from typing import Any

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from tournament.bots.base import Bot
from tournament.bots.faults import one_line
from tournament.bots.importer import package_of
from tournament.bots.output import Output, Printed
from tournament.bots.randomness import fixed_globals
from tournament.bots.settings import fit_settings
from tournament.bots.sources import Sources
from tournament.config.resources import Resources
from tournament.errors import InputError, unknown

_MOST_PRINTED = 10_000


@dataclass(frozen=True)
class PythonBot:
    sources: Sources
    class_name: str  # Before `try_out`, empty if the file's one bot is meant.
    settings: dict[str, Any]
    resources: Resources
    learns: bool = False  # It has `hand_ended`.
    doubts: tuple[str, ...] = ()  # What looks like a mistake, and may not be.
    printed: tuple[Printed, ...] = ()  # As it was tried out.

    def load(self) -> type[Bot]:
        bot_class: type[Bot] = getattr(package_of(self.sources).load(), self.class_name)
        return bot_class

    def factory(self) -> Callable[[Rng], Bot]:
        bot_class = self.load()
        has_siblings = len(self.sources.code) > 1
        importing = package_of(self.sources).visible if has_siblings else nullcontext
        # A list that one object changed must not reach the next.
        mutable = any(isinstance(value, list | dict) for value in self.settings.values())

        def make(rng: Rng) -> Bot:
            bot = bot_class.__new__(bot_class)
            object.__setattr__(bot, "rng", rng)
            with importing():
                bot_class.__init__(bot, **(deepcopy(self.settings) if mutable else self.settings))
            return bot

        return make


def try_out(name: str, bot: PythonBot) -> PythonBot:
    """Load a bot and make one, so that a mistake is found before any hand is played."""
    output = Output(lambda: name, _MOST_PRINTED)
    try:
        with output.caught(), fixed_globals():
            module = package_of(bot.sources).load()
            bot = replace(bot, class_name=_choose_class(module, bot.class_name or None))
            bot = replace(bot, settings=fit_settings(name, bot.load(), bot.settings))
            # What it asks for may be on the workers alone.
            made = bot.factory()(Rng()) if bot.resources == Resources() else bot.load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        cause = one_line(error, bot.sources)
        raise InputError(f"the bot {name} does not load. {cause}") from None
    printed = tuple(output.take())
    learns = getattr(made, "hand_ended", None) is not None
    doubts = tuple(_misspelt_methods(name, bot.load()))
    return replace(bot, learns=learns, doubts=doubts, printed=printed)


def _misspelt_methods(name: str, bot_class: type[Bot]) -> Iterator[str]:
    called = [*OPTIONAL_METHODS, *(method for method in dir(Bot) if method.startswith("choose_"))]
    unwritten = [m for m in called if getattr(bot_class, m, None) is getattr(Bot, m, None)]
    for method in set(dir(bot_class)) - set(called):
        for meant in get_close_matches(method, unwritten, n=1, cutoff=0.88):
            yield f"the engine never calls {method} of the bot {name}. Did you mean {meant}?"


def _plays(bot_class: type[Bot]) -> bool:
    return bot_class.act is not Bot.act or bot_class.choose_rows is not Bot.choose_rows


def _choose_class(module: ModuleType, wanted: str | None) -> str:
    found = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Bot) and _plays(value)
    }
    if wanted in found:
        return wanted
    if not found:
        raise InputError(
            f"{module.__file__} needs a subclass of tournament.Bot with an act method."
        )
    if wanted is not None:
        raise unknown(f"bot class in {module.__file__}:", wanted, found)
    own = {name: cls for name, cls in found.items() if cls.__module__ == module.__name__} or found
    own = {n: c for n, c in own.items() if n[0] != "_" and not inspect.isabstract(c)} or own
    classes = {cls: name for name, cls in own.items()}
    if len(classes) > 1:
        names = list(classes.values())
        raise InputError(
            f"{module.__file__} has several bots ({', '.join(names)}). "
            f"Name one, as in FILE.py:{names[0]}."
        )
    return classes.popitem()[1]
