"""The keys `bots` and `field`: from names, paths and mappings to one full entry for each bot."""

import glob
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from tournament.config import checks
from tournament.config.checks import Check, number, whole
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, did_you_mean, quoted, unknown

Entry = dict[str, Any]  # `builtin` or `file`, and the settings.

MAX_BOTS = 500
# Keys of an entry that are ours, and so cannot be the name of a bot's setting.
FILE_KEYS = ("file", "files", "sha256", "resources")
RESERVED_KEYS = ("builtin", "command", "protocol", "build")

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


def split_class(file: str) -> tuple[Path, str | None]:
    """The path and the class in `file.py:Class`."""
    match = re.fullmatch(r"(.*\.py):(\w+)", file, re.DOTALL)
    return (Path(match[1]), match[2]) if match else (Path(file), None)


class Entries:
    """The bots entered so far. Each layer of config may replace them, or change a setting."""

    def __init__(self, builtins: dict[str, Entry], key: str = "bots") -> None:
        self._key = key
        self._builtins = builtins
        self._known = deepcopy(builtins)
        self.entered = deepcopy(builtins)

    def learn_from(self, other: "Entries") -> None:
        """Its bots can be entered by name here too. A built-in name keeps its meaning."""
        known = other._known | other.entered
        self._known |= {name: known[name] for name in known if name not in self._builtins}

    def replace(self, value: Any, folder: Path) -> None:
        # What an earlier layer defined can be entered by name.
        self._known |= self.entered
        self.entered = {}
        for name, entry in self._read(value, folder):
            if len(self.entered) == MAX_BOTS:
                raise InputError(
                    f"{self._key} has over {MAX_BOTS} bots, the most that a run takes."
                )
            unique, copy = checks.label("a bot's name", name), 1
            while unique in self.entered:
                copy += 1
                unique = f"{name}_{copy}"
            self.entered[unique] = entry
        if not self.entered:
            raise InputError(f"{self._key} is empty. Name some: '{self._key}=[tight,loose]'.")

    def set(self, path: str, value: Any, folder: Path) -> None:
        """Apply `bots.NAME.KEY=VALUE`. A name may have dots in it."""
        if path in self.entered:
            for key, item in checks.mapping(f"{self._key}.{path}", value).items():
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
            target = target.setdefault(parent, {})
            if not isinstance(target, dict):
                raise InputError(f"cannot set {self._key}.{path}: {parent} is not a mapping.")
        if key == "file" and not parents:
            target.pop("sha256", None)
            value = _python_entry(checks.text(f"{self._key}.{path}", value), folder)[1]["file"]
        if not parents and isinstance(target.get("grid"), dict):
            target["grid"].pop(key, None)  # The later word wins.
        target[key] = value

    def checked(self) -> dict[str, Entry]:
        """The entries by name, in order of name, so that the order of listing changes nothing."""
        return {name: self._check(name, self.entered[name]) for name in sorted(self.entered)}

    def _check(self, name: str, entry: Entry) -> Entry:
        key = f"{self._key}.{name}"
        entry = dict(entry)
        if (grid := entry.pop("grid", None)) is not None:
            return self._check(name, entry) | self._check_grid(name, entry, grid)
        if "file" in entry:
            for reserved in RESERVED_KEYS:
                if reserved in entry:
                    raise InputError(
                        f"{key}.{reserved} is a reserved key, which cannot go with file."
                    )
            return {setting: checks.plain(f"{key}.{setting}", v) for setting, v in entry.items()}
        defaults = self._builtin(entry["builtin"])
        allowed = {setting: _BUILTIN_SETTINGS[setting] for setting in defaults}
        return defaults | checks.record(key, entry, allowed) | {"builtin": defaults["builtin"]}

    def _check_grid(self, name: str, entry: Entry, given: Any) -> Entry:
        key, grid = f"{self._key}.{name}.grid", {}
        for setting, values in checks.mapping(key, given).items():
            if setting in (*FILE_KEYS, *RESERVED_KEYS, "grid"):
                raise InputError(f"{key} can sweep only the bot's settings, not {setting}.")
            if values is not None:
                listed = checks.list_of(checks.plain, 1, MAX_BOTS)(f"{key}.{setting}", values)
                grid[setting] = [self._check(name, entry | {setting: v})[setting] for v in listed]
                if len(set(map(repr, grid[setting]))) < len(listed):
                    raise InputError(f"{key}.{setting} lists a value twice.")
        return {"grid": grid} if grid else {}

    def _builtin(self, name: Any) -> Entry:
        return dict(self._builtins[checks.one_of(self._builtins)("built-in bot", name)])

    def _read(self, value: Any, folder: Path) -> Iterator[tuple[str, Entry]]:
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, type):
                yield item.__name__, self._define(item.__name__, item, folder)
            elif isinstance(item, str | os.PathLike):
                yield from self._look_up(str(item), folder)
            elif not isinstance(item, Mapping):
                raise checks.refuse(
                    f"each of {self._key}", "a name or a path such as my_bot.py", item
                )
            elif isinstance(item.get("file"), str | os.PathLike):
                name = _python_entry(str(item["file"]), folder)[0]
                yield name, self._define(name, item, folder)
            else:
                for name, definition in checks.mapping(self._key, item).items():
                    yield name, self._define(name, definition, folder)

    def _define(self, name: str, definition: Any, folder: Path) -> Entry:
        if isinstance(definition, type):
            definition = _home_of(definition)
        if isinstance(definition, str | os.PathLike):
            return self._look_up_one(str(definition), folder)
        settings = deepcopy(
            checks.mapping(f"{self._key}.{name}", {} if definition is None else definition)
        )
        if "file" in settings:
            return _python_entry(str(settings.pop("file")), folder)[1] | settings
        if "builtin" in settings:
            return self._builtin(settings["builtin"]) | settings
        if name not in self._known:
            raise InputError(
                f"{self._key}.{name} must say what it is, with `file: PATH.py` or `builtin: NAME`."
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
            if not word.endswith(".yaml") and path.suffix != ".py":
                raise unknown("bot", word, self._known, ", or give a .py file")
        if path.suffix in (".yaml", ".yml"):
            yield path.stem, self._define(path.stem, read_yaml(path), path.parent)
        else:
            yield _python_entry(word, folder)

    def _glob(self, pattern: str, folder: Path) -> Iterator[tuple[str, Entry]]:
        matches = sorted(glob.glob(os.path.expanduser(pattern), root_dir=folder))
        paths = [folder / match for match in matches if not Path(match).name.startswith("__")]
        usable = [
            path for path in paths if path.is_dir() or path.suffix in (".py", ".yaml", ".yml")
        ]
        if not usable:
            raise InputError(f"no bot's file or folder matches {quoted(pattern)}.")
        stems = Counter(path.stem for path in usable)
        for path in usable:
            for name, entry in self._look_up(str(path.absolute()), folder):
                # Each of entries/*/bot.py goes by its folder.
                yield path.absolute().parent.name if stems[path.stem] > 1 else name, entry


def _home_of(bot_class: type) -> str:
    file = getattr(sys.modules.get(bot_class.__module__), "__file__", None)
    if bot_class.__module__ == "__main__" or file is None:
        raise InputError(
            f"{bot_class.__name__} must be in a file of its own, which the run can keep and its "
            "workers can load. In a notebook, start its cell with `%%writefile my_bot.py`."
        )
    return f"{file}:{bot_class.__name__}"


def _python_entry(word: str, folder: Path) -> tuple[str, Entry]:
    given, class_name = split_class(word)
    path = Path(os.path.abspath(folder / os.path.expanduser(given)))
    if path.is_dir():
        scripts = sorted(path.glob("*.py"))
        main = [script for script in scripts if script.stem in ("bot", path.name)] or scripts
        if len(main) != 1:
            raise InputError(f"the folder {path} must hold its bot in bot.py, or in its only .py.")
        return path.name, {"file": str(main[0]), "files": ["."]}
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"the bot file {path} does not exist.{did_you_mean(path.name, beside)}")
    if path.suffix != ".py":
        raise InputError(f"{path} is not a bot: give a .py file, a .yaml file or a folder.")
    return path.stem, {"file": f"{path}:{class_name}" if class_name else str(path)}
