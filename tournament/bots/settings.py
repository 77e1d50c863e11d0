"""Checks of bots' settings. Those of a Python bot must fit its constructor."""

import inspect
import json
import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Any

from tournament.bots.annotations import Types, annotated_types, read_as
from tournament.config import checks
from tournament.config.as_typed import Settled, text_of, value_of, without_spelling
from tournament.errors import InputError, unknown


def as_typed(given: Any) -> Any:
    """A path or an argument, or a list of them. Each is text, whatever it looks like."""
    value = value_of(given)
    if isinstance(value, list):
        return [without_spelling(text_of(item)) for item in value]
    return without_spelling(value) if value is None or isinstance(value, dict) else text_of(given)


def entry_folder(entry: dict[str, Any], base: Path) -> Path:
    """Where an entry's `folder` leads from `base`, which is also its default."""
    return base / os.path.expanduser(str(as_typed(entry.get("folder")) or ""))


def plain_value(label: str, given: Any, is_text: bool) -> Any:
    """A value that a saved config can repeat: the text as typed, or else what it reads as."""
    if is_text and value_of(given) is not False:
        return checks.plain(label, as_typed(given))
    return checks.plain(label, without_spelling(given))


def advising_a_grid(check: checks.Check) -> checks.Check:
    """The check of a setting that takes one value. Whoever gives it a list wants to try each."""

    def checked(key: str, value: Any) -> Any:
        try:
            return check(key, value)
        except InputError as error:
            if not isinstance(value, list):
                raise
            entry, _, setting = key.rpartition(".")
            grid = f"'{entry}.grid={{{setting}:[A,B]}}'"
            raise InputError(f"{error} To try several values, give a grid: {grid}.") from None

    return checked


def _fit(key: str, value: Any, types: Types, default: Any) -> Any:
    """The command line has no types, so `no` must become False and `1e3` a whole number."""
    declared = [hint for hint in types if hint is not NoneType]
    usual = None if types else type(default)
    if value is None:
        return None
    if declared == [bool] or usual is bool:
        return checks.flag(key, value)
    if declared == [int]:
        return checks.whole(-(2**64), 2**64)(key, value)
    if declared == [float]:
        return checks.number(-math.inf, math.inf)(key, value)
    return int(value) if usual is int and isinstance(value, float) and value.is_integer() else value


def fit_settings(name: str, bot_class: type[object], settings: dict[str, Any]) -> dict[str, Any]:
    """Raises InputError for a setting that is unknown, missing or of the wrong type."""
    parameters = []
    if bot_class.__init__ is not object.__init__:
        parameters = [*inspect.signature(bot_class.__init__).parameters.values()][1:]
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)
    fitted = {}
    for key, given in settings.items():
        if key in ("concurrency", "resource") and key not in named and not takes_any:
            hint = f"Did you mean bots.{name}.resources.concurrency?"
            raise InputError(f"unknown bots.{name} setting {key!r}. {hint}")
        if key not in named and not takes_any:
            raise unknown(f"bots.{name} setting", key, named)
        path, types = f"bots.{name}.{key}", annotated_types(bot_class, key)
        fitted[key] = checks.plain(path, read_as(types, given))
        has_plain_type = key in named and len(types) <= 1
        if has_plain_type or not isinstance(given, Settled):
            default = named[key].default if key in named else None
            fit = advising_a_grid(partial(_fit, types=types, default=default))
            fitted[key] = fit(path, fitted[key])
    for key, parameter in named.items():
        if parameter.default is parameter.empty and key not in settings:
            raise InputError(f"the bot {name} needs a setting: add bots.{name}.{key}=VALUE.")
    return fitted


def _with_keys(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {change(key): _with_keys(item, change) for key, item in value.items()}
    return [_with_keys(item, change) for item in value] if isinstance(value, list) else value


def settings_to_json(settings: dict[str, Any]) -> Any:
    """JSON would turn a key that is a number into text, so each key is written as JSON itself."""
    return _with_keys(settings, json.dumps)


def settings_from_json(sent: Any) -> dict[str, Any]:
    return dict(_with_keys(sent, json.loads))
