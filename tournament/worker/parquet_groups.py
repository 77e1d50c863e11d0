"""A result's packed hands as Parquet, in groups that are each ready to be a file."""

from collections.abc import Iterator

import polars as pl

from tournament.store.hand_schema import FILE_BYTES, to_parquet
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job
from tournament.worker.spool import Form, HandGroup
from tournament.worker.tasks import Played


def parquet_groups(job: Job, played: Played) -> Iterator[HandGroup]:
    rows = played.batch.rows
    frames: list[pl.DataFrame] = []
    hands = size = 0
    for group, owners in played.hand_groups():
        if frames and size + group.packed_bytes > FILE_BYTES:
            yield HandGroup(Form.PARQUET, hands, size, to_parquet(pl.concat(frames)))
            frames, hands, size = [], 0, 0
        frames.append(frame_of(job, group.packed(), rows["block"][owners], rows["matchup"][owners]))
        hands, size = hands + group.hands, size + group.packed_bytes
    if frames:
        yield HandGroup(Form.PARQUET, hands, size, to_parquet(pl.concat(frames)))
