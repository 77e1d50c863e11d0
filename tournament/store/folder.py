"""Making and locking a run's folder, and saving all that it takes to repeat the run."""

import errno
import fcntl
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from tournament.bots.files.sources import Sources, lay_out
from tournament.bots.spec import NO_FILES, BotSpec
from tournament.config.schema import RunConfig
from tournament.config.yaml_file import saved_config
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.store.checksums import save_checksums
from tournament.store.exploit import RESULT, is_exploit
from tournament.store.files import write_whole
from tournament.store.manifest import read_manifest
from tournament.store.outcome import resume_command
from tournament.store.sweep import SWEEP_TABLE, is_sweep


def _is_unfinished(folder: Path) -> bool:
    if is_sweep(folder):
        return not (folder / SWEEP_TABLE).exists()
    if is_exploit(folder):
        return not (folder / RESULT).exists()
    try:
        return read_manifest(folder).status != "complete"
    except InputError:
        return False


def check_unused(out: Path) -> None:
    try:
        if os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
            message = f"out: {out} already exists. A run never overwrites: pick a new folder."
            if _is_unfinished(out):
                message += f" Or finish the run that is there: {resume_command(out)}"
            raise InputError(message)
    except OSError as error:
        raise InputError(f"out: cannot use {out}: {error.strerror}.") from None


def claim_folder(out: str | None, name: str) -> Path:
    """Make the folder asked for, or else a new one under runs/."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{_file_name(name)}"
    for attempt in count(1):
        path = Path(out) if out else Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            if out:
                check_unused(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.mkdir(exist_ok=bool(out))
            return path
        except OSError as error:
            if out or not path.exists():
                is_file = os.path.isfile(error.filename)
                cause = f"{error.filename} is a file" if is_file else error.strerror
                raise InputError(f"out: cannot make {path}: {cause}.") from None
    raise AssertionError


@contextmanager
def locked(run: Path) -> Iterator[None]:
    """Hold the folder's lock. The system lets go of it when the process ends in any way."""
    try:
        file = (run / ".lock").open("a+")
    except OSError as error:
        raise InputError(f"cannot write in {run}: {error.strerror}.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another process is writing {run}. Stop it, or wait for it to end."
            ) from None
        except OSError as error:
            # These mean a file system without locks, which must still hold runs.
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
        yield


def save_inputs(run: Path, config: RunConfig, entries: dict[tuple[str, str], BotSpec]) -> None:
    """`entries` has a bot for each entry that is the user's own, by its key and its name."""
    try:
        (run / "blocks").mkdir()  # Of two runs that found the folder empty, only one gets by.
    except FileExistsError:
        raise InputError(f"out: another run has just taken {run}. Pick a new folder.") from None
    (run / "bots").mkdir()
    content = asdict(config)
    homes: dict[str, Sources] = {}
    copies: list[Path] = []
    for (key, name), bot in entries.items():
        if bot.sources == NO_FILES:
            continue
        home = next((home for home, sources in homes.items() if sources == bot.sources), None)
        if home is None:
            home = _free_name(name, homes)
            homes[home] = bot.sources
            # A large file gets a link instead, and its checksum is in the config.
            # One from a zip has nothing to link to.
            large_from = None if bot.sources.unpacked else bot.sources.root
            copies += lay_out(bot.sources, run / "bots" / home, large_from)
        content[key][name] = bot.saved_entry(f"bots/{home}", content[key][name].get("grid", {}))
    for copy in copies:
        with copy.open("rb") as file:
            os.fsync(file.fileno())
    del content["out"], content["progress"]
    if FORMATS[config.format["name"]].facts.has_events:
        del content["hands"]
    saved = {key: value for key, value in content.items() if value is not None}
    save_checksums(run, saved, copies)
    save_config(run, saved)  # Last, since a run that has it can be resumed.


def save_config(run: Path, config: dict[str, Any]) -> None:
    write_whole(run / "config.yaml", saved_config(config))


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)[:40]


def _free_name(name: str, taken: Collection[str]) -> str:
    stem, used = _file_name(name), set(map(str.casefold, taken))
    names = (stem if copy == 1 else f"{stem}-{copy}" for copy in count(1))
    return next(free for free in names if free.casefold() not in used)


def file_names(bots: Iterable[str]) -> dict[str, str]:
    """For each bot, one that is safe and its own."""
    names: dict[str, str] = {}
    for bot in bots:
        names[bot] = _free_name(bot, names.values())
    return names


def log_paths(run: Path, bots: Iterable[str]) -> dict[str, Path]:
    """Where what each bot prints is kept."""
    return {bot: run / "logs" / f"{name}.log" for bot, name in file_names(bots).items()}
