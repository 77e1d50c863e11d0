"""What a constructor's annotations say about which of its arguments are text."""

import inspect
import os
import typing
from collections.abc import Iterable, Mapping
from numbers import Number
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from tournament.config.as_typed import Unquoted, value_of
from tournament.config.checks import FLAG_WORDS

Types = list[Any]  # The members of a union, or one type.


class _Unknown:
    """Stands for a name that the bot imports only for a type checker."""

    def __class_getitem__(cls, _: object) -> type:
        return cls


def annotated_types(bot_class: type[object], setting: str) -> Types:
    """The types that a setting may have. `**kwargs` may hand it to a base class's constructor."""
    for owner in bot_class.__mro__[:-1]:
        if (constructor := vars(owner).get("__init__")) is None:
            continue
        parameters = inspect.signature(constructor).parameters
        others = [p for p in parameters.values() if p.kind == p.VAR_KEYWORD]
        for parameter in [parameters[setting]] if setting in parameters else others:
            if parameter.annotation is not parameter.empty:
                names = getattr(inspect.unwrap(constructor), "__globals__", {})
                types = _members(_evaluated(parameter.annotation, names))
                return [*types, NoneType] if parameter.default is None else types
        if setting in parameters or not others:
            break
    return []


def _evaluated(annotation: Any, names: dict[str, Any]) -> Any:
    """An annotation may be a string, as all are under `from __future__ import annotations`."""
    holder = SimpleNamespace(__annotations__={"setting": annotation})
    missing: dict[str, Any] = {}
    while True:
        try:
            return get_type_hints(holder, names, missing)["setting"]
        except NameError as error:
            if error.name is None or error.name in missing:
                return Any
            missing[error.name] = getattr(typing, error.name, _Unknown)
        except Exception:  # Python lets an annotation be anything, even a sentence.
            return Any


def _members(hint: Any) -> Types:
    if get_origin(hint) in (typing.Union, UnionType):
        return [member for each in get_args(hint) for member in _members(each)]
    if isinstance(hint, typing.NewType):
        return _members(hint.__supertype__)
    if type(hint).__name__ == "TypeAliasType":  # From `type Name = ...`, in Python 3.12.
        return _members(hint.__value__)
    return [hint]


def _is_kind(hint: Any, kind: Any) -> bool:
    origin = get_origin(hint) or hint
    return isinstance(origin, type) and issubclass(origin, kind)


def _takes_text(hint: Any, text: str) -> bool:
    if get_origin(hint) is Literal:
        return text in get_args(hint)
    return _is_kind(hint, str | os.PathLike)


def _takes_value(hint: Any, value: Any) -> bool:
    if hint in (Any, object):
        return True
    if get_origin(hint) is Literal:
        return any(type(each) is type(value) and each == value for each in get_args(hint))
    if value is None or isinstance(value, bool):
        return hint is type(value)
    if isinstance(value, list | dict):
        return _is_kind(hint, Iterable) and not _is_kind(hint, str)
    if hint is int:
        return isinstance(value, int) or value.is_integer()
    return _is_kind(hint, Number) and hint is not bool


def _item_types(types: Types, index: int) -> Types:
    found = []
    for hint in types:
        if _is_kind(hint, Iterable) and (items := get_args(hint)):
            is_by_place = _is_kind(hint, tuple | Mapping) and index < len(items)
            found += _members(items[index] if is_by_place and items[-1] is not ... else items[0])
    return found


def read_as(types: Types, given: Any) -> Any:
    """The value that `given` reads as, or its text as typed if only that fits the types."""
    value = value_of(given)
    if (
        isinstance(given, Unquoted)
        and any(_takes_text(hint, given.text) for hint in types)
        and not any(_takes_value(hint, value) for hint in types)
    ):
        return given.text
    if (
        isinstance(given, str)
        and any(_takes_value(hint, False) for hint in types if hint not in (Any, object))
        and not any(_takes_text(hint, given) for hint in types)
    ):
        return FLAG_WORDS.get(given.lower(), given)  # To the command line, `no` is only a word.
    if isinstance(value, list):
        return [read_as(_item_types(types, index), item) for index, item in enumerate(value)]
    if isinstance(value, dict):
        mappings = [hint for hint in types if _is_kind(hint, Mapping)]
        keys, items = _item_types(mappings, 0), _item_types(mappings, 1)
        return {read_as(keys, key): read_as(items, item) for key, item in value.items()}
    return value
