"""Resolves the interpolations in a config's layers, against what all the layers say together."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from tournament.bots.kinds.registry import KINDS
from tournament.config.as_typed import is_about_bots, text_of, with_spelling, without_spelling
from tournament.config.interpolation import (
    Resolver,
    Template,
    Unresolved,
    as_tree,
    deep_merged,
    keys_named_in,
    templates_in,
)
from tournament.errors import InputError
from tournament.planning.layers import KEYS, Layer

_DROPPED = object()
_TEXT_KEYS = ("out", "baseline")


def has_templates(layers: list[Layer]) -> bool:
    return any(True for layer in layers for _ in templates_in(layer.keys))


def named_keys(layers: list[Layer]) -> set[str]:
    """The top-level keys that templates refer to."""
    return {k for each in layers for t in templates_in(each.keys) for k in keys_named_in(t)}


def _tree(layers: list[Layer]) -> tuple[dict[str, Any], set[int]]:
    """The layers merged, and the ids of the templates that a later value has replaced."""
    tree: dict[str, Any] = {}
    replaced: set[int] = set()
    lists: dict[str, Any] = {}
    for layer in layers:
        later = as_tree(layer.keys)
        # A list of bots picks from those that are defined, and leaves their settings standing.
        for key in ("bots", "field"):
            if key in layer.keys and not isinstance(layer.keys[key], dict):
                replaced.update(map(id, templates_in(lists.get(key))))
                lists[key] = layer.keys[key]
                if not isinstance(later[key], dict):
                    del later[key]
        replaced.update(map(id, templates_in(_replaced(tree, later))))
        tree = deep_merged(tree, later)
    for key in ("bots", "field"):  # Where a bot is only named, its settings are found later.
        if isinstance(tree.get(key), dict):
            tree[key] = {name: bot for name, bot in tree[key].items() if isinstance(bot, dict)}
    return _without_nulls(tree), replaced


def _replaced(earlier: Any, later: Any) -> list[Any]:
    if not isinstance(later, dict):
        return [earlier]
    shared = earlier.keys() & later.keys() if isinstance(earlier, dict) else ()
    return [value for key in shared for value in _replaced(earlier[key], later[key])]


def _later_sources(layers: list[Layer]) -> dict[int, tuple[Any, Path | None]]:
    """What a later layer gives for each template that says what a bot is, as `file: ???` does.

    These cannot just be dropped, since the entry would be no bot. A path comes with its folder.
    """
    earlier: dict[tuple[str, str, str], list[Template]] = defaultdict(list)
    found: dict[int, tuple[Any, Path | None]] = {}
    for layer, key in product(layers, ("bots", "field")):
        bots = as_tree(layer.keys).get(key)
        for (name, entry), kind in product(bots.items() if isinstance(bots, dict) else (), KINDS):
            if isinstance(entry, dict) and (value := entry.get(kind.key)) is not None:
                for template in earlier[key, name, kind.key]:
                    found[id(template)] = value, layer.folder if kind.suffix else None
                if isinstance(value, Template):
                    earlier[key, name, kind.key].append(value)
    return found


def _without_nulls(tree: dict[str, Any]) -> dict[str, Any]:
    """One of our keys that is null has its default, which is not known yet."""
    return {key: value for key, value in tree.items() if value is not None or key not in KEYS}


def _filled(given: Any, value_for: Callable[[Template], Any]) -> Any:
    """A key is left out if its template has no value, and so is a list that holds such a one."""
    if isinstance(given, Template):
        return value_for(given)
    if isinstance(given, list):
        items = [_filled(item, value_for) for item in given]
        return _DROPPED if any(item is _DROPPED for item in items) else items
    if isinstance(given, dict):
        pairs = ((key, _filled(item, value_for)) for key, item in given.items())
        return {key: item for key, item in pairs if item is not _DROPPED}
    return given


def _resolved(
    layers: list[Layer],
    tree: dict[str, Any],
    replaced: set[int],
    own_keys: Collection[str],
    is_final: bool,
    mistake: InputError | None = None,
) -> tuple[list[Layer], bool]:
    """The new layers, and whether no template named a key that the tree lacks.

    `mistake` is what kept the defaults of our keys out of the tree.
    """
    resolver, lacking, sources = Resolver(tree), [], _later_sources(layers)

    def value_for(template: Template) -> Any:
        if id(template) in sources:
            given, folder = sources[id(template)]
            source = _filled(given, value_for)
            if folder and isinstance(path := text_of(source), str | os.PathLike):
                return os.path.abspath(folder / os.path.expanduser(path))
            return source
        if id(template) in replaced:
            return _DROPPED
        try:
            return with_spelling(resolver.resolve(template))
        except Unresolved as error:
            if error.lacks_key and not is_final:
                lacking.append(template)
                return _DROPPED
            if mistake and error.lacks_key and set(keys_named_in(error.template)) <= set(KEYS):
                raise mistake from None
            for layer in layers:
                if any(each is error.template for each in templates_in(layer.keys)):
                    with layer.named():
                        raise
            raise

    named = named_keys(layers).difference(KEYS, own_keys)
    result = []
    for layer in layers:
        keys = {}
        for key, given in layer.keys.items():
            if key.partition(".")[0] in named:
                continue  # It is there only for templates to refer to.
            if not any(templates_in(given)):
                keys[key] = given
            elif (value := _filled(given, value_for)) is not _DROPPED:
                plain = str(value) if key in _TEXT_KEYS and value else without_spelling(value)
                keys[key] = value if is_about_bots(key) else plain
        result.append(replace(layer, keys=keys))
    return result, not lacking


def resolve_templates(
    layers: list[Layer],
    seed: int,
    defaults_of: Callable[[list[Layer]], dict[str, Any]],
    own_keys: Collection[str],
) -> list[Layer]:
    """`seed` stands in if none is given. `defaults_of` gives the keys of a run of some layers."""
    tree, replaced = _tree(layers)
    tree.setdefault("seed", seed)
    result, is_whole = _resolved(layers, tree, replaced, own_keys, is_final=False)
    if is_whole:
        return result
    mistake = None
    # A bot whose file is named after a default is not whole yet.
    for known in (result, list(map(_without_bots, result))):
        try:
            tree = deep_merged(_without_nulls(defaults_of(known)), tree)
            break
        except InputError as error:
            mistake = error
    return _resolved(layers, tree, replaced, own_keys, is_final=True, mistake=mistake)[0]


def _without_bots(layer: Layer) -> Layer:
    return replace(layer, keys={k: v for k, v in layer.keys.items() if not is_about_bots(k)})
