"""From the hands that workers send, packed or encoded, to frames and to the run's files."""

import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine_ext.bindings.values import PackedHands
from tournament.store.hand_writer import RecordedHands
from tournament.store.hands import row_numbers
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job
from tournament.worker.spool import Form, HandGroup
from tournament.worker.tasks import Played

JOINED_BYTES = 1 << 20  # Of small tasks' packed hands. A frame takes 2 ms, however few it has.


class _Placed(NamedTuple):
    """A group, with the ledger's row of each of its hands, and whether each is kept."""

    group: HandGroup
    rows: NDArray[np.int64]
    is_kept: NDArray[np.bool_]


def _placed(job: Job, played: Played, is_kept: NDArray[np.bool_] | None) -> Iterator[_Placed]:
    """The groups that have any hand of the rows that are kept. A row that was given up has none."""
    rows = played.batch.rows
    is_kept = rows["hands"] > 0 if is_kept is None else is_kept & (rows["hands"] > 0)
    if not played.recorded[is_kept].any():
        return
    numbers = row_numbers(rows, job.pairing.matchups)
    for group, owners in played.hand_groups():
        if (is_wanted := is_kept[owners]).any():
            yield _Placed(group, numbers[owners], is_wanted)


def _frame(job: Job, placed: list[_Placed]) -> pl.DataFrame:
    """The kept hands of one Parquet group, or of any number of packed ones."""
    if placed[0].group.form == Form.PARQUET:
        hands = pl.read_parquet(io.BytesIO(placed[0].group.content))
    else:
        buffers = zip(*(each.group.packed() for each in placed), strict=True)
        packed = PackedHands(*map(bytearray().join, buffers))
        rows = np.concatenate([each.rows for each in placed])
        hands = frame_of(job, packed, *np.divmod(rows, job.pairing.matchups))
    is_kept = np.concatenate([each.is_kept for each in placed])
    return hands if is_kept.all() else hands.filter(is_kept)


def recorded_frames(
    job: Job, played: Played, is_kept: NDArray[np.bool_] | None = None
) -> Iterator[pl.DataFrame]:
    """The hands of the rows that are kept, a group at a time."""
    return (_frame(job, [placed]) for placed in _placed(job, played, is_kept))


class Recording:
    """Gives results' hands to the run's files. Parquet is decoded only to leave hands out."""

    def __init__(self, job: Job, hands: RecordedHands) -> None:
        self._job, self._hands = job, hands
        self._packed: list[_Placed] = []
        self._bytes = 0

    def add(self, played: Played, is_kept: NDArray[np.bool_]) -> None:
        for placed in _placed(self._job, played, is_kept):
            group = placed.group
            if group.form != Form.PARQUET:
                self._packed.append(placed)
                self._bytes += group.packed_bytes
                if self._bytes >= JOINED_BYTES:
                    self._unpack()
                continue
            self._unpack()
            if placed.is_kept.all():
                self._hands.add_parquet(group.content, placed.rows)
            else:
                self._hands.add(_frame(self._job, [placed]))

    def _unpack(self) -> None:
        if self._packed:
            hands, self._packed, self._bytes = _frame(self._job, self._packed), [], 0
            self._hands.add(hands)

    def save(self) -> None:
        self._unpack()
        self._hands.save()
