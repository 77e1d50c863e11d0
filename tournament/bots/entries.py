"""The keys `bots` and `field`: from names, paths and mappings to one full entry for each bot."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from tournament.bots.entry_files import (
    Entry,
    described_in,
    home_of,
    is_python,
    is_yaml,
    matching,
    python_entry,
    split_class,
)
from tournament.config import checks
from tournament.config.as_typed import Unquoted, text_of, value_of, without_spelling
from tournament.config.checks import Check, number, whole
from tournament.config.sizes import MAX_ENTRIES, Size, size_of
from tournament.config.yaml_file import read_entry
from tournament.errors import InputError, did_you_mean, quoted, unknown

MAX_BOTS = 500
# Keys of an entry that are ours, and so cannot be the name of a bot's setting.
FILE_KEYS = ("file", "files", "sha256", "resources")
RESERVED_KEYS = ("builtin", "command", "protocol", "build")
PROGRAM_KEYS = ("command", "protocol", "build", "folder")
BROKEN = "\0"  # The one key of an entry that cannot be read, which holds the reason.
_NO_ENTRY = "which is no .py file, .yaml file or folder. If it is an archive, unpack it."

_BUILTIN_SETTINGS: dict[str, Check] = {
    "builtin": checks.text,
    "play": number(0, 1),
    "aggression": number(0, 1),
    "value": number(0, 1),
    "caution": number(0, 10),
    "bluff": number(0, 1),
    "bet_size": number(0, 100),
    "samples": whole(1, 100_000),
}


class Entries:
    """The bots entered so far. Each layer of config may replace them, or change a setting."""

    def __init__(self, builtins: dict[str, Entry], key: str = "bots") -> None:
        self._key = key
        self._builtins = builtins
        self._known = deepcopy(builtins)
        self.entered = deepcopy(builtins)
        self.others: dict[str, str] = {}  # Files that fit a glob and are no bots, each with why.

    def learn_from(self, other: "Entries") -> None:
        """Its bots can be entered by name here too. A built-in name keeps its meaning."""
        known = other._known | other.entered
        self._known |= {name: known[name] for name in known if name not in self._builtins}

    def replace(self, value: Any, folder: Path) -> None:
        # What an earlier layer defined can be entered by name.
        self._known |= self.entered
        self.entered, self.others, size = {}, {}, Size()
        for name, entry in self._read(value, folder):
            size += size_of(entry)
            if size.exceeds(MAX_ENTRIES):
                raise InputError(
                    f"the entries of {self._key} hold over {MAX_ENTRIES} in all. Move large "
                    "settings into files."
                )
            if len(self.entered) == MAX_BOTS:
                raise InputError(
                    f"{self._key} has over {MAX_BOTS} bots, the most that a run takes."
                )
            unique, copy = checks.label("a bot's name", name), 1
            while unique in self.entered:
                copy += 1
                unique = f"{name[: 99 - len(str(copy))]}_{copy}"
            self.entered[unique] = entry
        if not self.entered:
            raise InputError(f"{self._key} is empty. Name some: '{self._key}=[tight,loose]'.")

    def set(self, path: str, value: Any, folder: Path) -> None:
        """Apply `bots.NAME.KEY=VALUE`. A name may have dots in it."""
        if path in self.entered:
            for key, item in _mapping(f"{self._key}.{path}", value).items():
                self.set(f"{path}.{key}", item, folder)
            return
        names = [name for name in self.entered if path.startswith(name + ".")]
        if not names:
            advice = (
                did_you_mean(path.split(".")[0], self.entered) or f" Add it to {self._key} first."
            )
            raise InputError(f"cannot set {self._key}.{path}: no such bot is entered.{advice}")
        name = max(names, key=len)
        *parents, key = path[len(name) + 1 :].split(".")
        target = self.entered[name]
        for parent in parents:
            target[parent] = value_of(target.get(parent, {}))
            target = target[parent]
            if not isinstance(target, dict):
                raise InputError(f"cannot set {self._key}.{path}: {parent} is not a mapping.")
        if key == "file" and not parents:
            target.pop("sha256", None)
            file = checks.text(f"{self._key}.{path}", text_of(value))
            value = python_entry(file, folder)[1]["file"]
        if key == "grid" and not parents:
            value = value_of(value)
        if not parents and isinstance(target.get("grid"), dict):
            target["grid"].pop(key, None)  # The later word wins.
        target[key] = value

    def checked(self, skips: bool) -> dict[str, Entry]:
        """The entries by name, in order of name, so that the order of listing changes nothing."""
        entries = {}
        for name, entry in sorted(self.entered.items()):
            try:
                entries[name] = entry if BROKEN in entry else self._check(name, entry)
            except InputError as error:
                entries[name] = {BROKEN: str(error)}
            if BROKEN in entries[name] and not skips:
                raise InputError(entries[name][BROKEN])
        return entries

    def _check(self, name: str, entry: Entry) -> Entry:
        key = f"{self._key}.{name}"
        entry = dict(entry)
        if (grid := value_of(entry.pop("grid", None))) is not None:
            return self._check(name, entry) | self._check_grid(name, entry, grid)
        if "file" in entry:
            for reserved in RESERVED_KEYS:
                if reserved in entry:
                    raise InputError(
                        f"{key}.{reserved} is a reserved key, which cannot go with file."
                    )
            return {setting: _of_python_bot(key, setting, v) for setting, v in entry.items()}
        if "command" in entry:
            settings = {setting: _of_program(key, setting, v) for setting, v in entry.items()}
            return settings | _program_keys(key, settings)
        entry = without_spelling(entry)
        defaults = self._builtin(entry["builtin"])
        allowed = {setting: _BUILTIN_SETTINGS[setting] for setting in defaults}
        return defaults | checks.record(key, entry, allowed) | {"builtin": defaults["builtin"]}

    def _check_grid(self, name: str, entry: Entry, given: Any) -> Entry:
        key, grid = f"{self._key}.{name}.grid", {}
        kind = {own: entry[own] for own in ("file", "builtin") if own in entry}
        for setting, values in _mapping(key, given).items():
            if setting in (*FILE_KEYS, *RESERVED_KEYS, "grid"):
                raise InputError(f"{key} can sweep only the bot's settings, not {setting}.")
            if not isinstance(listed := value_of(values), list):
                listed = without_spelling(listed)
            if listed is None:
                continue
            listed = checks.list_of(lambda _, v: v, 1, MAX_BOTS)(f"{key}.{setting}", listed)
            if "command" in entry:
                grid[setting] = [_of_program(key, setting, v) for v in listed]
            else:
                grid[setting] = [self._check(name, kind | {setting: v})[setting] for v in listed]
            check_distinct(f"{key}.{setting}", grid[setting])
        return {"grid": grid} if grid else {}

    def _builtin(self, name: Any) -> Entry:
        return dict(self._builtins[checks.one_of(self._builtins)("built-in bot", text_of(name))])

    def _read(self, value: Any, folder: Path) -> Iterator[tuple[str, Entry]]:
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, type):
                yield item.__name__, self._define(item.__name__, item, folder)
            elif isinstance(item, str | os.PathLike | Unquoted):
                yield from self._look_up(str(item), folder)
            elif not isinstance(item, Mapping):
                raise checks.refuse(
                    f"each of {self._key}", "a name or a path such as my_bot.py", item
                )
            elif isinstance(item.get("file"), str | os.PathLike):
                name = python_entry(str(item["file"]), folder)[0]
                yield name, self._define(name, item, folder)
            else:
                for name, definition in checks.mapping(self._key, item).items():
                    yield name, self._define(name, definition, folder)

    def _define(self, name: str, definition: Any, folder: Path) -> Entry:
        if isinstance(definition, type):
            definition = home_of(definition)
        if value_of(definition) is None:
            definition = {}
        if isinstance(definition, str | os.PathLike | Unquoted):
            return self._look_up_one(str(definition), folder)
        settings = deepcopy(checks.mapping(f"{self._key}.{name}", definition))
        if "file" in settings:
            return python_entry(str(settings.pop("file")), folder)[1] | settings
        if "command" in settings:
            home = folder / os.path.expanduser(str(_paths(settings.get("folder")) or ""))
            return settings | {"folder": os.path.abspath(home)}
        if "builtin" in settings:
            return self._builtin(settings["builtin"]) | settings
        if name not in self._known:
            raise InputError(
                f"{self._key}.{name} must say what it is, with `file: PATH.py`, `builtin: NAME` "
                "or `command: [PROGRAM]`."
            )
        return deepcopy(self._known[name]) | settings

    def _look_up_one(self, word: str, folder: Path) -> Entry:
        found = list(self._look_up(word, folder))
        if len(found) != 1:
            raise InputError(f"{quoted(word)} matches {len(found)} bots, where one is needed.")
        return found[0][1]

    def _look_up(self, word: str, folder: Path) -> Iterator[tuple[str, Entry]]:
        for name in (word, word.lower()):
            if name in self._known:
                yield name, deepcopy(self._known[name])
                return
        path = folder / os.path.expanduser(split_class(word)[0])
        if not word or not os.path.exists(path):
            if glob.escape(word) != word:
                yield from self._glob(word, folder)
                return
            if os.path.isfile(f"{path}.py"):
                raise InputError(f"unknown bot {quoted(word)}. Did you mean '{word}.py'?")
            if not is_yaml(path) and not is_python(path):
                raise unknown("bot", word, self._known, ", or give a .py file")
        try:
            yield self._at(path, word, folder)
        except InputError as error:
            if not os.path.exists(path):
                raise
            name = path.stem if path.is_file() else Path(os.path.abspath(path)).name
            yield name, {BROKEN: str(error)}

    def _at(self, path: Path, word: str, folder: Path) -> tuple[str, Entry]:
        if is_yaml(path) and not path.is_dir():
            return path.stem, self._define(path.stem, read_entry(path), path.parent)
        home = Path(os.path.abspath(path))
        if home.is_dir() and (definition := described_in(home)) is not None:
            return home.name, self._define(home.name, definition, home)
        return python_entry(word, folder)

    def _glob(self, pattern: str, folder: Path) -> Iterator[tuple[str, Entry]]:
        usable, others = [], []
        for match in matching(folder, pattern):
            path = folder / match
            if match.name.startswith("__"):  # As __pycache__ and __init__.py do.
                continue
            if path.is_dir() or (path.is_file() and (is_python(path) or is_yaml(path))):
                usable.append(path)
            else:
                others.append(match)
        if not usable:
            found = f" It fits {quoted(str(others[0]))}, {_NO_ENTRY}" if others else ""
            raise InputError(f"no bot's file or folder matches {quoted(pattern)}.{found}")
        self._list_others(folder, others)
        stems = Counter(path.name if path.is_dir() else path.stem for path in usable)
        for path in usable:
            for name, entry in self._look_up(str(path.absolute()), folder):
                # Each of entries/*/bot.py goes by its folder.
                is_shared = stems[path.name if path.is_dir() else path.stem] > 1
                yield path.absolute().parent.name if is_shared else name, entry

    def _list_others(self, folder: Path, others: list[Path]) -> None:
        for match in others[:MAX_BOTS]:
            why = _NO_ENTRY if (folder / match).exists() else "which is a link to nothing."
            name = str(match) if str(match).isprintable() else ascii(str(match))
            self.others[name] = f"the pattern in {self._key} fits this file, {why}"
        if more := others[MAX_BOTS:]:
            self.others[f"{len(more):,} more"] = "they are no bots either."


def check_distinct(key: str, values: list[Any]) -> None:
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"{key} lists a value twice.")


def _mapping(key: str, given: Any) -> dict[str, Any]:
    return checks.mapping(key, value_of(given))


def _paths(given: Any) -> Any:
    """A path or an argument, or a list of them. Each is text, whatever it looks like."""
    value = value_of(given)
    if isinstance(value, list):
        return [without_spelling(text_of(item)) for item in value]
    return without_spelling(value) if value is None or isinstance(value, dict) else text_of(given)


def _of_program(key: str, setting: str, given: Any) -> Any:
    is_text = setting in ("files", "folder", "command", "build") and value_of(given) is not False
    return checks.plain(f"{key}.{setting}", _paths(given) if is_text else without_spelling(given))


def _of_python_bot(key: str, setting: str, given: Any) -> Any:
    """A setting keeps its spelling, and is checked in full once the bot's class is loaded."""
    if setting in FILE_KEYS:
        return _of_program(key, setting, given)
    checks.plain(f"{key}.{setting}", _as_text(given))
    return given


