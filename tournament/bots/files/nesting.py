"""Finding a bot's own folder inside the folders, or the zip, that it was sent in."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tournament.bots.files.search import MAX_FILES, is_run
from tournament.bots.files.zips import is_zip, unpacked
from tournament.errors import InputError, quoted

Read = Callable[[Path], dict[str, Any]]  # Gives the entry of the bot in a folder.
# Whether a folder holds a bot: 0, or one of these. Of several, the one with the highest is meant.
Likelihood = Callable[[Path], int]
UNLIKELY, POSSIBLE, SURE = 1, 2, 3


def name_of(path: Path) -> str:
    """What the bot in a folder or a zip is called."""
    return path.stem if path.suffix.lower() == ".zip" else path.name


def nested_entry(path: Path, likelihood: Likelihood, read: Read) -> dict[str, Any]:
    """The entry of the bot in a folder or a zip, however deep it lies. The path is absolute."""
    with unpacked(path) as files:
        home = _home(files.on_disk(path), likelihood)
        entry = nested_entry(home, likelihood, read) if is_zip(home) else read(home)
        return files.entry_as_named(entry)


def _inside(folder: Path) -> list[Path]:
    """The folders and zips that a bot may be in. Links are not followed."""
    try:
        with os.scandir(folder) as items:
            paths = [Path(item) for item in items if not item.is_symlink()]
    except OSError:
        return []
    paths = [path for path in paths if not path.name.startswith((".", "__"))]
    return sorted(path for path in paths if is_zip(path) or _may_hold_bot(path))


def _may_hold_bot(path: Path) -> bool:
    return os.path.isdir(path) and not is_run(path) and not os.path.exists(path / "pyvenv.cfg")


def _home(top: Path, likelihood: Likelihood) -> Path:
    """The least deep folder with a bot, or else with any code, or else the only zip, or `top`."""
    if is_run(top) and not likelihood(top):  # Its copies of the bots lack their settings.
        raise InputError(
            f"{top} holds the results of a run, and is no bot. Enter a bot by its own file. To "
            "play a run's bots again with their settings, run its config.yaml."
        )
    level, unlikely, zips, seen = [top], list[Path](), list[Path](), 0
    while level and (seen := seen + len(level)) <= MAX_FILES:
        chances = {folder: likelihood(folder) for folder in level}
        if (best := max(chances.values())) > UNLIKELY:
            return _only(top, [folder for folder in level if chances[folder] == best])
        unlikely = unlikely or [folder for folder in level if chances[folder]]
        below = [path for folder in level for path in _inside(folder)]
        zips += filter(is_zip, below)
        level = [path for path in below if not is_zip(path)]
    return _only(top, unlikely or zips or [top])


def _only(top: Path, found: list[Path]) -> Path:
    if len(found) > 1:
        first, second = (quoted(str(path.relative_to(top))) for path in found[:2])
        raise InputError(
            f"{top} holds several bots, such as {first} and {second}. Enter one by its path, or "
            "give it a bot.yaml. A pattern such as entries/* enters all that a folder holds."
        )
    return found[0]
