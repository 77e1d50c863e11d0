"""How large a config may be, counted so that no alias, repeated name or grid can multiply it."""

from dataclasses import dataclass
from typing import Any

from tournament.config.as_typed import value_of
from tournament.config.checks import MAX_DEPTH


@dataclass(frozen=True)
class Size:
    """A number of values, and of the characters in their text."""

    values: int = 0
    characters: int = 0

    def __add__(self, other: "Size") -> "Size":
        return Size(self.values + other.values, self.characters + other.characters)

    def exceeds(self, limit: "Size") -> bool:
        return self.values > limit.values or self.characters > limit.characters

    def __str__(self) -> str:
        return f"{self.values:,} values or {self.characters >> 20} MiB of text"


MAX_FILE = Size(100_000, 1 << 20)
MAX_ENTRIES = Size(500_000, 8 << 20)  # Each entry may come from a file of its own.
MAX_SAVED = Size(1_000_000, 16 << 20)  # It holds those entries, and lists their files.
MAX_ROSTER = Size(10_000_000, 128 << 20)  # Each bot of a grid has its own copy of the settings.


def size_of(given: Any) -> Size:
    values = characters = 0
    unseen = [(given, 0)]
    while unseen:
        item, depth = unseen.pop()
        value = value_of(item)
        values += 1
        if isinstance(value, str):
            characters += len(value)
        elif isinstance(value, list) and depth <= MAX_DEPTH:
            unseen += [(inner, depth + 1) for inner in value]
        elif isinstance(value, dict) and depth <= MAX_DEPTH:
            characters += sum(len(str(key)) for key in value)
            unseen += [(inner, depth + 1) for inner in value.values()]
    return Size(values, characters)
