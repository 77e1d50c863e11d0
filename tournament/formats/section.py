"""The `format` section of a config: which format is chosen, and the values of its keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import Structure
from tournament.config import checks
from tournament.config.schema import RunConfig, TableConfig, checks_of
from tournament.config.shipped import read_shipped, shipped
from tournament.errors import InputError
from tournament.formats.base import Format
from tournament.formats.keys import Key
from tournament.formats.registry import DEFAULT_FORMAT, FORMATS
from tournament.games.mixes import read_variant


def format_keys() -> dict[str, Key]:
    """The keys of all formats, since a layer may set one before a later one picks the format."""
    found: dict[str, Key] = {}
    for format in FORMATS.values():
        for name, key in (format.keys | format.stacks.keys).items():
            if found.setdefault(name, key) is not key:
                raise TypeError(f"two formats define format.{name}. They must share one Key.")
    return found


def formats_taking(key: str) -> str:
    """The formats that have this key, in words such as "format=gauntlet or race"."""
    return "format=" + " or ".join(name for name, format in FORMATS.items() if format.takes(key))


def _checked(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The section's values, checked and with their files read. Null ones are left out."""
    keys, name = format_keys(), values.get("name")
    if name is not None:
        values = {**values, "name": checks.one_of(sorted(FORMATS))("format", name)}
    known = {"name": checks.text} | {name: key.check for name, key in keys.items()}
    given = checks.record("format", values, known)
    for name, key in keys.items():
        if key.read and name in given:
            given[name] = key.read(given[name], folder)
    return given


def _defaults(name: str) -> dict[str, Any]:
    return _checked(read_shipped(shipped("format")[name]), Path())


class FormatSection:
    """What the layers of a config have said of the format so far."""

    def __init__(self) -> None:
        self.given: dict[str, Any] = {}

    @property
    def format(self) -> Format:
        return FORMATS[self.given.get("name", DEFAULT_FORMAT)]

    def add(self, value: Any, folder: Path) -> None:
        """Take a format's name or a mapping of keys, in which null drops one. Raises InputError."""
        if value is None:
            return
        values = value if isinstance(value, Mapping) else {"name": value}
        given = _checked(values, folder)
        was, now = self.given.get("name"), given.get("name")
        if was and now and was != now:
            # The keys that only the old format has go, and so do those that are at its defaults.
            usual = _defaults(was)
            self.given = {
                key: value
                for key, value in self.given.items()
                if FORMATS[now].takes(key) and value != usual.get(key)
            }
        self.given = {key: self.given[key] for key in self.given if key not in values} | given

    def completed(self) -> dict[str, Any]:
        """The name and every key of the format, None if it has no value yet. Raises InputError."""
        format = self.format
        section: dict[str, Any] = {"name": format.name}
        values = _defaults(format.name) | self.given
        for key in format_keys():
            if format.takes(key):
                section[key] = values.get(key)
            elif key in values:
                raise InputError(
                    f"format.{key} needs {formats_taking(key)}, and this is {format.name}."
                )
        return section


def saved_structure(config: Mapping[str, Any]) -> Structure:
    """The games of a saved config, which lacks no default. The run's bots are not looked at."""
    wanted = {*checks_of(TableConfig), "game_hands", "fallbacks"}
    keys = checks.record("", {k: config[k] for k in config if k in wanted}, checks_of(RunConfig))
    section = FormatSection()
    section.add(config.get("format"), Path())
    played = read_variant(config.get("variant"), Path())
    return section.format.set_structure(RunConfig(**keys, format=section.completed()), played)[1]
