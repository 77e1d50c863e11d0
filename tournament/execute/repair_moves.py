"""Mending the ledger from the saved moves, and the saved moves from the ledger."""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from tournament.cluster.pools import Pool
from tournament.errors import RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.from_moves import MovePlayer
from tournament.execute.replaying import chosen, for_replay, replay
from tournament.records.rows import Results, Rows, differing, hands_dealt, joined
from tournament.records.words import counted
from tournament.store.ledger import read_segment, segments, write_segment
from tournament.store.moves import (
    Moves,
    move_files,
    moves_path,
    read_moves,
    set_aside,
    sound_segment,
    write_moves,
)
from tournament.worker.job import Job

Warn = Callable[[str], None]


def restore_ledger(job: Job, run: Path, warn: Warn) -> None:
    """Write again each lost or damaged segment whose moves give its rows. `run` must be locked."""
    player = MovePlayer(replace(job, recorded=range(0)), run)
    for first, path in move_files(run).items():
        if sound_segment(run, first) is not None:
            continue
        try:
            moves = read_moves(run, first)
            player.play_checked(moves)
        except RunError:
            set_aside(path)
        else:
            warn(f"the ledger's rows from {first:,} on were lost, and are restored from {path}.")
            write_segment(run, first, moves.batch)


def damaged_moves(run: Path, below: int = sys.maxsize) -> dict[int, str]:
    """What is wrong with the moves of each segment that needs them mended."""
    found = {}
    for first in (first for first in segments(run) if first < below):
        try:
            read_moves(run, first)
        except RunError as error:
            found[first] = str(error)
    return found


def _played_again(job: Job, pool: Pool, batch: Results, listener: Listener) -> list[bytes | None]:
    """The log of each row that plays as it did."""
    saved, logs = chosen(batch, np.ones(len(batch), bool)), list[bytes | None]()
    length = int(saved.rows["hands"].sum())
    again = for_replay(job, range(0))
    with closing(replay(again, pool, [saved], length, listener, "Recording")) as results:
        for old, played in results:
            differs = differing(played.batch.rows, old.rows)
            logs += [None if d else log for d, log in zip(differs, played.moves, strict=True)]
    logs.reverse()
    return [logs.pop() if hands else b"" for hands in batch.rows["hands"]]


def lost_words(rows: Rows) -> str:
    """Which moves those of these rows are."""
    first, last = rows["block"][[0, -1]]
    blocks = f"block {first}" if first == last else f"blocks {first} to {last}"
    return f"the moves of {counted(hands_dealt(rows), 'hand')}, in {blocks}"


def _damage_words(damages: list[str], waits: bool) -> str:
    """One warning for all, since a long run has thousands of files."""
    first, *rest = damages
    words = [first]
    if rest:
        words.append(f"Moves are lost or damaged in {counted(len(rest), 'other file')} too.")
    if not waits:
        words.append("They are recorded again." if rest else "Its moves are recorded again.")
    return " ".join(words)


def repair_moves(
    job: Job, run: Path, pool: Callable[[], Pool], listener: Listener, below: int = sys.maxsize
) -> None:
    """Record damaged moves again, or else mark them as lost. The ledger is whole up to `below`."""
    if not job.keeps_moves:
        return
    lost, saved = [], segments(run)
    if damaged := damaged_moves(run, below):
        listener.warn(_damage_words(list(damaged.values()), job.waits))
    for first in damaged:
        batch = read_segment(saved[first])
        if job.waits:
            set_aside(moves_path(run, first))
            moves = Moves(batch, [None if hands else b"" for hands in batch.rows["hands"]])
        else:
            moves = Moves(batch, _played_again(job, pool(), batch, listener))
        write_moves(run, first, moves)
        lost.append(moves.lost)
    if any(map(len, lost)):
        cause = (
            "a bot that waits is never asked twice" if job.waits else "they did not play the same"
        )
        listener.warn(f"{lost_words(joined(lost))}, are lost: {cause}. The results stand.")
