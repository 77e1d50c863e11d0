"""Folders that are put back as they were before each life of a program or an isolated bot."""

import os
import shutil
import stat
import time
from pathlib import Path

from tournament.bots.files.sources import Sources
from tournament.bots.files.tracking import untracked

_CLOCK_TICK = 0.02  # Two writes within one may give a file the same time.

Listing = dict[str, tuple[int, int, int]]  # By name: the mode, the size and the time of change.


def _listing(folder: str, start: str = "") -> Listing:
    """Each folder comes before what is in it."""
    found: Listing = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            facts = entry.stat(follow_symlinks=False)
            if not stat.S_ISDIR(facts.st_mode):
                found[start + entry.name] = facts.st_mode, facts.st_size, facts.st_mtime_ns
                continue
            if facts.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                os.chmod(entry.path, facts.st_mode | stat.S_IRWXU)
            found[start + entry.name] = stat.S_IFDIR, 0, 0
            found |= _listing(entry.path, f"{start}{entry.name}/")
    return found


class Contents:
    """What a folder held once its bot was built or imported, and where each file is kept.

    `home` is where the bot's own files lie in it. What the bot made is copied to `spare`.
    """

    def __init__(self, folder: Path, home: Path, sources: Sources, spare: Path) -> None:
        self.listing = _listing(str(folder))
        self.origins: dict[str, Path] = {}
        own = {str((home / name).relative_to(folder)): name for name in sources.changed}
        made = 0
        for name, (mode, _, changed) in self.listing.items():
            if stat.S_ISREG(mode) and name in own and changed == sources.changed[own[name]]:
                self.origins[name] = sources.home / own[name]
            elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                made += 1
                self.origins[name] = spare / str(made)
                shutil.copyfile(folder / name, self.origins[name], follow_symlinks=False)
        self._settled_at = time.monotonic() + (_CLOCK_TICK if made else 0)

    @untracked()
    def put_in(self, folder: Path) -> None:
        """Remove what is new there, and bring back what has changed or gone."""
        if (wait := self._settled_at - time.monotonic()) > 0:
            time.sleep(wait)
        try:
            now = _listing(str(folder))
        except FileNotFoundError:
            folder.mkdir(exist_ok=True)
            now = _listing(str(folder))
        if now == self.listing:
            return
        for name, facts in reversed(now.items()):
            wanted = self.listing.get(name)
            # A changed file is written over, since the bot may have opened it as it was imported.
            is_file = wanted is not None and stat.S_ISREG(facts[0]) and stat.S_ISREG(wanted[0])
            if facts != wanted and not is_file:
                (os.rmdir if stat.S_ISDIR(facts[0]) else os.unlink)(folder / name)
        for name, facts in self.listing.items():
            if now.get(name) != facts:
                self._bring_back(name, folder / name)

    def _bring_back(self, name: str, target: Path) -> None:
        mode, _, changed = self.listing[name]
        if stat.S_ISDIR(mode):
            target.mkdir()
        elif name in self.origins:
            if target.exists():
                target.chmod(stat.S_IRWXU)
            shutil.copyfile(self.origins[name], target, follow_symlinks=stat.S_ISREG(mode))
            if stat.S_ISREG(mode):
                target.chmod(stat.S_IMODE(mode))
            os.utime(target, ns=(changed, changed), follow_symlinks=False)
