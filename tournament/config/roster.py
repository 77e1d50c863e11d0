"""Every bot that a config enters: its grids spelt out, and the field after the candidates."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from tournament.config.bot_files import Entry
from tournament.config.entries import MAX_BOTS
from tournament.config.schema import RunConfig
from tournament.errors import InputError

IN_FIELD = " (field)"  # Ends the name of one that shares it with a candidate.
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Entrant:
    name: str
    key: str  # `bots` or `field`.
    family: str  # Its entry's name there.
    entry: Entry
    swept: dict[str, Any]


def _written(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def members(key: str, family: str, entry: Entry) -> Iterator[Entrant]:
    grid = entry.get("grid", {})
    if (size := math.prod(map(len, grid.values()))) > MAX_BOTS:
        raise InputError(f"{key}.{family}.grid makes {size:,} bots, and a run takes {MAX_BOTS}.")
    fixed = {setting: value for setting, value in entry.items() if setting != "grid"}
    for number, values in enumerate(product(*grid.values()), 1):
        swept = dict(zip(grid, values, strict=True))
        name = f"{family}({','.join(f'{k}={_written(v)}' for k, v in swept.items())})"
        if len(name) > _LONGEST_NAME or not name.isprintable():
            name = f"{family[: _LONGEST_NAME - 5]}({number})"
        yield Entrant(name if grid else family, key, family, fixed | swept, swept)


def roster(config: RunConfig) -> list[Entrant]:
    entrants: dict[str, Entrant] = {}
    for key, entries in {"bots": config.bots, "field": config.field or {}}.items():
        for family, entry in entries.items():
            for member in members(key, family, entry):
                if key == "field" and member.name in entrants:
                    member = replace(member, name=member.name + IN_FIELD)
                if member.name in entrants:
                    raise InputError(f"two bots would be named {member.name}. Rename one.")
                if len(entrants) == MAX_BOTS:
                    raise InputError(f"a run takes {MAX_BOTS} bots, with its grids and its field.")
                entrants[member.name] = member
    return list(entrants.values())
