"""The config files that come with the package, and users' own in their place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from tournament.config.checks import one_of
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError

CONFIGS = Path(str(files("tournament.configs")))
FORMAT_GROUPS = ("schedule", "payouts")
GROUPS = ("variant", "limit", "format", *FORMAT_GROUPS, "bots", "cluster", "experiment")


@cache
def shipped(group: str) -> dict[str, Path]:
    """A group's files, by name."""
    return {path.stem: path for path in sorted((CONFIGS / group).glob("*.yaml"))}


_read_once = cache(read_yaml)


def read_shipped(path: Path) -> dict[str, Any]:
    return deepcopy(_read_once(path))


def summary(path: Path) -> str:
    """A file's opening comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return next(line[2:] for line in lines if not line.startswith("# @"))


@contextmanager
def naming(file: Path) -> Iterator[None]:
    """Put the file's name before the message of any InputError."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(file)):
            raise
        raise InputError(f"{file}: {error}") from None


@contextmanager
def reading_choice(key: str, value: Any, folder: Path) -> Iterator[Any]:
    """What a value stands for: a user's YAML file, a shipped one of the key's group, or itself."""
    if isinstance(value, os.PathLike) or str(value).lower().endswith((".yaml", ".yml")):
        path = folder / os.path.expanduser(value)
        with naming(path):
            content = read_yaml(path)
            yield {"name": path.stem} | content if key == "variant" else content
    elif isinstance(value, str):
        group = shipped(key.rpartition(".")[2])
        if value.lower() not in group and os.path.isfile(folder / f"{value}.yaml"):
            raise InputError(f"unknown {key} {value!r}. Did you mean '{value}.yaml'?")
        yield read_shipped(group[one_of(group)(key, value)])
    else:
        yield value
