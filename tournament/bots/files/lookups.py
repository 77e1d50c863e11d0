"""The files that a Python bot looked for in its working copy, set against the user's folder."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tournament.bots.files.search import bounded, files_under
from tournament.bots.files.sources import Sources
from tournament.processes.scratch import in_users_terms


@dataclass(frozen=True)
class Lookup:
    """A bot looked for files that its copy may lack."""

    pattern: str  # For glob, as the bot would have put it in the user's folder.
    is_direct: bool  # The bot's own code asked, and not a library, which may probe any place.
    version: str = ""  # If it is instead a file outside the copy that it read: its size and time.


@dataclass(frozen=True)
class Lookups:
    """A message about what a bot has looked for in play."""

    bot: str
    lookups: tuple[Lookup, ...]


def _found(sources: Sources, lookup: Lookup) -> Iterator[Path]:
    """A folder stands for one of its files, which is all that it takes to make it exist."""
    for match in glob.iglob(lookup.pattern, recursive=True):
        path = Path(os.path.abspath(match))
        if path.is_file():
            yield path
        elif not sources.root.is_relative_to(path) and not _has_folder(sources, path):
            yield from islice(files_under(path), 1)


def _has_folder(sources: Sources, folder: Path) -> bool:
    if not folder.is_relative_to(sources.root):
        return False
    start = f"{folder.relative_to(sources.root).as_posix()}/"
    return any(name.startswith(start) for name in sources.changed)


def lacking(sources: Sources, lookups: Iterable[Lookup]) -> tuple[list[str], list[Path]]:
    """What the user has and the copy lacks: names to copy, and files that are never copied unasked.

    Those are hidden, and may hold secrets, or are not where the bot's folder would have them.
    """
    names, others = set(), set()
    for lookup in (each for each in lookups if not each.version):
        is_relative = not os.path.isabs(lookup.pattern)
        if is_relative and glob.glob(lookup.pattern, root_dir=sources.root):
            continue  # The same lookup by its full path takes care of it.
        for path in bounded(sources.root, _found(sources, lookup)):
            name = Path(os.path.relpath(path, sources.root))
            if "__pycache__" in name.parts or _is_withheld(sources, path):
                continue
            is_apart = is_relative or _is_hidden(name)
            is_kept = name.as_posix() in sources.changed and not is_relative
            if is_apart and lookup.is_direct and not is_kept:
                others.add(path)
            elif not is_apart and not is_kept:
                names.add(name.as_posix())
    return sorted(names), sorted(others)


def _is_hidden(name: Path) -> bool:
    """Whether any part starts with a dot, as the `..` of a path outside the folder does too."""
    return any(part.startswith(".") for part in name.parts)


def _is_withheld(sources: Sources, path: Path) -> bool:
    return sources.withheld is not None and path.resolve() == sources.withheld


def settings_into_copy(
    sources: Sources, settings: dict[str, Any], lookups: Iterable[Lookup]
) -> dict[str, str]:
    """Each setting by whose absolute path the bot read its own folder, as a relative path."""
    read = [Path(lookup.pattern) for lookup in lookups if lookup.version]
    paths = {key: Path(value) for key, value in settings.items() if isinstance(value, str)}
    return {
        key: str(path.relative_to(sources.root))
        for key, path in paths.items()
        if path.is_relative_to(sources.root)
        and not _is_hidden(path.relative_to(sources.root))
        and any(file.is_relative_to(path) for file in read)
    }


def advice_on(bot: str, sources: Sources, apart: list[Path]) -> str:
    """What the user must do about files that are never copied unasked."""
    for path in apart:
        name = Path(os.path.relpath(path, sources.root))
        if name.parts[0] == ".." or not _is_hidden(name):
            return in_users_terms(
                f"the bot {bot} looks for {path}, but works in its own copy of {sources.root}. "
                "The file must be in that folder, and be opened by Path(__file__).parent."
            )
    return advice_to_list(bot, sources, apart)


def advice_to_list(bot: str, sources: Sources, paths: list[Path]) -> str:
    names = [path.relative_to(sources.root).as_posix() for path in paths[:5]]
    listed = ",".join(names) + (",..." if len(paths) > len(names) else "")
    return in_users_terms(
        f"the bot {bot} looks for {paths[0]}, which is not in the run's copy of its files. "
        f"List it in the bot's entry, as in 'bots.{bot}.files=[{listed}]', and start again."
    )
