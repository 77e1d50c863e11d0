"""The files that a bot is made of, copied once so that nothing can change them under a run."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

from tournament.bots.files.search import files_of
from tournament.bots.files.zips import unpacked_for
from tournament.errors import InputError, RunError
from tournament.processes.scratch import Scratch, in_users_terms

MAX_COPIED_BYTES = 16 << 20  # In a run's folder, a larger data file is linked and hashed.


@dataclass(frozen=True)
class Sources:
    """A bot's files. Their names are relative to `root`, with forward slashes."""

    root: Path  # The user's folder. Nothing plays there.
    main: str  # Empty for a program.
    code: dict[str, bytes]
    data: tuple[str, ...]
    large: dict[str, str]  # The SHA-256 of each data file over MAX_COPIED_BYTES.
    executable: tuple[str, ...]
    changed: dict[str, int]  # When each file was last changed, which make goes by.
    withheld: Path | None  # The config file, if the bot must not see the seed in it.
    identity: str  # It changes with the files.
    stored_in: os.PathLike[str] = field(compare=False)
    # For a bot from a zip, the temporary folder that `root` is in. It lasts while this is held.
    unpacked: os.PathLike[str] | None = field(default=None, compare=False)

    @cached_property
    def paths(self) -> frozenset[str]:
        """The paths of its code files in the user's folder."""
        return frozenset(str(self.root / name) for name in self.code)

    def own_path(self, file: str) -> str | None:
        """The user's own path for a code file in a working copy, or None if it is not the bot's."""
        return next((path for path in self.paths if file.endswith(path)), None)

    @property
    def home(self) -> Path:
        """The copy that was made as the run began, from which all other copies are made."""
        return Path(self.stored_in)

    def check_unchanged(self) -> None:
        """All working copies share the large files, and a C library can write to them unseen."""
        for name in self.large:
            if (self.home / name).stat().st_mtime_ns != self.changed[name]:
                path = in_users_terms(str(self.root / name))
                raise RunError(
                    f"a bot wrote to {path}, which all its seats share since it is "
                    "over 16 MiB. Have it open the file for reading only. Your own is unchanged."
                )

    def with_files(self, names: list[str]) -> "Sources":
        if not names:
            return self
        code, data = files_of(self.root, "", names, [])
        code |= self.code
        return _copied(self.root, self.main, code, {*self.data, *data} - code.keys(), self.withheld)


# Entries and the runs of a sweep often have the same files, which may be gigabytes.
_copies: WeakValueDictionary[str, Sources] = WeakValueDictionary()


def gather(
    root: Path,
    main: str,
    listed: Iterable[str],
    hashes: dict[str, str],
    settings: Iterable[str],
    withheld: Path | None,
) -> Sources:
    """A bot's file, the modules that it imports, and the files that it or its entry names."""
    for name in hashes:
        if not (root / name).is_file():
            raise InputError(
                f"{root / name} is missing. Put the file there (SHA-256 {hashes[name]})."
            )
    code, data = files_of(root, main, listed, settings)
    sources = _copied(root, main, code, data, withheld and withheld.resolve())
    for name, expected in hashes.items():
        if (sources.large.get(name) or sha256_of(root / name)) != expected:
            raise InputError(
                f"{root / name} is not the file that the run used (SHA-256 {expected})."
            )
    return sources


def _copied(
    root: Path, main: str, code: dict[str, bytes], data: set[str], withheld: Path | None
) -> Sources:
    if withheld is not None:
        data = {name for name in data if (root / name).resolve() != withheld}
    stats = {name: (root / name).stat() for name in sorted({*code, *data})}
    marks = [(name, stat.st_size, stat.st_ctime_ns) for name, stat in stats.items()]
    whole = repr((root, main, sorted(code.items()), marks, withheld))
    identity = hashlib.sha256(whole.encode()).hexdigest()[:12]
    if known := _copies.get(identity):
        return known
    originals = Sources(
        root,
        main,
        code,
        tuple(sorted(data)),
        large={},
        executable=tuple(name for name, stat in stats.items() if stat.st_mode & 0o100),
        changed={name: stat.st_mtime_ns for name, stat in stats.items()},
        withheld=withheld,
        identity=identity,
        stored_in=root,
        unpacked=unpacked_for(root),
    )
    scratch = Scratch()
    try:
        lay_out(originals, scratch.path)
    except OSError as error:
        raise InputError(
            f"cannot copy the files of {root / main} to {scratch.path}: {error.strerror}. "
            "TMPDIR chooses that place."
        ) from None
    large = [name for name in originals.data if stats[name].st_size > MAX_COPIED_BYTES]
    sums = {name: sha256_of(scratch.path / name) for name in large}
    _copies[identity] = sources = replace(originals, large=sums, stored_in=scratch)
    return sources


def lay_out(sources: Sources, home: Path, large_from: Path | None = None) -> list[Path]:
    """Copy the files to `home`, and list the copies. Large ones may be links into `large_from`."""
    copies = []
    home.mkdir(parents=True, exist_ok=True)
    for name in (*sources.code, *sources.data):
        target = home / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if large_from is not None and name in sources.large:
            target.symlink_to((large_from / name).resolve())
            continue
        if name in sources.code:
            target.write_bytes(sources.code[name])
        else:
            shutil.copyfile(sources.home / name, target)
        if name in sources.executable:
            target.chmod(target.stat().st_mode | 0o111)
        os.utime(target, ns=(sources.changed[name],) * 2)
        copies.append(target)
    return copies


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
