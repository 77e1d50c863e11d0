"""The layers of a config: an experiment, a file with its defaults, chosen groups, overrides."""

import os
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tournament.bots.kinds.registry import kind_of_entry
from tournament.config import checks
from tournament.config.as_typed import (
    is_about_bots,
    text_of,
    value_of,
    with_settled_bots,
    without_spelling,
)
from tournament.config.defaults_list import Included, included_files
from tournament.config.groups import SEARCH_PATH, SearchPath
from tournament.config.interpolation import (
    Template,
    deep_merged,
    keys_named_in,
    marked,
    templates_in,
)
from tournament.config.schema import SECTIONS, RunConfig
from tournament.config.shipped import CONFIGS, naming, shipped
from tournament.config.yaml_file import read_config, read_entry, read_yaml
from tournament.errors import InputError, quoted, unknown
from tournament.store.migrate import upgraded_config

KEYS = [*(key.name for key in fields(RunConfig)), "experiment"]
_ONE_CHOICE = ("limit", "variant", "format", "format.schedule", "format.payouts", *SECTIONS)


@dataclass
class Layer:
    """The keys of one file, or of the command line."""

    file: Path | None
    keys: dict[str, Any]
    # Under these keys it adds to an earlier file of the same defaults list, and replaces nothing.
    extends: set[str] = field(default_factory=set)

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def named(self) -> AbstractContextManager[None]:
        return naming(self.file) if self.file else nullcontext()


