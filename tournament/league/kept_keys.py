"""The keys that a league keeps from one update to the next.

They are kept as they were typed, and not as they came out. So each update reads the entries' files
and patterns again, and works out every default afresh.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tournament.bots.entries import Entries
from tournament.bots.entry_files import matching
from tournament.config.as_typed import Settled, Unquoted
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.games.mixes import GameOrMix
from tournament.planning.layers import Layer, Layers
from tournament.planning.merge import merge_layers
from tournament.store.league import LeagueState

# A saved run's config has these. A league finds them out for itself.
_OF_A_RUN = ("out", "defaulted", "revisions", "isolated", "own_generators", "not_entered")


@dataclass
class _KeptLayer(Layer):
    """A layer of an earlier update, which may have been run in another working folder."""

    home: Path = Path()

    @property
    def folder(self) -> Path:
        return self.home

    @contextmanager
    def named(self) -> Iterator[None]:
        try:
            with super().named():
                yield
        except InputError as error:
            raise InputError(
                f"{error} The league has kept that key from an update in {self.home}. To change "
                "it, give it again."
            ) from None


def to_json(value: Any) -> Any:
    """JSON has no place for a value's spelling, nor for a key that is not text."""
    if isinstance(value, Layer):
        file = value.file and value.file.absolute()
        return to_json([file, value.keys, sorted(value.extends), value.folder.absolute()])
    if isinstance(value, Unquoted):
        return {"typed": [value.text, to_json(value.value)]}
    if isinstance(value, Settled):
        return {"settled": [to_json(value.value)]}
    if isinstance(value, Mapping):
        return {"mapping": [to_json(item) for item in value.items()]}
    if isinstance(value, list | tuple):
        return list(map(to_json, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(from_json, value)) if isinstance(value, list) else value
    ((form, parts),) = value.items()
    if form == "mapping":
        return dict(from_json(parts))
    return {"typed": Unquoted, "settled": Settled}[form](*from_json(parts))


def _saved_layers(state: LeagueState) -> list[Layer]:
    return [
        _KeptLayer(file and Path(file), keys, set(extends), Path(folder))
        for file, keys, extends, folder in from_json(state.layers)
    ]


def words_in(value: Any) -> Iterator[str]:
    """All the text among its values, however deep."""
    if isinstance(value, str | Unquoted):
        yield str(value)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from words_in(item)


def _names_files(layer: Layer, folder: Path) -> bool:
    """Whether any of its values, taken as a relative path or pattern, finds a file there."""
    words = {word for word in words_in(layer.keys) if word.isprintable() and word.strip("./")}
    relative = (word for word in words if not word.startswith(("/", "~")))
    return any(matching(folder, word.partition(":")[0] or word) for word in relative)


def follow_move(state: LeagueState, folder: Path) -> None:
    """A league that was moved or copied together with its entries reads them in the new place."""
    old, state.home = state.home, str(home := folder.resolve())
    if old in (None, state.home):
        return
    layers = _saved_layers(state)
    for index, layer in enumerate(layers):
        there = (home / os.path.relpath(layer.folder.resolve(), old)).resolve()
        if _names_files(layer, there):
            file = layer.file and there / layer.file.name
            layers[index] = _KeptLayer(file, layer.keys, layer.extends, there)
            if state.file == str(layer.file):
                state.file = str(file)
    state.layers = to_json(layers)


def _only(layer: Layer, is_wanted: Callable[[str], bool]) -> Layer:
    return replace(layer, keys={key: value for key, value in layer.keys.items() if is_wanted(key)})


def _listed(layer: Layer) -> list[Any]:
    """The names, paths and patterns in the layer's `bots`, without any definitions."""
    value = layer.keys["bots"]
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str | Unquoted)]


def _own_keys(layer: Layer) -> Layer:
    dropped = {*_OF_A_RUN, *(layer.keys.get("defaulted") or ())}
    return _only(layer, lambda key: key not in dropped)


def _without(layer: Layer, given: Mapping[str, Any]) -> Layer:
    """The layer, less the keys that `given` replaces. A section's mapping only adds to them."""

    def stays(key: str) -> bool:
        if key not in given:
            return not ("bots" in given and key.startswith("bots."))
        values = layer.keys[key], given[key]
        is_section = key not in ("variant", "bots") and any(isinstance(v, dict) for v in values)
        return is_section and values[0] != values[1]

    return _only(layer, stays)


def _named_before(lists: list[Layer], entries: Mapping[str, Any]) -> dict[str, Any]:
    """The entries that these layers enter by a name that only the league knows."""
    words = {
        str(w) for each in lists for w in _listed(each) if not os.path.exists(each.folder / str(w))
    }
    return {
        name: entries[name] for name in sorted(words & entries.keys() - Entries().entered.keys())
    }


def _settings_kept(old: list[Layer], listing: Layer, known: dict[str, Any]) -> list[Layer]:
    """Each earlier `bots.NAME.KEY` whose bot is listed again, and is not defined anew."""
    if not _listed(listing) or not any(key.startswith("bots.") for e in old for key in e.keys):
        return []
    entries = Entries()
    if known:
        entries.replace(known, Path())
    with listing.named():
        entries.replace(_listed(listing), listing.folder)
    starts = tuple(f"bots.{name}." for name in entries.entered)
    return [_only(layer, lambda key: f"{key}.".startswith(starts)) for layer in old]


def _on_top(old: list[Layer], new: list[Layer], entries: Mapping[str, Any]) -> list[Layer]:
    """The layers of an update. `entries` has what `bots` came to in the last one."""
    lists = [layer for layer in new if layer.keys.get("bots") is not None]
    known = _named_before(lists, entries)
    layers = [Layer(None, {"bots": known})] if known else []
    for layer in new:
        if len(lists) == 1 and layer is lists[0]:
            rest = _only(layer, lambda key: key != "bots")
            kept = [_without(each, rest.keys) for each in _settings_kept(old, layer, known)]
            layers += [_only(layer, lambda key: key == "bots"), *kept, rest]
        else:
            layers.append(layer)
        old = [_without(each, layer.keys) for each in old]
    return [layer for layer in [*old, *layers] if layer.keys]


def merged_with_kept(
    state: LeagueState, file: Path | None, overrides: Mapping[str, Any], seed: int
) -> tuple[RunConfig, GameOrMix]:
    """The config of an update, whose keys `state` then has. Raises InputError.

    `seed` is for a league that has none yet, or that is given `seed=null`.
    """
    source = Layers(file, overrides)
    new, old = list(map(_own_keys, source.all)), _saved_layers(state)
    given = {key for layer in new for key in layer.keys}
    files = [path for each in new if each.file for path in (each.file, each.file.resolve())]
    folders = (str(file.absolute().parent) for file in files)
    state.config_folders = sorted({*state.config_folders, *folders})
    source.delete_from(old)
    source.all = _on_top(old, new, from_json(state.entries) or {})
    # No layer can lose a bot that a list or a pattern enters, so each update deletes it again.
    asked, again = source.deletions, [key for key in state.deletions if not {key, "bots"} & given]
    source.deletions = dict.fromkeys(again) | asked
    source.deleted.update(again)
    if state.seed is not None and "seed" not in {*given, *asked}:
        seed = state.seed
    config, definition = merge_layers(source, seed)
    state.layers = to_json(source.all)
    state.deletions = [key for key in source.deletions if key.startswith("bots.")]
    return replace(config, seed=seed if config.seed is None else config.seed), definition
