"""The list of a run's files of hands, which costs no more to save as it grows.

hands.json has the latest entries. Earlier ones are in full *pages*, each of which names the page
before it. A page is named for its content, so that it never changes under a list that names it.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from tournament.store.files import read_sealed, write_sealed

INDEX = "hands.json"
PAGES = "hands_index"  # The folder of the pages.
PAGE_FILES = 256

Entry = dict[str, Any]


def _name(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _page(run: Path, name: str) -> Path:
    return run / PAGES / f"{name}.json"


def read_entries(run: Path) -> list[Entry] | None:
    """None if any part of the list is missing or damaged."""
    content, pages = read_sealed(run / INDEX), []
    while content is not None:
        pages.append(content["files"])
        if (name := content.get("earlier")) is None:
            return [entry for page in reversed(pages) for entry in page]
        content = read_sealed(_page(run, name)) if re.fullmatch("[0-9a-f]{32}", name) else None
        if content is not None and _name(content) != name:
            return None
    return None


class IndexWriter:
    """Writes a list from its start. Until `save`, readers see the list that was there before."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._latest: list[Entry] = []
        self._earlier: str | None = None
        self._stale = set((run / PAGES).glob("*"))

    def _content(self) -> dict[str, Any]:
        return {"earlier": self._earlier, "files": self._latest}

    def add(self, entry: Entry) -> None:
        self._latest.append(entry)
        if len(self._latest) < PAGE_FILES:
            return
        content = self._content()
        path = _page(self._run, _name(content))
        if (found := read_sealed(path)) is None or _name(found) != path.stem:
            path.parent.mkdir(exist_ok=True)
            write_sealed(path, content, indent=None)
        self._stale.discard(path)
        self._earlier, self._latest = path.stem, []

    def save(self) -> None:
        write_sealed(self._run / INDEX, self._content(), indent=None)
        while self._stale:
            self._stale.pop().unlink(missing_ok=True)
