"""The keys `bots` and `field`: from names, paths and mappings to one full entry for each bot."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from tournament.bots.class_files import home_of
from tournament.bots.entry_files import (
    described_in,
    file_entry,
    is_yaml,
    kind_of_file,
    likeliest_kind,
    likelihood_of_bot,
    matching,
    may_be_bot,
    suffixes,
)
from tournament.bots.files.nesting import name_of, nested_entry
from tournament.bots.files.zips import is_zip, unpacked, unpacked_for, zip_in
from tournament.bots.grid_calls import values_of_call
from tournament.bots.grid_files import files_by_name, is_pattern
from tournament.bots.kinds.registry import KINDS, file_kinds, kind_of_entry
from tournament.bots.protocols.mit_entry import with_commands
from tournament.bots.spec import COMMON_KEYS, BotKind, Entry
from tournament.config import checks
from tournament.config.as_typed import Unquoted, text_of, value_of, without_spelling
from tournament.config.hydra_api import is_sweep_call
from tournament.config.schema import MAX_BOTS
from tournament.config.sizes import MAX_ENTRIES, Size, size_of
from tournament.config.yaml_file import read_entry
from tournament.errors import InputError, did_you_mean, quoted, unknown

BROKEN = "\0"  # The one key of an entry that cannot be read, which holds the reason.


class Entries:
    """The bots entered so far. Each layer of config may replace them, or change a setting."""

    def __init__(self, key: str = "bots") -> None:
        self._key = key
        self._known = {name: entry for k in KINDS for name, entry in k.named_entries().items()}
        self.entered = {name: entry for k in KINDS for name, entry in k.default_entries().items()}
        self._own_names = set(self.entered)
        # Users give their own bots such names as `solver` too.
        self._shared = {k: entry for k, entry in self._known.items() if k not in self.entered}
        self.others: dict[str, str] = {}  # Files that fit a glob and are no bots, each with why.
        self._folder = Path()  # That of the layer which entered the bots.

    def learn_from(self, other: "Entries") -> None:
        """Let its bots be entered by name here too. A default bot's name keeps its meaning."""
        known = other._known | other.entered
        self._known |= {name: known[name] for name in known if name not in self._own_names}

    def replace(self, value: Any, folder: Path) -> None:
        # What an earlier layer defined can be entered by name.
        self._known |= self.entered
        self._folder = folder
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
        for kind in file_kinds():
            if key == kind.key and not parents and kind_of_entry(target | {key: value}) is kind:
                target.pop("sha256", None)
                file = checks.text(f"{self._key}.{path}", text_of(value))
                value = file_entry(kind, file, folder)[1][key]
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
        label, entry, kind = f"{self._key}.{name}", dict(entry), kind_of_entry(entry)
        assert kind is not None
        grid = value_of(entry.pop("grid", None))
        entry = kind.checked(label, entry)
        for reserved in _reserved_keys() if kind.suffix else ():
            if reserved in kind.settings_in(entry):
                raise InputError(
                    f"{label}.{reserved} is a reserved key, which cannot go with {kind.key}."
                )
        if grid is None:
            return entry
        return entry | _checked_grid(label, kind, entry, grid, self._folder)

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
            elif isinstance(bot_class := item.get("file"), type):
                yield bot_class.__name__, self._define(bot_class.__name__, item, folder)
            elif kind := _kind_of_nameless(item):
                name = file_entry(kind, str(item[kind.key]), folder)[0]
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
        if isinstance(settings.get("file"), type):
            settings["file"] = home_of(settings["file"])
        settings = with_commands(settings, folder)
        if kind := kind_of_entry(settings):
            if kind.suffix:
                settings = file_entry(kind, str(settings.pop(kind.key)), folder)[1] | settings
            return kind.completed(settings, folder)
        if name not in self._known:
            kinds = [kind for kind in KINDS if kind.is_users_own or not kind.suffix]
            kinds = [kind for kind in kinds if kind.example]
            kinds.sort(key=lambda kind: (not kind.suffix, kind.key))
            *others, last = (f"`{kind.example}`" for kind in kinds)
            raise InputError(
                f"{self._key}.{name} must say what it is, with {', '.join(others)} or {last}."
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
                is_shared = self._known[name] == self._shared.get(name)
                if is_shared and (folder / word).is_dir() and likelihood_of_bot(folder / word):
                    raise InputError(
                        f"{word} is a built-in bot, and also a folder of yours. Write ./{word} "
                        "for yours, or rename the folder to play the built-in one."
                    )
                yield name, deepcopy(self._known[name])
                return
        kind = kind_of_file(word)
        path = folder / os.path.expanduser(kind.split(word)[0] if kind else word)
        if not word or not os.path.exists(path):
            if glob.escape(word) != word:
                yield from self._glob(word, folder)
                return
            for suffix in (each.suffix for each in file_kinds()):
                if os.path.isfile(f"{path}{suffix}"):
                    raise InputError(f"unknown bot {quoted(word)}. Did you mean '{word}{suffix}'?")
            if not is_yaml(path) and kind is None and not zip_in(path):
                raise unknown("bot", word, self._known, f", or give a {suffixes()} file")
        try:
            yield self._at(path, word, folder)
        except InputError as error:
            if not os.path.exists(path):
                raise
            name = path.stem if path.is_file() else name_of(Path(os.path.abspath(path)))
            yield name, {BROKEN: str(error)}

    def _at(self, path: Path, word: str, folder: Path) -> tuple[str, Entry]:
        if is_yaml(path) and not path.is_dir():
            return path.stem, self._define(path.stem, read_entry(path), path.parent)
        top = Path(os.path.abspath(path))
        if top.is_dir() or (zip_in(top) and not kind_of_file(top)):
            name = name_of(top)
            return name, nested_entry(top, likelihood_of_bot, partial(self._in_folder, name))
        return self._by_its_code(word, folder)

    def _in_folder(self, name: str, home: Path) -> Entry:
        if (definition := described_in(home)) is not None:
            entry = self._define(name, definition, home)
            if scratch := unpacked_for(home):
                _check_zipped(entry, home, scratch.path)
            return entry
        return self._by_its_code(str(home), home)[1]

    def _by_its_code(self, word: str, folder: Path) -> tuple[str, Entry]:
        kind = likeliest_kind(word, folder)
        name, entry = file_entry(kind, word, folder)
        return name, kind.completed(entry, folder)

    def _glob(self, pattern: str, folder: Path) -> Iterator[tuple[str, Entry]]:
        usable, others = [], []
        for match in matching(folder, pattern):
            path = folder / match
            if match.name.startswith("__"):  # As __pycache__ and __init__.py do.
                continue
            is_bots_file = path.is_file() and (may_be_bot(path) or is_yaml(path))
            if is_bots_file or path.is_dir() or is_zip(path):
                usable.append(path)
            else:
                others.append(match)
        if not usable:
            found = f" It fits {quoted(str(others[0]))}, {_no_entry()}" if others else ""
            raise InputError(f"no bot's file or folder matches {quoted(pattern)}.{found}")
        self._list_others(folder, others)
        places = {(path.name if path.is_dir() else path.stem, path.parent) for path in usable}
        stems = Counter(stem for stem, _ in places)
        for path in usable:
            for name, entry in self._look_up(str(path.absolute()), folder):
                # Each of entries/*/bot.py goes by its folder.
                is_shared = stems[path.name if path.is_dir() else path.stem] > 1
                yield path.absolute().parent.name if is_shared else name, entry

    def _list_others(self, folder: Path, others: list[Path]) -> None:
        for match in others[:MAX_BOTS]:
            why = _no_entry() if (folder / match).exists() else "which is a link to nothing."
            name = str(match) if str(match).isprintable() else ascii(str(match))
            self.others[name] = f"the pattern in {self._key} fits this file, {why}"
        if more := others[MAX_BOTS:]:
            self.others[f"{len(more):,} more"] = "they are no bots either."


def check_distinct(key: str, values: list[Any]) -> None:
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"{key} lists a value twice.")