class Layers:
    """Reads the files that a config file and its overrides stand for. Raises InputError.

    `own_keys` are those that a command takes besides a run's. Merging leaves them in the layers.
    """

    def __init__(
        self, file: Path | None, overrides: Mapping[str, Any], own_keys: Collection[str] = ()
    ) -> None:
        self.own_keys = own_keys
        self._search = SearchPath.of(file, overrides.get(SEARCH_PATH))
        self._as_typed = overrides.get("settings_as_typed")
        self._contents: dict[Path, dict[str, Any]] = {}
        keys = {k: dict(v) if isinstance(v, dict) else v for k, v in overrides.items()}
        keys.pop(SEARCH_PATH, None)
        for key in ("variant", "bots", "experiment"):
            if key in keys and keys[key] is None:
                keys[f"~{key}"] = keys.pop(key)
        self.deletions = {key[1:]: keys.pop(key) for key in list(keys) if key.startswith("~")}
        self.deleted: set[str] = set()
        self.spare: set[str] = set()  # The user's own keys that a deleted value referred to.
        self.all = self._with_overrides(file, keys)
        self.delete_from(self.all[:-1])
        self.choose_groups()

    def own_values(self, key_checks: Mapping[str, checks.Check]) -> dict[str, Any]:
        """The command's own keys that have a value, once the layers have been merged."""
        values = {}
        for layer in self.all:
            with layer.named():
                for key in filter(layer.keys.__contains__, key_checks):
                    value = without_spelling(layer.keys[key])
                    values[key] = None if value is None else key_checks[key](key, value)
        return {key: value for key, value in values.items() if value is not None}

    def _read(self, file: Path) -> dict[str, Any]:
        if file not in self._contents:
            values = read_yaml(file, lambda key: is_about_bots(key) or _is_users_key(key))
            with naming(file):
                values = upgraded_config(values)
            flag = values.get("settings_as_typed") if self._as_typed is None else self._as_typed
            if flag is not None and not checks.flag("settings_as_typed", flag):
                values = with_settled_bots(values)
            self._contents[file] = values
        return self._contents[file]

    def _with_overrides(self, file: Path | None, keys: dict[str, Any]) -> list[Layer]:
        search = self._search
        groups = [k for k in keys if _is_users_key(k) or k in (*_ONE_CHOICE, "experiment")]
        groups = [key for key in groups if key == "variant" or not isinstance(keys[key], dict)]
        groups = [key for key in groups if search.has_group(key)]
        added = {
            key: _option(keys[key])
            for key in groups
            if (key == "experiment" and search.own(key, keys[key])) or _is_users_key(key)
        }
        if not added and not (file and "defaults" in self._read(file)):
            own = [Layer(file, _as_written(file, self._read(file)))] if file else []
            return [*own, Layer(None, keys)]
        # A value that is no option, such as a path, takes the listed choice out.
        choices = dict.fromkeys(key for key in self.deletions if search.has_group(key))
        for key in groups:
            is_option = search.find(f"{key.partition('@')[0].removeprefix('format.')}/{keys[key]}")
            choices[key.removeprefix("format.")] = _option(keys[key]) if is_option else None
        for key in keys.keys() & {"bots", "field"} if file else ():
            if {key: "???"} in self._read(file or Path()).get("defaults", ()):
                choices[key] = None
        layers, used = self._composed(file, choices | added, added)
        self.deleted |= used & self.deletions.keys()
        for key in groups:
            named = [each for each in layers if key in each.keys and each.folder.name != key]
            if key in used and choices[key] and key == "experiment":
                for each in named:
                    del each.keys[key]
            is_named = any(not isinstance(each.keys.get(key, {}), dict) for each in named)
            if key in added or (key in used and choices[key] and not is_named):
                del keys[key]
        return [*layers, Layer(None, keys)]

    def _composed(
        self, file: Path | None, choices: Mapping[str, Any], added: Mapping[str, Any]
    ) -> tuple[list[Layer], set[str]]:
        with Layer(file, {}).named():
            files, used = included_files(file, self._search, self._read, choices, added)
        layers: list[Layer] = []
        given: dict[str, Layer] = {}  # The last layer that has each key.
        for each in files:
            layer = Layer(each.file, self._keys_of(each))
            layer.extends = given.keys() & layer.keys.keys()
            if "variant" in layer.extends:
                earlier = given["variant"].keys.pop("variant")
                layer.keys["variant"] = deep_merged(earlier, layer.keys["variant"])
            given |= dict.fromkeys(layer.keys, layer)
            layers.append(layer)
        return layers, used

    def _keys_of(self, each: Included) -> dict[str, Any]:
        """A file's content, under the key that is its package."""
        file, package = each.file, each.package
        is_shipped = file.is_relative_to(CONFIGS)
        if is_shipped and each.group in ("limit", "format", "cluster") and file.stem == each.option:
            return {each.group: file.stem}
        if is_about_bots(package):
            content = read_entry(file)
        else:
            content = read_yaml(file) if package.partition(".")[0] in KEYS else self._read(file)
        content = _as_written(file, content)
        if package == "variant":
            content = {"name": file.stem} | content
        if package in ("bots", "field") and each.group == "bots" and self._is_bot(file, content):
            content = {each.option: content}
        for key in reversed(package.split(".") if package else []):
            content = {key: content}
        return content

    def _is_bot(self, file: Path, content: dict[str, Any]) -> bool:
        """A file in `bots/` is one bot, or changes one that it builds on, or else holds several."""
        bases = [each for each in self._read(file).get("defaults") or () if each != "_self_"]
        return bool(kind_of_entry(content)) or len(bases) == 1

    def _own_layers(self, key: str, name: Any) -> list[Layer]:
        """Those of the user's own file for `key=name`."""
        layers = self._composed(None, {}, {key.removeprefix("format."): str(name)})[0]
        self.delete_from(layers)
        return layers

    def choose_groups(self) -> None:
        """Put the files in that plain keys choose, as `experiment: mine` does."""
        chosen = [(each, each.keys["experiment"]) for each in self.all if "experiment" in each.keys]
        if chosen and not isinstance(name := chosen[-1][1], Template):
            for layer, _ in chosen:
                del layer.keys["experiment"]
            if self._search.own("experiment", name):
                self.all[:0] = self._own_layers("experiment", name)
            elif name:
                with chosen[-1][0].named():
                    known = checks.one_of(
                        {*shipped("experiment"), *self._search.options("experiment")}
                    )
                    path = shipped("experiment").get(known("experiment", name))
                    if path is None:
                        raise unknown("experiment", name, self._search.options("experiment"))
                self.all.insert(0, Layer(path, read_config(path)))
                self.delete_from(self.all[:1])
        if self._search.folders:
            for key in _ONE_CHOICE:
                self._choose_one(key)
            self._choose_bots()

    def _choose_one(self, key: str) -> None:
        is_last = True
        for index, layer in reversed(list(enumerate(self.all))):
            holder, name = layer.keys, key
            if key not in holder and key.startswith("format."):
                holder, name = holder.get("format", {}), key.removeprefix("format.")
            if not isinstance(holder, dict) or name not in holder or "defaulted" in layer.keys:
                continue
            value = holder[name]
            if key == "variant" and isinstance(value, list):
                holder[name] = list(map(self._game, value))
            elif (own := self._search.own(key, value)) and own != layer.file:
                del holder[name]
                if is_last:
                    self.all[index:index] = self._own_layers(key, value)
            is_last &= isinstance(value, dict) and key != "variant"

    def _game(self, name: Any) -> Any:
        """The definition of a mix's game, if it is one of the user's own."""
        if not self._search.own("variant", name):
            return name
        return self._own_layers("variant", name)[-1].keys.get("variant", name)

    def _choose_bots(self) -> None:
        """A name from the user's `bots/` is defined in a layer before the one that enters it."""
        layers: list[Layer] = []
        defined: set[str] = set()
        for layer in self.all:
            for key in ("bots", "field") if "defaulted" not in layer.keys else ():
                if isinstance(value := layer.keys.get(key), dict):
                    for name, word in value.items():
                        word = name if word is None else word
                        if names := self._define(key, word, layer, layers, defined):
                            value[name] = names[0]
                    defined.update(value)
                elif isinstance(value, list | str):
                    words = value if isinstance(value, list) else [value]
                    found = [self._define(key, word, layer, layers, defined) for word in words]
                    if any(found):
                        pairs = zip(found, words, strict=True)
                        layer.keys[key] = [n for names, word in pairs for n in names or [word]]
            layers.append(layer)
        self.all = layers

    def _define(
        self, key: str, word: Any, layer: Layer, layers: list[Layer], defined: set[str]
    ) -> list[str]:
        if not isinstance(word, str) or word in defined or os.path.exists(layer.folder / word):
            return []
        if not self._search.own(key, word):
            return []
        own = self._own_layers(key, word)
        if key in layer.extends:  # The bots that are entered so far stay.
            for each in own:
                each.extends.add(key)
        layers += own
        names = list(dict.fromkeys(name for each in own for name in each.keys.get(key, ())))
        defined.update(names)
        return names

    def delete_from(self, layers: list[Layer]) -> None:
        """Apply each `~key`. With `~key=value`, the key must have that value."""
        for key, wanted in self.deletions.items():
            found = [value for layer in layers for value in _deleted_from(layer.keys, key)]
            if found and wanted is not None and _plain(found[-1]) != _plain(wanted):
                was, asked = quoted(_plain(found[-1])), quoted(_plain(wanted))
                raise InputError(f"cannot delete {key}: its value is {was}, and not {asked}.")
            if found:
                self.deleted.add(key)
            for template in templates_in(found):
                self.spare.update(filter(_is_users_key, keys_named_in(template)))


