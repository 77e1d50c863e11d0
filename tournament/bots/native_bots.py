"""A built-in bot, or one that `solve` has made, as an object that Python can ask for its moves."""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.asking import native_action, native_policy, table_of
from engine_ext.bindings.game import Game
from engine_ext.bindings.layout import layout_for
from engine_ext.bindings.observation import Observation
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.kinds.builtin import BuiltinBot
from tournament.bots.spec import BotContext
from tournament.bots.strategy_files import FILE_NAME, SUFFIX, load_strategy
from tournament.config.schema import ClockConfig
from tournament.config.shipped import shipped
from tournament.errors import InputError, unknown

_Settings = tuple[tuple[str, Any], ...]
_Source = tuple[Path, int] | _Settings  # A file and when it was changed, or a built-in's entry.


@cache
def _builtin_entry(name: str, settings: _Settings) -> _Settings:
    return tuple(BuiltinBot.checked(name, dict(settings) | {"builtin": name}).items())


@lru_cache(maxsize=16)
def _loaded(name: str, source: _Source, table: tuple[Any, ...]) -> NativeBot:
    """A run makes a user's bot anew for each seating, so a loaded strategy is shared."""
    variant, stakes, stacks, stacks_carry = table
    layout = layout_for(len(stacks), [variant])
    context = BotContext(layout, Game(variant, stakes), stacks, stacks_carry, False, ClockConfig())
    if isinstance(path := source[0], Path):
        return load_strategy(path, name, context)
    entry: dict[str, Any] = dict(source)  # type: ignore[arg-type]
    spec = BuiltinBot(strategy=entry["builtin"], settings=BuiltinBot.settings_in(entry))
    bot: NativeBot = spec.after_preflight(name, context).factory(context)
    return bot


class LoadedBot:
    """A bot that the engine plays itself. Get one from `load_bot`. It keeps no memory of play."""

    def __init__(self, name: str, source: _Source) -> None:
        self._name, self._source = name, source
        self._last: tuple[object, NativeBot] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedBot, (self._name, self._source)

    def __repr__(self) -> str:
        return f"load_bot({self._name!r})"

    def _at_table(self, game: Game, stacks: tuple[int, ...], stacks_carry: bool) -> NativeBot:
        return _loaded(self._name, self._source, (game.variant, game.stakes, stacks, stacks_carry))

    def _for(self, obs: Observation) -> NativeBot:
        table = table_of(obs)
        if self._last is None or self._last[0] != table:
            self._last = table, self._at_table(*table)
        return self._last[1]

    def act(self, obs: Observation) -> Action:
        """Its answer to any decision. What it leaves to chance follows from the view's hand."""
        return native_action(self._for(obs), obs)

    def policy(self, obs: Observation) -> dict[Action, float]:
        """The probability of each of its moves. Raises InputError if it does not state them."""
        if not (bot := self._for(obs)).states_policy:
            raise InputError(f"the bot {self._name} does not state its policy. Use its act.")
        return native_policy(bot, obs)


def load_bot(bot: str | os.PathLike[str], /, **settings: float) -> LoadedBot:
    """A built-in bot with these settings, or the bot in a folder that `tournament solve` made.

    Raises InputError, as its methods do at a table that the bot was not made for.
    """
    name = os.fspath(bot)
    if isinstance(bot, str) and name.lower() in shipped("bots"):
        try:
            return LoadedBot(name, _builtin_entry(name.lower(), tuple(settings.items())))
        except TypeError:  # A value that cannot be hashed is no number either.
            raise InputError(f"each setting of {name} must be a number.") from None
    path = Path(os.path.abspath(os.path.expanduser(name)))
    path = path if path.suffix.lower() == SUFFIX else path / FILE_NAME
    if not path.is_file():
        raise unknown("bot", name, shipped("bots"), f", or give a folder that has a {FILE_NAME}")
    if settings:
        raise InputError(f"{name} has no settings, so it cannot take {next(iter(settings))}.")
    return LoadedBot(name, (path, path.stat().st_mtime_ns))
