"""shown.moves: the moves of the few rows whose hands the report shows.

Those are the rows with the biggest pots, and the first with each error of each bot. The file is
laid out as one of saved moves, and is written before the ledger gets its rows.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from tournament.errors import RunError
from tournament.records.rows import Results, joined_results
from tournament.stats.biggest_pots import POTS_SHOWN, leading
from tournament.stats.faults import Faults
from tournament.stats.rates import Flags
from tournament.store.moves import FILE_BYTES, Moves, read_move_file, set_aside, write_move_file

SHOWN_MOVES = "shown.moves"


def read_shown_moves(run: Path) -> Moves | None:
    """None if the file is missing or damaged. The report then makes do with the recorded hands."""
    with suppress(RunError):
        return read_move_file(run / SHOWN_MOVES)
    return None


def check_shown_moves(run: Path) -> None:
    """Raises RunError if the file is damaged. Many runs have none."""
    if (run / SHOWN_MOVES).exists():
        read_move_file(run / SHOWN_MOVES)


def drop_damaged_shown_moves(run: Path, warn: Callable[[str], None]) -> None:
    """No result depends on the file, so no block is played again for it."""
    try:
        check_shown_moves(run)
    except RunError as error:
        set_aside(run / SHOWN_MOVES)
        warn(f"{error} It is set aside, so the report may lack some of the biggest pots.")


def _picked(moves: Moves, is_picked: Flags) -> Moves:
    rows = moves.batch.rows[is_picked]
    keys = set(rows[["block", "matchup"]].tolist()) if moves.batch.incidents else set()
    incidents = [each for each in moves.batch.incidents if each.message and each.row in keys]
    return Moves(Results(rows, incidents), [moves.logs[n] for n in np.flatnonzero(is_picked)])


def _shown(moves: Moves) -> Moves:
    rows, faults = moves.batch.rows, Faults(moves.batch.incidents)
    is_shown = np.zeros(len(rows), bool)
    if firsts := {each.first.row for each in faults.all_errors() if each.first}:
        is_shown[:] = [key in firsts for key in rows[["block", "matchup"]].tolist()]
    is_shown[leading(rows)] = True
    return _picked(moves, is_shown)


class ShownMoves:
    """Takes the rows that a ledger does, and keeps the moves of those that the report will show."""

    def __init__(self, run: Path, row_type: np.dtype[np.void]) -> None:
        self._run, saved = run, read_shown_moves(run)
        self._held = [saved] if saved and saved.batch.rows.dtype == row_type else []
        self._saved = self._contents()
        self._new_bytes = 0

    def _contents(self) -> list[bytes]:
        return [moves.batch.rows.tobytes() for moves in self._held]

    def add(self, batch: Results, logs: list[bytes]) -> None:
        """A row with an empty log is left out, since its bots are built in."""
        if any(logs):
            self._held.append(_picked(Moves(batch, list(logs)), np.array(list(map(bool, logs)))))
            self._new_bytes += sum(map(len, logs)) + batch.rows.nbytes
        if self._new_bytes >= FILE_BYTES:
            self._thin_out()

    def _thin_out(self) -> None:
        if not self._new_bytes:
            return
        batch = joined_results([moves.batch for moves in self._held])
        logs = [log for moves in self._held for log in moves.logs]
        # A row that was played again, to fill a gap in the ledger, takes the place of its first.
        backwards = (batch.rows["block"] << 32 | batch.rows["matchup"])[::-1]
        is_latest = np.zeros(len(batch), bool)
        is_latest[len(batch) - 1 - np.unique(backwards, return_index=True)[1]] = True
        self._held, self._new_bytes = [_shown(_picked(Moves(batch, logs), is_latest))], 0

    def least_pot(self) -> int:
        """A later row has none of the biggest pots, unless its own biggest is more than this."""
        self._thin_out()
        pots = sorted(pot for moves in self._held for pot in moves.batch.rows["top_pot"])
        return int(pots[-POTS_SHOWN]) if len(pots) >= POTS_SHOWN else 0

    def end_at(self, last: tuple[int, int]) -> None:
        """Drop the rows past the one with this block and matchup, where the ledger ends."""
        self._thin_out()
        if self._held:
            keys = self._held[0].batch.rows[["block", "matchup"]].tolist()
            kept = _picked(self._held[0], np.array([key <= last for key in keys], bool))
            self._held = [kept] if len(kept.batch) else []

    def save(self) -> None:
        self._thin_out()
        if self._held and len(self._held[0].batch) and self._contents() != self._saved:
            write_move_file(self._run / SHOWN_MOVES, self._held[0])
            self._saved = self._contents()
