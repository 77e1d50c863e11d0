"""Bots' settings keep their spelling until the bot says whether it wants `1.10` as a number."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from tournament.config.checks import MAX_DEPTH


@dataclass(frozen=True)
class Unquoted:
    """Text that was typed without quotes, and that reads as something else: `010` as 10."""

    text: str
    value: Any

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Settled:
    """A setting that its bot gets just as it was saved, whatever the annotation would make it."""

    value: Any


def is_about_bots(key: str) -> bool:
    return key.partition(".")[0] in ("bots", "field")


def value_of(given: Any) -> Any:
    """What a typed value reads as. The items of a list or a mapping keep their spelling."""
    return given.value if isinstance(given, Unquoted | Settled) else given


def text_of(given: Any) -> Any:
    """A typed value's spelling if it has one, and else the value."""
    return given.text if isinstance(given, Unquoted) else value_of(given)


def without_spelling(given: Any, depth: int = 0) -> Any:
    """What a typed value reads as, with the same done to every item in it."""
    value = value_of(given)
    if isinstance(value, list) and depth < MAX_DEPTH:
        return [without_spelling(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {value_of(key): without_spelling(item, depth + 1) for key, item in value.items()}
    return value


def with_settled_bots(config: dict[str, Any]) -> dict[str, Any]:
    """A config file's keys, as they are read under `settings_as_typed: false`."""
    config = dict(without_spelling(config))
    for entries in (config.get("bots"), config.get("field")):
        for entry in entries.values() if isinstance(entries, dict) else ():
            if isinstance(entry, dict) and "file" in entry:
                entry.update({key: _settled(item) for key, item in entry.items() if key != "file"})
    return config


def _settled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _settled(item) for key, item in value.items()}
    return list(map(_settled, value)) if isinstance(value, list) else Settled(value)


def with_spelling(value: Any, depth: int = 0) -> Any:
    """A value from Python, as if it had been typed the way that Python prints it."""
    if depth > MAX_DEPTH:
        return value  # A check will refuse it.
    if isinstance(value, bool):
        return Unquoted(str(value), value)
    if isinstance(value, Integral):
        return Unquoted(str(value), int(value)) if abs(int(value)) < 10**100 else value
    if isinstance(value, Real):
        return Unquoted(str(value), float(value))
    if isinstance(value, list | tuple):
        return [with_spelling(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {
            with_spelling(key) if isinstance(key, int) else key: with_spelling(item, depth + 1)
            for key, item in value.items()
        }
    return value
