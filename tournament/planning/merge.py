"""Layers of config, merged: the shipped defaults, an experiment, a file, then overrides."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from tournament.bots.entries import Entries
from tournament.bots.kinds.registry import file_kinds, kind_of_entry
from tournament.bots.roster import members
from tournament.config import checks
from tournament.config.as_typed import is_about_bots, value_of, with_spelling, without_spelling
from tournament.config.hydra_api import compose_groups
from tournament.config.interpolation import deep_merged
from tournament.config.schema import (
    MATCH_DEFAULTS,
    SECTIONS,
    TABLE_DEFAULTS,
    WAITING_DEFAULTS,
    RunConfig,
    checks_of,
)
from tournament.config.shipped import shipped
from tournament.errors import InputError, quoted, unknown
from tournament.formats.registry import FORMATS
from tournament.formats.section import FormatSection, format_keys
from tournament.games.mixes import DEFAULT_VARIANT, GameOrMix, Mix, read_variant, without_usual_keys
from tournament.games.stakes import with_usual_keys
from tournament.planning.layers import KEYS, Layer, Layers
from tournament.planning.templates import has_templates, resolve_templates
from tournament.records.stream_keys import fresh_seed

_CHECKS = checks_of(RunConfig)
DEFAULT_FIELD = ["tight", "loose"]
_FORMAT_DEFAULTS = ["format.min_buy_in", "format.max_buy_in", "format.max_matchups"]
# The keys of sections for which having no value means something: no limit, say, or no rake.
_MAY_BE_OFF = [
    *_FORMAT_DEFAULTS,
    *["format.rebuys", "format.rake", "format.rake_cap", "format.entrants", "clock.bank"],
    *["disqualify.faults", "disqualify.timeouts", "disqualify.crashes", "stop.precision"],
]
_MISTAKEN_KEYS = {
    "players": "Did you mean 'seats'?",
    "game": "Did you mean 'variant'?",
    "phases": "A game's own file is played with variant=FILE.yaml.",
    "iterations": "A solve's config is for `tournament solve`. Its folder is a bot: bots=[DIR].",
    "defaults": "A defaults list belongs in a config file.",
    "hydra": "Hydra's own settings belong in an app of yours. A run's folder is `out`.",
}


@cache
def _default_game() -> GameOrMix:
    return read_variant(DEFAULT_VARIANT, Path())


class _Merged:
    """What the layers have said so far."""

    def __init__(self, own_keys: Collection[str]) -> None:
        self.own_keys = own_keys  # The command's. Only their misuse comes here.
        self.definition = _default_game()
        self.entries = Entries()
        self.field = Entries("field")
        self.field.replace(DEFAULT_FIELD, Path())
        self.has_field = False
        self.format = FormatSection()
        self.values: dict[str, Any] = {}
        self.saved: Mapping[str, Any] = {}  # The file's keys, if a run saved it.
        self.typed: set[str] = set()  # Keys that were given, and not by a saved config.
        self.carried: dict[str, Any] = {}  # What a saved run had by default.
        self.sections: dict[str, dict[str, Any]] = {name: {} for name in SECTIONS}
        self.has_chosen_cluster = False  # In the layer that is being added.

    def add(self, layer: Mapping[str, Any], folder: Path, extends: Collection[str]) -> None:
        """Take the keys of a file or of the command line. Paths are relative to `folder`."""
        self.has_chosen_cluster = False
        if "defaulted" in layer:
            self.saved, self.typed = layer, set()
        else:
            self.typed.update(layer)
        # Whole keys first, so that a setting may stand before the list of bots that it is for.
        for key in sorted(layer, key=lambda key: ("." in key, key == "field")):
            value = layer[key]
            head, _, rest = key.partition(".")
            if head in self.own_keys:
                raise InputError(f"cannot set {key}. Give {head} whole.")
            if head in _MISTAKEN_KEYS:
                raise InputError(f"unknown key {head!r}. {_MISTAKEN_KEYS[head]}")
            if head not in KEYS:
                raise self._unknown_key(key)
            if key in extends and key in ("bots", "field") and isinstance(value, dict):
                self._extend(key, value, folder)
            elif head == "bots" and rest:
                self.entries.set(rest, value, folder)
            elif head == "field":
                self._add_field(rest, value, folder)
            elif head == "format":
                self.format.add({rest: value} if rest else value, folder)
            elif head in SECTIONS:
                self._add_section(head, {rest: value} if rest else value)
            elif rest:
                raise InputError(f"cannot set {key}. Give {head} whole.")
            elif value is None:
                self.values.pop(key, None)
            elif key == "bots":
                self.entries.replace(value, folder)
            elif key == "variant":
                self.definition = read_variant(value, folder)
            elif key == "out":
                path = checks.text(key, str(value) if isinstance(value, os.PathLike) else value)
                self.values[key] = str(folder / os.path.expanduser(path))
            elif key != "experiment":
                self.values[key] = _CHECKS[key](key, value)

    def _extend(self, key: str, definitions: dict[str, Any], folder: Path) -> None:
        """Add bots to those of an earlier file, and settings to its bots, as Hydra merges."""
        entries = self.entries if key == "bots" else self.field
        if key == "field":
            self.field.learn_from(self.entries)
        new = {}
        for name, definition in definitions.items():
            entry = entries.entered.get(name)
            is_change = entry and isinstance(definition, dict)
            if entry and is_change and kind_of_entry(definition) in (None, kind_of_entry(entry)):
                for setting, value in definition.items():
                    value = deep_merged(entry.get(setting), value)
                    entries.set(f"{name}.{setting}", value, folder)
            else:
                new[name] = definition
        if new:
            others = entries.others
            entries.replace([*(name for name in entries.entered if name not in new), new], folder)
            entries.others |= others

    def delete(self, key: str, wanted: Any, was_given: bool) -> None:
        """Finish `~key`. The layers have lost it, but a bot may be entered in other ways."""
        head, _, rest = key.partition(".")
        if is_about_bots(key) and rest:
            holder = (self.entries if head == "bots" else self.field).entered
            while inner := max(
                (k for k in holder if rest.startswith(f"{k}.")), key=len, default=""
            ):
                found = value_of(holder[inner])
                holder, rest = found if isinstance(found, dict) else {}, rest[len(inner) + 1 :]
            if was_given and key.count(".") > 1:
                return
            if rest in holder and without_spelling(wanted) in (
                None,
                without_spelling(holder[rest]),
            ):
                del holder[rest]
            elif not was_given:
                raise InputError(f"cannot delete {key}: the config has no such key and value.")
            if not self.entries.entered or not self.field.entered:
                raise InputError(f"cannot delete {key}: no bot would be left in {head}.")
        elif not was_given:
            self.add({key: None}, Path(), ())  # This refuses a key that does not exist.

    def _unknown_key(self, key: str) -> InputError:
        head, _, rest = key.partition(".")
        if head in format_keys():
            return InputError(f"unknown key {head!r}. Did you mean 'format.{head}'?")
        if key in ("concurrency", "resources.concurrency"):
            return InputError(f"unknown key {key!r}. Did you mean bots.NAME.resources.concurrency?")
        if rest and head in self.entries.entered:
            return InputError(f"unknown key {quoted(key)}. Did you mean {quoted('bots.' + key)}?")
        return unknown("key", head, [*KEYS, *self.own_keys], ". A bot's setting is bots.NAME.KEY")

    def _add_field(self, setting: str, value: Any, folder: Path) -> None:
        self.has_field = bool(setting) or value is not None
        if setting:
            self.field.set(setting, value, folder)
        else:
            self.field.learn_from(self.entries)
            self.field.replace(DEFAULT_FIELD if value is None else value, folder)

    def _add_section(self, name: str, value: Any) -> None:
        if value is None:
            return
        keys = checks_of(SECTIONS[name])
        if name == "cluster":
            value = value if isinstance(value, Mapping) else {"name": value}
            keys["name"] = lambda _, chosen: checks.one_of(shipped(name))(name, chosen)
        elif not isinstance(value, Mapping):
            raise InputError(f"{name} takes no value itself. Set {name}.{next(iter(keys))}=VALUE.")
        given = checks.record(name, value, keys)
        if name == "cluster":
            self._choose_cluster(given)
        self.sections[name] |= given
        for key in value:
            if value[key] is None:
                self.sections[name].pop(key, None)

    def _choose_cluster(self, given: dict[str, Any]) -> None:
        """An address chooses Ray, unless the same layer has named a cluster."""
        was = self.sections["cluster"].get("name")
        if "address" in given:
            given.setdefault("name", was if self.has_chosen_cluster else "ray")
        if now := given.get("name"):
            self.has_chosen_cluster = True
            if was and was != now and "ray" in (was, now):
                self.sections["cluster"].clear()  # A cluster's workers are not a laptop's.

    def release_defaults(self, changed: set[str]) -> None:
        """Drop what a saved run took by default, if the overrides change what it followed from."""
        saved = self.values.pop("defaulted", {})
        layout = {"variant", "seats", "format", "format.name", "format.entrants"}
        limits = {"format.min_buy_in", "format.max_buy_in", "format.schedule"}
        stale: list[str] = []
        if changed & {*layout, *limits, *TABLE_DEFAULTS}:
            stale += [*TABLE_DEFAULTS, *_FORMAT_DEFAULTS]
        if changed & {*layout, "bots", "field", "game_hands", *MATCH_DEFAULTS}:
            stale += MATCH_DEFAULTS
        if any(map(is_about_bots, changed)):
            stale += ["acpc_rules", "show_all", "format.max_matchups"]
        if any(key in ("bots", "format") or ".grid" in key for key in changed):
            stale.append("baseline")
        file_keys = tuple(f".{kind.key}" for kind in file_kinds())
        has_new_code = any(key in ("bots", "field") or key.endswith(file_keys) for key in changed)
        has_new_resources = any("resources" in key.split(".") for key in changed)
        if has_new_code or has_new_resources or changed & {*layout, "duplicate"}:
            stale += WAITING_DEFAULTS
        if has_new_code:
            self.values.pop("isolated", None)  # Other code may now have the same name.
            self.values.pop("own_generators", None)
        if changed & {"bots", "field"}:
            self.values.pop("not_entered", None)
        for key, value in saved.items():
            given = self.format.given if key.startswith("format.") else self.values
            name = key.removeprefix("format.")
            if name in given and given[name] == value and key not in changed:
                if key in stale:
                    del given[name]
                else:
                    self.carried[key] = value

    def config(self) -> RunConfig:
        # A mix's games and an event's levels each get their own stakes later.
        format = self.format.format
        has_events = format.facts.has_events
        is_mix, usual = isinstance(self.definition, Mix), self.definition.usual
        if has_events and not is_mix:
            usual = {key: usual[key] for key in ("seats", "stack") if key in usual}
        if has_events or is_mix:
            # Each game's keys are chosen later, when a default that was typed looks like any other.
            typed = (self.typed & self.values.keys()) - set(TABLE_DEFAULTS)
            self.definition = without_usual_keys(self.definition, typed)
        values = with_usual_keys(self.values, usual)
        values["defaulted"] = self._defaulted()
        groups = {"cluster": self.sections["cluster"].get("name", "local")}
        if "limit" in values:
            groups["limit"] = values["limit"]
        base = compose_groups(**groups)
        for name, given in self.sections.items():
            values[name] = replace(getattr(base, name), **self._turned_off(name) | given)
        if has_events:
            values.setdefault("hands", 0)
        skips = values.get("on_bad_entry") == "skip"
        bots = self.entries.checked(skips)
        values["format"] = self._format_keys()
        values["not_entered"] = self.entries.others | self.field.others or values.get("not_entered")
        if format.facts.has_field:
            values["field"] = self.field.checked(skips)
        elif self.has_field:
            able = [f"format={name}" for name, each in FORMATS.items() if each.facts.has_field]
            raise InputError(f"field needs {' or '.join(able)}. Or drop it: field=null.")
        if format.needs_baseline and "baseline" not in values:
            first = next(iter(self.entries.entered))
            values["baseline"] = next(members("bots", first, bots[first])).name
        return replace(base, **values, variant=self.definition.source, bots=bots)

    def _defaulted(self) -> dict[str, Any]:
        """The keys whose defaults follow from others. Each is None, unless a saved run had it."""
        chosen = {*self.values, *(f"format.{key}" for key in self.format.given)}
        chosen = chosen.difference(self.carried).union(self.format.format.stacks.unused_keys)
        derived = [*TABLE_DEFAULTS, *MATCH_DEFAULTS, *WAITING_DEFAULTS, *_FORMAT_DEFAULTS]
        derived += ["show_all", "baseline"]
        return {key: self.carried.get(key) for key in derived if key not in chosen}

    def _turned_off(self, section: str) -> dict[str, None]:
        """The keys that a saved config holds as null. They take no default that has come since."""
        saved = self.saved.get(section)
        if not isinstance(saved, Mapping):
            return {}
        return {k: None for k in saved if saved[k] is None and f"{section}.{k}" in _MAY_BE_OFF}

    def _format_keys(self) -> dict[str, Any]:
        keys, off = self.format.completed(), self._turned_off("format")
        if off and self.saved["format"].get("name") == keys["name"]:
            keys |= {key: self.format.given.get(key) for key in off if key in keys}
        return keys


def with_defaults_noted(config: RunConfig) -> RunConfig:
    """A config that has been filled in, with the value of each key that `defaulted` names."""
    values = vars(config) | {f"format.{key}": value for key, value in config.format.items()}
    taken = {key: values[key] for key in config.defaulted or {} if values.get(key) is not None}
    return replace(config, defaulted=taken)


def _changed_keys(layers: list[Layer], deletions: Collection[str]) -> set[str]:
    changed = {key for layer in layers for key in layer.keys} | set(deletions)
    return changed | {key.partition(".")[0] for key in deletions if is_about_bots(key)}


def _merged(layers: list[Layer], source: Layers) -> _Merged:
    merged = _Merged(source.own_keys)
    saved = [index for index, layer in enumerate(layers) if "defaulted" in layer.keys]
    for index, layer in enumerate(layers):
        keys = {k: v for k, v in layer.keys.items() if k.partition(".")[0] not in source.spare}
        keys = {k: v for k, v in keys.items() if k not in source.own_keys}
        if layer.file is None:
            keys = {k: with_spelling(v) if is_about_bots(k) else v for k, v in keys.items()}
        with layer.named():
            merged.add(keys, layer.folder, layer.extends)
        if saved and index == saved[-1] and layer.file:
            merged.release_defaults(_changed_keys(layers[index + 1 :], source.deletions))
    for key, value in source.deletions.items():
        merged.delete(key, value, was_given=key in source.deleted)
    return merged


def _all_values(layers: list[Layer], source: Layers) -> dict[str, Any]:
    """Every key of a run of these layers, with the defaults that follow from its game."""
    merged = _merged(layers, source)
    return asdict(merged.format.format.set_structure(merged.config(), merged.definition)[0])


def merge(
    file: Path | None,
    overrides: Mapping[str, Any],
    without: Collection[str] = (),
    seed: int | None = None,
) -> tuple[RunConfig, GameOrMix]:
    """The config and its game. Keys whose defaults depend on other keys may still be None.

    The file is read as if it lacked the keys in `without`. If the config has no seed, `${seed}`
    stands for `seed`.
    """
    source = Layers(file, overrides)
    for layer in source.all[:-1]:
        layer.keys = {key: value for key, value in layer.keys.items() if key not in without}
    return merge_layers(source, fresh_seed() if seed is None else seed)


def merge_layers(source: Layers, seed: int) -> tuple[RunConfig, GameOrMix]:
    """As `merge`. Afterwards the layers have their interpolations resolved."""
    # A template may choose a file of a group, which may have templates too.
    for _ in range(checks.MAX_DEPTH):
        if not has_templates(source.all):
            break
        source.all = resolve_templates(
            source.all, seed, lambda some: _all_values(some, source), source.own_keys
        )
        source.choose_groups()
    merged = _merged(source.all, source)
    return merged.config(), merged.definition
