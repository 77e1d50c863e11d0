"""A session's matches as the engine plays them.

Each is the first seating of a duplicate match, and no other seating is played. The engine leaves
numbers free for those, so its number for a hand is the session's times the seats.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from engine_ext.bindings.values import HAND_LAYOUT, PackedHands
from engine_ext.bots.native_bot import NativeBot
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.table_runner import TableRunner
from tournament.records.blocks import Blocks
from tournament.records.rows import Rows
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job


def own_number(job: Job, number: int) -> int:
    """The session's number for a hand that the engine has named. -1, for no hand, stays so."""
    return number // job.places


class Replayed(NamedTuple):
    """The start of a match, as a run keeps it."""

    row: Rows
    hands: list[pl.DataFrame]
    leaks: bytes


class Matches:
    """Plays a session's hands, which are given by its own numbers. `job` is for the engine."""

    def __init__(self, job: Job) -> None:
        self.seats, blocks = job.places, job.blocks
        self.job = replace(
            job,
            dealing=replace(job.dealing, duplicate=True),
            blocks=Blocks(blocks.length * self.seats, blocks.match_size * self.seats, 1),
        )
        self._pieces: list[PackedHands] = []
        self._replayer = self.job.replayer(self._pieces.append)

    def play(
        self, runner: TableRunner, hands: range, recorded: range, moves: bytes | None = None
    ) -> bytes:
        """`hands` are a match, or the start of one."""
        numbers = [n * self.seats for n in (hands.start, hands.stop, recorded.start, recorded.stop)]
        first, end, low, high = numbers
        lineup = range(self.seats)
        return runner.play(lineup, first, end, low, high, 0, {}, seatings=range(1), moves=moves)

    def _frame(self, piece: PackedHands, block: int) -> pl.DataFrame:
        count = len(piece.hands) // np.dtype(HAND_LAYOUT).itemsize
        frame = frame_of(self.job, piece, np.full(count, block), np.zeros(count, np.int64))
        return frame.with_columns(pl.col("hand") // self.seats)

    def replay(self, block: int, hands: range, recorded: range, moves: bytes) -> Replayed:
        result = self.play(self._replayer, hands, recorded, moves)
        request = np.array([block, 0, len(hands), *range(self.seats)], np.int64)
        pieces = [*self._pieces, self._replayer.recorder.take()]
        self._pieces.clear()
        frames = [self._frame(piece, block) for piece in pieces if piece.hands]
        row = np.frombuffer(request.tobytes() + result, self.job.row_type)
        return Replayed(row, frames, self._replayer.leaks if self.job.counts_leaks else b"")

    def names_by_chair(self, first: int) -> list[str]:
        """Who sits where in the match that starts with this hand. A trial hand shows that."""
        job = replace(self.job, dealing=replace(self.job.dealing, estimator=None))
        runner = job.runner([NativeBot("folder", {}, False)] * self.seats, CallSlot(), None)
        self.play(runner, range(first, first + 1), range(first, first + 1))
        names: list[str] = self._frame(runner.recorder.take(), 0)["bots"][0].to_list()
        return names
