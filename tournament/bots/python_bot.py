"""A Python bot as entered in a run: its files, its class and its settings."""

import inspect
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from engine_ext.bindings.rng import Rng
from tournament.bots.base import Bot
from tournament.bots.faults import one_line
from tournament.bots.importer import import_bot
from tournament.bots.sources import Sources
from tournament.errors import InputError, unknown


@dataclass(frozen=True)
class PythonBot:
    sources: Sources
    class_name: str
    settings: dict[str, Any]
    learns: bool = False  # It has `hand_ended`.

    def load(self) -> type[Bot]:
        bot_class: type[Bot] = getattr(import_bot(self.sources), self.class_name)
        return bot_class

    def factory(self) -> Callable[[Rng], Bot]:
        bot_class = self.load()
        # A list that one object changed must not reach the next.
        mutable = any(isinstance(value, list | dict) for value in self.settings.values())

        def make(rng: Rng) -> Bot:
            bot = bot_class.__new__(bot_class)
            object.__setattr__(bot, "rng", rng)
            bot_class.__init__(bot, **(deepcopy(self.settings) if mutable else self.settings))
            return bot

        return make


def try_out(
    name: str, sources: Sources, class_name: str | None, settings: dict[str, Any]
) -> PythonBot:
    """Load a bot and make one, so that a mistake is found before any hand is played."""
    try:
        with redirect_stdout(sys.stderr):
            module = import_bot(sources)
            bot = PythonBot(sources, _choose_class(module, class_name), settings)
            _check_settings(name, bot.load(), settings)
            made = bot.factory()(Rng())
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the bot {name} does not load. {one_line(error, sources)}") from None
    return replace(bot, learns=getattr(made, "hand_ended", None) is not None)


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
    bases = {base for cls in own.values() for base in cls.__mro__[1:]}
    leaves = {cls: name for name, cls in own.items() if cls not in bases}
    if len(leaves) > 1:
        names = list(leaves.values())
        raise InputError(
            f"{module.__file__} has several bots ({', '.join(names)}). "
            f"Name one, as in FILE.py:{names[0]}."
        )
    return leaves.popitem()[1]


def _check_settings(name: str, bot_class: type[Bot], settings: dict[str, Any]) -> None:
    has_init = bot_class.__init__ is not object.__init__
    parameters = (
        [*inspect.signature(bot_class.__init__).parameters.values()][1:] if has_init else []
    )
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        for key in settings:
            if key not in named:
                raise unknown(f"bots.{name} setting", key, named)
    for key, parameter in named.items():
        if parameter.default is parameter.empty and key not in settings:
            raise InputError(f"the bot {name} needs a setting: add bots.{name}.{key}=VALUE.")
