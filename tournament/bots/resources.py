"""What a bot asks of the worker that plays it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tournament.config import checks
from tournament.errors import InputError

DEFAULT_CONCURRENCY = 16
MAX_CONCURRENCY = 4096


@dataclass(frozen=True)
class Resources:
    """The cores, GPUs and bytes of memory that a bot needs."""

    cpus: int = 1
    gpus: float = 0
    memory: int = 0
    concurrency: int | None = None  # How many of its calls may be open at once, if it waits.

    @property
    def needs_special_node(self) -> bool:
        """Whether it asks for more than any machine is sure to have."""
        return replace(self, concurrency=None) != Resources()

    def __str__(self) -> str:
        parts = [f"{self.cpus} CPUs" if self.cpus > 1 else "1 CPU"]
        if self.gpus:
            parts.append(f"{self.gpus:g} GPUs" if self.gpus > 1 else f"{self.gpus:g} GPU")
        if self.memory:
            parts.append(f"{self.memory / 1e9:g} GB of memory")
        return " and ".join(parts)


def read_resources(key: str, value: Any) -> Resources:
    keys = {"cpus": checks.whole(1, 1024), "gpus": checks.number(0, 1024), "memory": checks.size}
    keys["concurrency"] = checks.whole(1, MAX_CONCURRENCY)
    resources = Resources(**checks.record(key, value or {}, keys))
    if resources.gpus > 1 and resources.gpus % 1:
        raise InputError(f"{key}.gpus must be whole, or a share of one, not {resources.gpus:g}.")
    return resources


def for_all(each: Iterable[Resources]) -> Resources:
    """A worker holds every bot at once, and runs one at a time."""
    asked = [Resources(), *each]
    return Resources(
        max(one.cpus for one in asked),
        max(one.gpus for one in asked),
        sum(one.memory for one in asked),
    )
