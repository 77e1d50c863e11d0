"""Removing a run's results, so that it can be played again from the start."""

import shutil
from pathlib import Path

from tournament.store.hand_index import INDEX
from tournament.store.leaks import FOLDER as LEAKS
from tournament.store.moves import FOLDER as MOVES
from tournament.store.pending import remove_pending
from tournament.store.results import remove_tables
from tournament.store.settled import SETTLED
from tournament.store.shown_moves import SHOWN_MOVES
from tournament.store.stand_ins import FOLDER as STAND_INS

_DISCARDED = ".discarded"


def clear_results(folder: Path, keeps_logs: bool = False) -> None:
    """Remove the ledger and all that follows from play. The folder must be locked.

    A kill leaves all of the ledger or none of it, and `resume` drops the hands that it lacks. So
    save any change to the config after this, or old rows could be kept under the new config.
    """
    remove_tables(folder)
    remove_pending(folder)
    if (folder / LEAKS).exists():  # First, so that no new ledger meets the old sums.
        shutil.rmtree(folder / LEAKS)
    tidy(folder)
    (folder / "blocks").rename(folder / _DISCARDED)
    if (folder / MOVES).exists():  # Until they go, `resume` restores the ledger from them.
        (folder / MOVES).rename(folder / _DISCARDED / MOVES)
    (folder / INDEX).unlink(missing_ok=True)
    (folder / SETTLED).unlink(missing_ok=True)
    (folder / SHOWN_MOVES).unlink(missing_ok=True)
    places = [folder / "hands", folder / STAND_INS, *([] if keeps_logs else [folder / "logs"])]
    for place in filter(Path.exists, places):
        shutil.rmtree(place)
    tidy(folder)


def tidy(folder: Path) -> None:
    """Remove what a kill left half done, and make sure of a folder for the ledger."""
    (folder / "blocks").mkdir(exist_ok=True)
    if (folder / _DISCARDED).exists():
        shutil.rmtree(folder / _DISCARDED)
    for name in ("", "blocks", "hands", MOVES, LEAKS, STAND_INS):
        for partial in (folder / name).glob(".*.partial"):
            partial.unlink()
