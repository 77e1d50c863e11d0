"""Any hand of a run, by its number."""

from bisect import bisect_right
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tournament.errors import InputError, RunError
from tournament.execute.plan import UNLIMITED
from tournament.execute.recording import recorded_frame
from tournament.execute.verify import saved_plan
from tournament.execute.worker import play_rows
from tournament.store.files import read_frame
from tournament.store.hands import hand_files
from tournament.store.ledger import read_ledger
from tournament.store.rows import Rows


def recall(folder: Path, number: int) -> dict[str, Any]:
    """A hand as recorded, or else as its block plays again, which runs the run's own bots."""
    for path in hand_files(folder):
        if number in read_frame(path, ["hand"])["hand"]:
            return read_frame(path).row(by_predicate=pl.col("hand") == number, named=True)
    manifest, plan = saved_plan(folder, {})
    job = replace(plan.job, recorded=range(number, number + 1), longest_recorded=UNLIMITED)
    if number not in range(job.hands):
        raise InputError(f"there is no hand {number}: they run from 0 to {job.hands - 1}.")
    within, matchup = divmod(number, job.format.matchups)
    block = bisect_right(range(job.blocks.count), within, key=job.blocks.start) - 1
    row = block * job.format.matchups + matchup
    saved = _ledger_row(folder, row)
    if saved is None:
        raise InputError(f"hand {number} is not in the run's ledger (status: {manifest.status}).")
    played = play_rows(job, range(row, row + 1))
    frame = recorded_frame(job, played)
    if frame is None or not np.array_equal(played.rows[0], saved):
        raise RunError(
            f"hand {number} was not recorded, and its block ({block}) does not play the same "
            "again. To keep the hands of a bot that does not repeat itself, use record=all."
        )
    return frame.row(0, named=True)


def _ledger_row(folder: Path, row: int) -> Rows | None:
    for rows in read_ledger(folder):
        if row < len(rows):
            return np.asarray(rows[row])
        row -= len(rows)
    return None