def _is_users_key(key: str) -> bool:
    """Whether it is none of ours, and so may be a group or a value of the user's own."""
    return key.partition(".")[0] not in KEYS


def _option(value: Any) -> Any:
    if isinstance(items := value_of(value), list):
        return [str(text_of(item)) for item in items]
    return None if value is None else str(value)


def _plain(value: Any) -> Any:
    return list(map(_plain, value)) if isinstance(value := value_of(value), list) else value


def _as_written(file: Path, content: dict[str, Any]) -> dict[str, Any]:
    """A copy without `defaults`. A saved config and an entrant's `bot.yaml` are only text."""
    keys = {key: value for key, value in content.items() if key != "defaults"}
    if "defaulted" in keys:
        return deepcopy(keys)
    return deepcopy(keys) if file.stem.lower() == "bot" else dict(marked(keys))


def _deleted_from(keys: dict[str, Any], path: str) -> list[Any]:
    """A file's only bot stays until the layers are merged, since `bots` may not be empty."""
    head, _, name = path.partition(".")
    if is_about_bots(head) and isinstance(bots := keys.get(head), dict) and list(bots) == [name]:
        return [bots[name]]
    return _take_out(keys, path)


def _take_out(keys: dict[str, Any], path: str) -> list[Any]:
    """Remove what lies at a dotted path, whether it is written with dots or nested."""
    found = []
    for key in list(keys):
        if f"{key}.".startswith(f"{path}."):
            found.append(keys.pop(key))
        elif path.startswith(f"{key}.") and isinstance(keys[key], dict):
            found += _take_out(keys[key], path[len(str(key)) + 1 :])
    return found