def _as_text(given: Any, depth: int = 0) -> Any:
    value = value_of(given)
    if isinstance(value, list) and depth < checks.MAX_DEPTH:
        return [_as_text(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < checks.MAX_DEPTH:
        return {value_of(name): _as_text(item, depth + 1) for name, item in value.items()}
    return text_of(given)


def _words(key: str, value: Any) -> list[str]:
    if isinstance(value, str):
        raise checks.refuse(
            key, "a list of arguments, since no shell reads it: [./bot, --fast]", value
        )
    words = checks.list_of(checks.plain, 1, 1000)(key, value)
    for word in words:
        if not isinstance(word, str | int | float) or "\0" in str(word):
            raise checks.refuse(f"each of {key}", "text or a number", word)
    return [str(word).lower() if isinstance(word, bool) else str(word) for word in words]


def _program_keys(key: str, entry: Entry) -> Entry:
    if entry.get("protocol") is None:
        raise InputError(f"{key} is a program, and must say `protocol: json` or `protocol: acpc`.")
    return {
        "command": _words(f"{key}.command", entry["command"]),
        "protocol": checks.one_of(["json", "acpc"])(f"{key}.protocol", entry["protocol"]),
        "build": _words(f"{key}.build", entry["build"]) if entry.get("build") else [],
        "folder": os.path.abspath(checks.text(f"{key}.folder", entry.get("folder", "."))),
    }
