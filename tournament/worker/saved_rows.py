"""A task's result as named pieces of plain bytes, so that it can wait in a run's folder."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from tournament.records.activity import BotTime
from tournament.records.incidents import Incident
from tournament.records.rows import Results
from tournament.worker.job import Job
from tournament.worker.spool import Piece, Spool
from tournament.worker.tasks import Played


@cache
def _layout(row_type: np.dtype[np.void]) -> int:
    return zlib.crc32(json.dumps(row_type.descr).encode())


def to_pieces(played: Played, asked: int) -> Iterator[tuple[str, bytes]]:
    """`asked` is the length of the last row's request. Audits' findings are not kept."""
    batch, hands = played.batch, 0
    for hands, piece in enumerate(played.hands.pieces(), 1):
        yield f"hands {hands}", piece.content
    columns = [batch.rows, played.seconds.astype("<f8"), played.recorded.astype("<i8")]
    body = [*(column.tobytes() for column in columns), *batch.finishes]
    body += [*played.leaks, *played.moves]
    head = {
        "layout": _layout(batch.rows.dtype),
        "asked": asked,
        "sizes": list(map(len, body)),
        "finishes": len(batch.finishes),
        "leaks": len(played.leaks),
        "hands": hands,
        "incidents": list(map(asdict, batch.incidents)),
        "times": {bot: asdict(time) for bot, time in played.times.items()},
    }
    yield "rows", b"".join([json.dumps(head).encode(), b"\n", *body])


def from_pieces(job: Job, pieces: Mapping[str, bytes]) -> tuple[Played, int] | None:
    """What `to_pieces` was given. None if a piece is missing, or the rows have other columns."""
    if "rows" not in pieces:
        return None
    text, _, content = pieces["rows"].partition(b"\n")
    head = json.loads(text)
    names = [f"hands {number + 1}" for number in range(head["hands"])]
    if head["layout"] != _layout(job.row_type) or not all(name in pieces for name in names):
        return None
    ends = pairwise(accumulate(head["sizes"], initial=0))
    rows, seconds, recorded, *rest = (content[start:stop] for start, stop in ends)
    incidents = [Incident(**each) for each in head["incidents"]]
    finishes, rest = rest[: head["finishes"]], rest[head["finishes"] :]
    if bool(leaks := head.get("leaks", 0)) != job.counts_leaks:
        return None
    played = Played(
        Results(np.frombuffer(rows, job.row_type), incidents, finishes),
        np.frombuffer(seconds, "<f8"),
        np.frombuffer(recorded, "<i8"),
        Spool(Piece(pieces[name]) for name in names),
        moves=rest[leaks:],
        leaks=rest[:leaks],
        times={bot: BotTime.from_saved(time) for bot, time in head["times"].items()},
    )
    return played, head["asked"]
