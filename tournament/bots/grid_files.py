"""A pattern in a grid, such as `ckpt/*.pt`, which stands for the files that fit it."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from tournament.bots.entry_files import matching
from tournament.errors import InputError, quoted


def is_pattern(value: object) -> bool:
    return isinstance(value, str) and glob.escape(value) != value


def files_by_name(
    label: str, pattern: str, home: Path | None, others: Iterable[Path]
) -> dict[str, str]:
    """The paths that fit, in natural order, from the first folder that has any.

    `home` is the bot's own folder, which is tried first. A path within it is relative to it.
    """
    given = [home, *others] if home else others
    folders = list(dict.fromkeys(Path(os.path.abspath(folder)) for folder in given))
    for folder in folders:
        if matches := sorted(matching(folder, pattern), key=_natural_order):
            paths = [Path(os.path.abspath(folder / match)) for match in matches]
            return {
                _name(pattern, match): str(_as_the_bot_finds(path, home))
                for match, path in zip(matches, paths, strict=True)
            }
    places = " or ".join(map(str, folders))
    raise InputError(f"{label}: no file matches {quoted(pattern)} in {places}.")


def _natural_order(path: Path) -> list[str | int]:
    """So that step_9 comes before step_10."""
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _name(pattern: str, match: Path) -> str:
    """The parts that the pattern leaves open. So no name changes when another file is added."""
    parts = Path(os.path.expanduser(pattern)).parts
    open_parts = [index for index, part in enumerate(parts) if is_pattern(part)]
    name = "/".join(match.parts[open_parts[0] : open_parts[-1] + 1])
    suffix = Path(parts[open_parts[-1]]).suffix
    return name if is_pattern(suffix) else name.removesuffix(suffix)


def _as_the_bot_finds(path: Path, home: Path | None) -> Path:
    return path.relative_to(home) if home and path.is_relative_to(home) else path
