"""The copy of its files that a Python bot plays in."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from tournament.bots.files.lookups import Lookup, lacking
from tournament.bots.files.sources import Sources, lay_out
from tournament.processes.scratch import mirror_in

_MOST_LOOKUPS = 10_000


class WorkingCopy:
    """A bot's files in a scratch folder, with a list of what it has looked for there.

    Large files are links to the run's one copy of them, until the bot writes to one.
    """

    current: ClassVar["WorkingCopy | None"] = None  # Whose folder the process is working in.

    def __init__(self, sources: Sources, scratch: os.PathLike[str]) -> None:
        self._sources, self._scratch = sources, scratch
        self._top = os.path.realpath(scratch)
        self.folder = mirror_in(Path(self._top), sources.root)
        lay_out(sources, self.folder, large_from=sources.home)
        self._working_in = str(self.folder)
        self._seen: set[Lookup] = set()
        self._news: list[Lookup] = []
        self._fetches = False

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
            self._news.clear()

    def take_lookups(self) -> list[Lookup]:
        """Those that are new since the last call."""
        news, self._news = self._news, []
        return news

    def look_for(self, path: str, pattern: str, is_direct: bool) -> None:
        """Note a path that the bot asked for, or a glob pattern that it tried in that folder."""
        whole = os.path.abspath(path)
        if not self.holds(whole):
            return
        places = [whole.removeprefix(self._top)]
        if not os.path.isabs(path) and not pattern:
            places.append(path)  # Its author may have meant the folder that the run started in.
        for place in places:
            lookup = Lookup(os.path.join(glob.escape(place), pattern).rstrip("/"), is_direct)
            if lookup not in self._seen and len(self._seen) < _MOST_LOOKUPS:
                self._seen.add(lookup)
                self._news.append(lookup)
                if self._fetches and os.path.isabs(place):
                    self._fetch(lookup)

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
