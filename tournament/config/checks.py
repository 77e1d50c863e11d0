"""Checks of single values. Each takes the key's name, for its message, and the value."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from tournament.errors import InputError, quoted, unknown

Check = Callable[[str, Any], Any]
MAX_DEPTH = 20
FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def refuse(key: str, wanted: str, value: object) -> InputError:
    return InputError(f"{key} must be {wanted}, not {quoted(value)}.")


def whole(least: int, most: int) -> Callable[[str, Any], int]:
    def check(key: str, value: Any) -> int:
        if isinstance(value, str) and re.fullmatch("[0-9]{1,30}", value):
            value = int(value)
        is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        if isinstance(value, bool) or not is_whole or not least <= value <= most:
            bounds = f" from {least:,} to {most:,}" if least >= 0 else ""
            raise refuse(key, f"a whole number{bounds}", value)
        return int(value)

    return check


def number(least: float, most: float) -> Check:
    def check(key: str, value: Any) -> float:
        if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]+)?", value):
            value = float(value)
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not is_number or not least <= value <= most:
            bounds = f" from {least:g} to {most:g}" if math.isfinite(most) else ""
            raise refuse(key, f"a number{bounds}", value)
        return float(value)

    return check


def size(key: str, value: Any) -> int:
    """A number of bytes, which may be written as 500MB or 1.5GiB."""
    match = re.fullmatch(r"(\d{1,20}(?:\.\d*)?) ?(?:([kmgt])(i?))?b?", str(value).lower())
    if match:
        unit: int = (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ")
        if (count := round(float(match[1]) * unit)) < 10**20:
            return count
    raise refuse(key, "a size such as 100kB or 4GB", value)


def flag(key: str, value: Any) -> bool:
    if str(value).lower() not in FLAG_WORDS:
        raise refuse(key, "true or false", value)
    return FLAG_WORDS[str(value).lower()]


def text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise refuse(key, "text", value)
    return str.__str__(value)


def label(key: str, value: Any) -> str:
    """A name that will be printed."""
    if not isinstance(value, str) or not 0 < len(value) <= 100 or not value.isprintable():
        raise refuse(key, "a line of 1 to 100 printable characters", value)
    return str.__str__(value)


def one_of(choices: Iterable[str]) -> Callable[[str, Any], str]:
    known = tuple(choices)

    def check(key: str, value: Any) -> str:
        name = str(value).lower().replace("-", "_")
        if name not in known:
            raise unknown(key, value, known)
        return name

    return check


def list_of(each: Check, least: int, most: int) -> Check:
    def check(key: str, value: Any) -> list[Any]:
        if not isinstance(value, list | tuple) or not least <= len(value) <= most:
            size = least if least == most else f"{least} to {most}"
            raise refuse(key, f"a list of {size} values, written [a,b]", value)
        return [each(key, item) for item in value]

    return check


def one_or_list(each: Check, least: int, most: int) -> Check:
    several = list_of(each, least, most)

    def check(key: str, value: Any) -> Any:
        is_list = isinstance(value, list | tuple) or "/" in str(value)  # As in blinds=1/2.
        return several(key, value) if is_list else each(key, value)

    return check


def mapping(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise refuse(key, "a mapping of keys to values", value)
    return {str(name): item for name, item in value.items()}


def mapping_of(each: Check) -> Check:
    return lambda key, value: {k: each(f"{key}.{k}", v) for k, v in mapping(key, value).items()}


def record(key: str, value: Any, checks: Mapping[str, Check]) -> dict[str, Any]:
    """A mapping with known keys. One that is null counts as not given."""
    prefix = f"{key}." if key else ""
    clean = {}
    for name, item in mapping(key, value).items():
        if name not in checks:
            raise unknown(f"{key} key".lstrip(), name, checks)
        if item is not None:
            clean[name] = checks[name](prefix + name, item)
    return clean


def plain(key: str, value: Any, depth: int = 0) -> Any:
    """Any value that a YAML file can hold, so that a saved config can repeat it."""
    if depth > MAX_DEPTH // 2:
        raise InputError(f"{key} is nested more than {MAX_DEPTH // 2} deep.")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # YAML cannot write a subclass, such as an enum.
    if isinstance(value, Integral):
        if abs(int(value)) >= 10**99:
            raise InputError(f"{key} has a number of 100 digits or more. Give it as text.")
        return int(value)
    if isinstance(value, Real) and not math.isnan(value):
        return float(value)
    if isinstance(value, list | tuple):
        return [plain(key, item, depth + 1) for item in value]
    if isinstance(value, Mapping) and all(isinstance(name, str | int) for name in value):
        if any(isinstance(name, bool) for name in value):
            raise refuse(f"each key in {key}", "text or a whole number", value)
        return {plain(key, name): plain(key, item, depth + 1) for name, item in value.items()}
    raise refuse(key, "a number, text, true, false, or a list or mapping of those", value)
