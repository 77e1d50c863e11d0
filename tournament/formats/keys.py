"""A key under `format`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tournament.config.checks import Check


@dataclass(frozen=True)
class Key:
    """A config key that some formats take. A format's YAML file holds its default."""

    meaning: str  # A line for `tournament list`.
    check: Check = lambda _, value: value
    # Takes the place of `check` for a value that may name a file, relative to the folder given.
    read: Callable[[Any, Path], Any] | None = None
