"""The mark that a folder gets once people have been shown hands that its seed dealt.

Whoever has seen them could write a bot that knows the cards. The mark is a file for each seed, and
only its name counts, so no damage to its text can lift it.
"""

from pathlib import Path

from tournament.errors import RunError
from tournament.store.files import failure_words, write_whole
from tournament.store.sweep import is_sweep

_NAME = "seed_{}.txt"
_TEXT = b"Hands of this seed have been handed out, so no changed entry is rated on its deals.\n"


def _marks(folder: Path) -> list[Path]:
    """The runs of a sweep share their seed, so the sweep's folder has the mark too."""
    folder = folder.resolve()
    homes = [folder, folder.parent] if is_sweep(folder.parent) else [folder]
    return [home / "handed_out" for home in homes]


def mark_handed_out(folder: Path, seed: int) -> None:
    """Call this before any hand leaves the folder. Raises RunError."""
    try:
        for marks in _marks(folder):
            if not (mark := marks / _NAME.format(seed)).exists():
                marks.mkdir(exist_ok=True)
                write_whole(mark, _TEXT)
    except OSError as error:
        cause = failure_words(error, folder)
        raise RunError(f"cannot note in {folder} that its hands are handed out: {cause}.") from None


def is_handed_out(folder: Path, seed: int) -> bool:
    return any((marks / _NAME.format(seed)).exists() for marks in _marks(folder))


def has_handed_out(folder: Path) -> bool:
    """Whether hands of any seed have been."""
    return any(marks.exists() for marks in _marks(folder))
