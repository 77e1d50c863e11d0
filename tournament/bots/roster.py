"""Every bot that a config enters: its grids spelt out, and the field after the candidates."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product, starmap
from typing import Any

from tournament.bots.entries import check_distinct
from tournament.bots.kinds.registry import kind_of_entry
from tournament.bots.spec import Entry
from tournament.config.as_typed import Unquoted, without_spelling
from tournament.config.schema import MAX_BOTS, RunConfig
from tournament.config.sizes import MAX_ROSTER, Size, size_of
from tournament.errors import InputError

IN_FIELD = " (field)"  # Ends the name of one that shares it with a candidate.
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Entrant:
    """One bot that a config enters. An entry with a grid makes several."""

    name: str
    key: str  # `bots` or `field`.
    family: str  # Its entry's name there.
    entry: Entry
    swept: dict[str, Any]  # The settings that it has from a grid.


def _written(value: Any) -> str:
    if isinstance(value, Unquoted):
        return value.text
    value = without_spelling(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _choices(setting: str, values: list[Any] | dict[str, Any]) -> list[tuple[str, Any]]:
    """Each value of a grid's setting, after what a bot's name says of it."""
    if isinstance(values, dict):
        return list(values.items())
    return [(f"{setting}={_written(value)}", value) for value in values]


def members(key: str, family: str, entry: Entry) -> Iterator[Entrant]:
    grid = entry.get("grid", {})
    if (size := math.prod(map(len, grid.values()))) > MAX_BOTS:
        raise InputError(f"{key}.{family}.grid makes {size:,} bots, and a run takes {MAX_BOTS}.")
    fixed = {setting: value for setting, value in entry.items() if setting != "grid"}
    for number, chosen in enumerate(product(*starmap(_choices, grid.items())), 1):
        swept = dict(zip(grid, (value for _, value in chosen), strict=True))
        name = f"{family}({','.join(words for words, _ in chosen)})"
        if len(name) > _LONGEST_NAME or not name.isprintable():
            name = f"{family[: _LONGEST_NAME - 5]}({number})"
        yield Entrant(name if grid else family, key, family, fixed | swept, swept)


def roster(config: RunConfig) -> list[Entrant]:
    entrants: dict[str, Entrant] = {}
    size = Size()
    for key, entries in {"bots": config.bots, "field": config.field or {}}.items():
        for family, entry in entries.items():
            shared = size_of({setting: v for setting, v in entry.items() if setting != "grid"})
            for member in members(key, family, entry):
                size += shared + size_of(member.swept)
                if size.exceeds(MAX_ROSTER):
                    raise InputError(
                        f"with {key}.{family}, the bots' settings are over {MAX_ROSTER}, since "
                        "each bot of a grid has its own. Move large settings into files."
                    )
                if key == "field" and member.name in entrants:
                    member = replace(member, name=member.name + IN_FIELD)
                if member.name in entrants:
                    raise InputError(f"two bots would be named {member.name}. Rename one.")
                if len(entrants) == MAX_BOTS:
                    raise InputError(f"a run takes {MAX_BOTS} bots, with its grids and its field.")
                entrants[member.name] = member
    return list(entrants.values())


def table_defaults(config: RunConfig) -> dict[str, Any]:
    """The values that the bots ask for, of table keys that the user does not set.

    A value that an author chose holds only if over half of the user's entries have it, so that
    one odd entry neither sets the table for the others nor puts them out.
    """
    entries = [*config.bots.values(), *(config.field or {}).values()]
    own = [(kind, e) for e in entries if (kind := kind_of_entry(e)) and kind.is_users_own]
    usual = {key: value for kind, e in own for key, value in kind.table_defaults(e).items()}
    votes = Counter(vote for kind, entry in own for vote in kind.table_votes(entry).items())
    return usual | {key: value for (key, value), count in votes.items() if 2 * count > len(own)}


def settled_entry(entry: Entry, group: list[Entrant], fitted: list[dict[str, Any]]) -> Entry:
    """The entry with text where its bots took text, and elsewhere what the text reads as.

    `group` is the entry's bots, and `fitted` the settings that each was given.
    """
    grid: dict[str, Any] = {}
    for setting, values in entry.get("grid", {}).items():
        taken = {
            id(member.swept[setting]): own[setting]
            for member, own in zip(group, fitted, strict=True)
        }
        listed = [_settled(value, taken[id(value)]) for _, value in _choices(setting, values)]
        check_distinct(f"{group[0].key}.{group[0].family}.grid.{setting}", listed)
        is_named = isinstance(values, dict)
        grid[setting] = dict(zip(values, listed, strict=True)) if is_named else listed
    entry = entry | {
        key: _settled(entry[key], own) for key, own in fitted[0].items() if key in entry
    }
    return entry | {"grid": grid} if grid else entry


def _settled(given: Any, fitted: Any) -> Any:
    # A bot's name shows the number as given, and not as its annotation converts it.
    return fitted if isinstance(fitted, str | list | dict) else without_spelling(given)
