"""Any hand of a run, by its number."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tournament.errors import InputError, RunError
from tournament.execute.differences import bank_advice
from tournament.execute.from_moves import MovePlayer
from tournament.execute.recording import recorded_frames
from tournament.execute.replaying import chosen, for_replay, replay_apart
from tournament.execute.saved_hands import recording_job, records_moves
from tournament.planning.plan import saved_plan
from tournament.planning.sizing import UNLIMITED
from tournament.records.rows import Results, differing
from tournament.records.words import counted
from tournament.store.files import read_frame
from tournament.store.hands import sound_hand_files
from tournament.store.manifest import read_manifest
from tournament.store.moves import FOLDER, move_files, moves_of_row
from tournament.store.person import has_person
from tournament.store.settled import whole_ledger
from tournament.worker.job import Job
from tournament.worker.tasks import Played


def find_hand(folder: Path, number: int) -> dict[str, Any]:
    """A hand as recorded, or else as its block plays again: by its moves, or by the run's bots."""
    for path in sound_hand_files(folder):
        with suppress(RunError):  # A damaged file is as good as none.
            if number in read_frame(path, ["hand"])["hand"]:
                return read_frame(path).row(by_predicate=pl.col("hand") == number, named=True)
    if has_person(folder):
        count = counted(read_manifest(folder).hands_played, "hand")
        raise InputError(f"there is no hand {number}: {folder} has {count}, counted from 0.")
    wanted = range(number, number + 1)
    manifest = read_manifest(folder)
    if move_files(folder) or records_moves(folder):
        job, play = recording_job(folder, wanted), _by_its_moves
    else:
        job, play = for_replay(saved_plan(folder, {"cluster": "local"}).job, wanted), _by_its_bots
        job = replace(job, longest_recorded=UNLIMITED, recorded_per_event=UNLIMITED)
    if number not in range(job.length * job.hand_numbers_each):
        raise InputError(f"there is no hand {number}: {_span(job)}.")
    within, matchup = divmod(number // job.hand_numbers_each, job.pairing.matchups)
    played = play(job, folder, (job.blocks.holding(within), matchup))
    if played is None:
        raise InputError(
            f"hand {number} is not in the run's ledger (status: {manifest.status}). "
            "A matchup that stops early leaves gaps in the numbers."
        )
    frame = next(recorded_frames(job, played), None)
    if frame is None:
        cause = "too few sat in"
        if job.info.format.has_events:
            cause = f"its event had ended, and {_span(job)}"
        raise InputError(f"hand {number} was not dealt: {cause}.")
    return frame.row(0, named=True)


def _by_its_moves(job: Job, folder: Path, row: tuple[int, int]) -> Played | None:
    moves = moves_of_row(folder, *row)
    if moves is None or moves.batch.given_up:
        return None
    if len(moves.lost):
        raise RunError(
            f"hand {job.recorded.start} is lost, with the moves of its block ({row[0]})."
        )
    return MovePlayer(job, folder).play_checked(moves)


def _by_its_bots(job: Job, folder: Path, row: tuple[int, int]) -> Played | None:
    if (saved := _ledger_row(folder, *row)) is None:
        return None
    played = replay_apart(job, saved)
    if differing(played.batch.rows, saved.rows).any():
        advice = (
            f"The run kept its moves, but {folder / FOLDER} is lost."
            if job.keeps_moves
            else "To keep the hands of a bot that does not repeat itself, use record=all or "
            "record=moves."
        )
        raise RunError(
            f"hand {job.recorded.start} was not recorded, and its block ({row[0]}) does not play "
            f"the same again. {advice}{bank_advice(job)}"
        )
    return played


def _span(job: Job) -> str:
    last = job.length - 1
    if job.info.format.has_events:
        return f"the hands of events 0 to {last} start at each multiple of {job.hand_numbers_each}"
    return f"they run from 0 to {last}"


def _ledger_row(folder: Path, block: int, matchup: int) -> Results | None:
    for batch in whole_ledger(folder):
        if found := chosen(
            batch, (batch.rows["block"] == block) & (batch.rows["matchup"] == matchup)
        ):
            return found
    return None