def _check_zipped(entry: Entry, home: Path, unpacked_in: Path) -> None:
    """A zip is someone else's, and so may neither take the user's files nor fill the field."""
    kind = kind_of_entry(entry)
    key = kind.key if kind and kind.suffix else "folder"
    has_path = kind and (kind.is_users_own or kind.suffix)
    if has_path and not Path(entry[key]).is_relative_to(unpacked_in):
        raise InputError(f"the bot in {home} has a `{key}` outside its zip. Give a relative path.")
    if value_of(entry.get("grid")):
        raise InputError(
            f"the bot in {home} has a grid, but a zip is one bot. Give the grid in the run's "
            "config, or enter it as a folder."
        )


def _mapping(key: str, given: Any) -> dict[str, Any]:
    return checks.mapping(key, value_of(given))


def _no_entry() -> str:
    return f"which is no {suffixes()} file, .yaml file, zip or folder. If an archive, unpack it."


def _reserved_keys() -> list[str]:
    return [key for kind in KINDS for key in kind.reserved_keys]


def _kind_of_nameless(item: Mapping[str, Any]) -> BotKind | None:
    """An entry in a list needs no name if it has a file to be named after."""
    kinds = (kind for kind in file_kinds() if isinstance(item.get(kind.key), str | os.PathLike))
    return next(kinds, None)


def _checked_grid(label: str, kind: BotKind, entry: Entry, given: Any, folder: Path) -> Entry:
    """Each setting has a list of values, or a mapping to them from their names."""
    own = {key: entry[key] for key in (kind.key, *kind.other_keys) if key in entry}
    grid: dict[str, Any] = {}
    home = kind.split(str(entry[kind.key]))[0].parent if kind.suffix else None
    for setting, values in _mapping(f"{label}.grid", given).items():
        if setting in (*own, *_reserved_keys(), *COMMON_KEYS, "grid"):
            raise InputError(f"{label}.grid can sweep only the bot's settings, not {setting}.")
        listed, names = value_of(values), None
        if is_sweep_call(listed):
            listed = values_of_call(f"{label}.grid.{setting}", listed, home, [folder, Path()])
        elif is_pattern(listed):
            with unpacked(home or Path()) as files:
                own_folder, others = home and files.on_disk(home), [folder, Path()]
                listed = files_by_name(f"{label}.grid.{setting}", listed, own_folder, others)
        if isinstance(listed, dict):
            names, listed = [str(text_of(name)) for name in listed], list(listed.values())
        if not isinstance(listed, list) or len(listed) > MAX_BOTS:  # A refusal will quote it.
            listed = without_spelling(listed)
        if listed is not None:
            listed = checks.list_of(lambda _, v: v, 1, MAX_BOTS)(f"{label}.grid.{setting}", listed)
            grid[setting] = [kind.checked(label, own | {setting: v})[setting] for v in listed]
            check_distinct(f"{label}.grid.{setting}", grid[setting])
            if names:
                grid[setting] = dict(zip(names, grid[setting], strict=True))
    return {"grid": grid} if grid else {}
