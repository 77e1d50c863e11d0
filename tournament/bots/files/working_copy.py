"""The copy of its files that a Python bot plays in."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from tournament.bots.files.lookups import Lookup, lacking
from tournament.bots.files.search import may_be_sibling
from tournament.bots.files.sources import Sources, lay_out
from tournament.processes.scratch import mirror_in

_MOST_LOOKUPS = 10_000
_SYSTEM = "/proc/", "/sys/", "/dev/", "/etc/", "/run/"


class WorkingCopy:
    """A bot's files in a scratch folder, with a list of what it has looked for there.

    Large files are links to the run's one copy of them, until the bot writes to one.
    """

    current: ClassVar["WorkingCopy | None"] = None  # Whose folder the process is working in.

    def __init__(self, sources: Sources, scratch: os.PathLike[str]) -> None:
        self._sources, self._scratch = sources, scratch  # The folder lasts while it is held.
        self._top = os.path.realpath(scratch)
        self.folder = mirror_in(Path(self._top), sources.root)
        lay_out(sources, self.folder, large_from=sources.home)
        self._working_in = str(self.folder)
        self._seen: set[Lookup] = set()
        self.untold: list[Lookup] = []  # The lookups that `take_lookups` has yet to give.
        self._fetches = False
        self.temporary: set[str] = set()  # Files and folders that `tempfile` made for the bot.

    def holds(self, path: str) -> bool:
        return path.startswith(self._top + os.sep)

    def enter(self) -> None:
        if WorkingCopy.current is not self:
            WorkingCopy.current = self
            with suppress(OSError):  # The bot may have removed it.
                os.chdir(self._working_in)

    def move_to(self, folder: str) -> None:
        if os.path.isdir(folder):
            self._working_in = os.path.abspath(folder)

    @contextmanager
    def fetching(self) -> Iterator[set[Lookup]]:
        """Meanwhile what it looks for is brought from the user's folder. Gives all its lookups."""
        self._fetches = True
        try:
            yield self._seen
        finally:
            self._fetches = False
            self.untold = [lookup for lookup in self.untold if lookup.version]

    def take_lookups(self) -> list[Lookup]:
        """The lookups that are new since the last call."""
        untold, self.untold = self.untold, []
        return untold

    def look_for(self, path: str, pattern: str, is_direct: bool) -> None:
        """Note a path that the bot asked for, or a glob pattern that it tried in that folder."""
        if not self.holds(os.path.abspath(path)):
            return
        for lookup in self._lookups(path, pattern, is_direct):
            if self._note(lookup) and self._fetches and os.path.isabs(lookup.pattern):
                self._fetch(lookup)

    def _lookups(self, path: str, pattern: str, is_direct: bool) -> list[Lookup]:
        places = [os.path.abspath(path).removeprefix(self._top)]
        if not os.path.isabs(path) and not pattern:
            places.append(path)  # Its author may have meant the folder that the run started in.
        patterns = (os.path.join(glob.escape(place), pattern).rstrip("/") for place in places)
        return [Lookup(each, is_direct) for each in patterns]

    def _note(self, lookup: Lookup) -> bool:
        is_new = lookup not in self._seen and len(self._seen) < _MOST_LOOKUPS
        if is_new:
            self._seen.add(lookup)
            self.untold.append(lookup)
        return is_new

    def forget_lookup(self, folder: str) -> None:
        """A bot that asks after a folder and then makes it wants nothing from the user's."""
        asked = {*self._lookups(folder, "", True), *self._lookups(folder, "", False)}
        self._seen -= asked
        self.untold = [lookup for lookup in self.untold if lookup not in asked]

    def note_reading(self, path: str) -> None:
        """A file outside the copy cannot be kept from changing, so its version is noted."""
        whole = os.path.abspath(path)
        is_own = self.holds(whole) or not self.temporary.isdisjoint([whole, os.path.dirname(whole)])
        if not is_own and not whole.startswith(_SYSTEM) and os.path.isfile(whole):
            facts = os.stat(whole)
            self._note(Lookup(whole, True, f"{facts.st_size} {facts.st_mtime_ns}"))

    def may_hold_module(self, name: str) -> bool:
        return may_be_sibling(name) and f"{name}.py" != self._sources.main

    def _fetch(self, lookup: Lookup) -> None:
        for name in lacking(self._sources, [lookup])[0]:
            if not os.path.lexists(self.folder / name):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._sources.root / name, self.folder / name)

    def prepare_to_write(self, path: str) -> None:
        target = Path(os.path.abspath(path))
        if not self.holds(str(target)):
            return
        with suppress(OSError):  # Then the bot's own call will fail, and say why.
            target.parent.mkdir(parents=True, exist_ok=True)  # A copy has no empty folders.
            large = target.resolve()
            if target.is_symlink() and large.is_relative_to(self._sources.home.resolve()):
                target.unlink()
                shutil.copy2(large, target)
