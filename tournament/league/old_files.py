"""Removing what an earlier update wrote, and nothing that the user has put beside it."""

import os
import shutil
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from tournament.bots.files.sources import sha256_of
from tournament.store.checksums import intact_copies
from tournament.store.folder import log_paths
from tournament.store.logs import remove_log


def remove_logs(folder: Path, bots: Iterable[str]) -> None:
    for path in log_paths(folder, bots).values():
        remove_log(path)


def remove_copies(folder: Path, warn: Callable[[str], object]) -> None:
    """Make way for a new bots/. If it has files that are no copies, it gets another name."""
    if not os.path.lexists(bots := folder / "bots"):
        return
    if bots.is_dir() and not bots.is_symlink():
        for copy in intact_copies(folder):
            copy.unlink()
        files = (path for path in bots.rglob("*") if path.is_file() and not path.is_symlink())
        if all(path.parent.name == "__pycache__" for path in files):
            shutil.rmtree(bots)
            return
    _set_aside(bots, warn)


def spare_edited_config(folder: Path, checksum: str | None, warn: Callable[[str], object]) -> None:
    """`checksum` is that of the config.yaml that the league wrote last."""
    if checksum and (config := folder / "config.yaml").is_file() and sha256_of(config) != checksum:
        _set_aside(config, warn)


def _set_aside(path: Path, warn: Callable[[str], object]) -> None:
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    path.rename(free := next(name for name in names if not os.path.lexists(name)))
    warn(f"each update writes {path} afresh, and does not read it. Your changes are now in {free}.")
