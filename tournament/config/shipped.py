"""The config files that come with the package."""

from functools import cache
from importlib.resources import files
from pathlib import Path

GROUPS = ("variant", "limit", "format", "bots", "cluster", "experiment")


@cache
def shipped(group: str) -> dict[str, Path]:
    """A group's files, by name."""
    folder = Path(str(files("tournament.configs"))) / group
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def summary(path: Path) -> str:
    """A file's opening comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return next(line[2:] for line in lines if not line.startswith("# @"))
