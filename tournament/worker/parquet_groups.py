"""A result's packed hands as Parquet, in groups that are each ready to be a file."""

from collections.abc import Iterator

from tournament.store.hand_schema import FILE_BYTES, to_parquet
from tournament.store.parquet_join import joined_parquet
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job
from tournament.worker.spool import Form, HandGroup
from tournament.worker.tasks import Played


def parquet_groups(job: Job, played: Played) -> Iterator[HandGroup]:
    rows = played.batch.rows
    contents: list[bytes] = []
    hands = size = 0
    for group, owners in played.hand_groups():
        if contents and size + group.packed_bytes > FILE_BYTES:
            yield HandGroup(Form.PARQUET, hands, size, joined_parquet(contents))
            contents, hands, size = [], 0, 0
        frame = frame_of(job, group.packed(), rows["block"][owners], rows["matchup"][owners])
        contents.append(to_parquet(frame))
        hands, size = hands + group.hands, size + group.packed_bytes
    if contents:
        yield HandGroup(Form.PARQUET, hands, size, joined_parquet(contents))
