"""Recording again the hands whose files are lost, damaged, or older than their ledger's rows."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tournament.cluster.pools import Pool
from tournament.execute.bot_messages import Listener
from tournament.execute.from_moves import replay_moves
from tournament.execute.recording import recorded_frames
from tournament.execute.replaying import chosen, for_replay, replay
from tournament.planning.sizing import UNLIMITED
from tournament.records.rows import Results, differing, hands_dealt
from tournament.store.hand_schema import in_schema
from tournament.store.hand_writer import HandWriter, RecordedHands, position_after
from tournament.store.hands import HandFile, Position, row_numbers
from tournament.store.ledger import read_ledger
from tournament.store.migrate import upgraded_unindexed_hands
from tournament.worker.job import Job
from tournament.worker.tasks import Played


@dataclass
class _Gap:
    """The hands that lie between two sound files."""

    start: Position
    stop: Position
    writer: HandWriter
    is_short: bool = False

    @property
    def rows(self) -> range:
        return range(self.start.row, self.stop.row + (1 if self.stop.hand else 0))

    def files(self) -> list[HandFile]:
        self.writer.flush()
        files = self.writer.files or [HandFile(self.start, 0, 0)]
        return [replace(file, is_short=self.is_short) for file in files]


def _count_before(position: Position, rows: NDArray[np.int64], first: Position) -> int:
    """How many hands lie before `position`. They start at `first`, and `rows` has each one's."""
    low, high = rows.searchsorted([position.row, position.row + 1])
    skipped = first.hand if first.row == position.row else 0
    return int(min(high, low + max(position.hand - skipped, 0)))


class _Repairer:
    """Plays the rows of the gaps again, and gives each gap its hands."""

    def __init__(self, job: Job, hands: RecordedHands, gaps: list[_Gap]) -> None:
        self._job, self._hands, self._gaps = job, hands, gaps
        self._position = Position(0, 0)
        self._done = 0  # How many gaps are filled.
        self.lost = self.unchecked = 0  # Rows that did not play the same again.

    def saved_rows(self) -> Iterator[Results]:
        job, matchups = self._job, self._job.pairing.matchups
        recorded_each = -(-job.recorded.stop // matchups // job.hand_numbers_each)  # Of a matchup.
        end = min(self._gaps[-1].rows.stop, (job.blocks.holding(recorded_each - 1) + 1) * matchups)
        starts, stops = np.array([(gap.rows.start, gap.rows.stop) for gap in self._gaps]).T
        for batch in read_ledger(self._hands.run):
            numbers = row_numbers(batch.rows, matchups)
            if numbers[0] >= end:
                return
            gap = starts.searchsorted(numbers, "right") - 1
            yield chosen(batch, (gap >= 0) & (numbers < np.minimum(stops[gap], end)))

    def add(self, saved: Results, played: Played) -> None:
        differs, indexes = differing(played.batch.rows, saved.rows), np.arange(len(saved))
        for is_different, group in groupby(indexes, differs.__getitem__):
            if is_different:
                for index in group:
                    self._keep_unchecked(chosen(saved, indexes == index))
            else:
                for hands in recorded_frames(self._job, played, np.isin(indexes, list(group))):
                    self._write(hands)

    def _keep_unchecked(self, saved: Results) -> None:
        """Keep the old hands of a row that did not play the same again."""
        row, count = int(row_numbers(saved.rows, self._job.pairing.matchups)[0]), 0
        for hands in self._hands.unchecked(range(row, row + 1)):
            self._write(upgraded_unindexed_hands(in_schema(hands)))
            count += len(hands)
        if count >= (hands_dealt(saved.rows) if self._job.recorded.stop == UNLIMITED else 1):
            self.unchecked += 1
            return
        self.lost += 1
        for gap in self._gaps:
            gap.is_short |= row in gap.rows

    def _write(self, hands: pl.DataFrame) -> None:
        rows = row_numbers(hands, self._job.pairing.matchups)
        for gap in self._gaps[self._done :]:
            low, high = (_count_before(at, rows, self._position) for at in (gap.start, gap.stop))
            if low < high:
                gap.writer.add(hands[low:high])
            if high == len(hands):
                break
            gap.writer.flush()
            self._done += 1
        self._position = position_after(self._position, rows)


def repair_hands(
    job: Job, hands: RecordedHands, pool: Callable[[], Pool], listener: Listener
) -> None:
    """Record again each file of hands that is damaged. The ledger must have no gap."""
    stops = [*(file.start for file in hands.files[1:]), Position(job.rows, 0)]
    sound: list[HandFile] = []
    gaps: list[_Gap] = []
    for file, stop in zip(hands.files, stops, strict=False):
        if not file.damage(hands.run):
            sound.append(file)
        elif gaps and gaps[-1].stop == file.start:
            gaps[-1].stop = stop
        else:
            writer = HandWriter(hands.run, job.pairing.matchups, file.start)
            gaps.append(_Gap(file.start, stop, writer))
    if not gaps:
        return
    repairer = _Repairer(job, hands, gaps)
    if length := sum(int(batch.rows["hands"].sum()) for batch in repairer.saved_rows()):
        listener.warn(
            f"hands in {hands.run / 'hands'} that no checksum vouches for are recorded again."
        )
        again = for_replay(job, job.recorded)
        if job.waits:
            results = replay_moves(again, hands.run, repairer.saved_rows())
        else:
            results = replay(again, pool(), repairer.saved_rows(), length, listener, "Recording")
        with closing(results):
            for saved, played in results:
                repairer.add(saved, played)
    mended = [file for gap in gaps for file in gap.files()]
    hands.replace(sorted(sound + mended, key=lambda file: file.start))
    if repairer.unchecked:
        listener.warn(
            f"{repairer.unchecked:,} blocks did not play the same again, and keep their old hands."
        )
    if repairer.lost:
        listener.warn(
            f"{repairer.lost:,} blocks did not play the same again, so their hands are lost."
        )
