"""From a worker's packed hands to a frame, a column at a time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine_ext.bindings.values import EVENT_KINDS, EVENT_LAYOUT
from tournament.execute.job import Job
from tournament.execute.tasks import Played
from tournament.store.hands import EVENT, SCHEMA

_KINDS = pl.Series(EVENT_KINDS, dtype=pl.Enum(EVENT_KINDS))


def _groups(text: bytearray) -> pl.Series:
    return pl.Series([text[:-1].decode()]).str.split("|").explode()


def _events(played: Played, counts: NDArray[np.int64]) -> pl.Series:
    packed = np.frombuffer(played.hands.events, EVENT_LAYOUT)
    columns = {name: np.ascontiguousarray(packed[name]) for name in ("seat", "amount", "round")}
    events = pl.DataFrame(columns).with_columns(
        hand=pl.Series(np.repeat(np.arange(len(counts)), counts)).set_sorted(),
        kind=_KINDS.gather(packed["kind"].astype(np.uint32)),
        seat=pl.when(pl.col("seat") >= 0).then("seat"),
        cards=_groups(played.hands.event_cards),
    )
    event = pl.struct(field.name for field in EVENT.fields).alias("events")
    return events.select("hand", event).group_by("hand", maintain_order=True).all()["events"]


def recorded_frame(job: Job, played: Played) -> pl.DataFrame | None:
    """None if no hand was recorded."""
    count, seats = int(played.recorded.sum()), len(job.stacks)
    if not count:
        return None
    table = np.frombuffer(played.hands.hands, np.int64).reshape(count, -1)
    number, deal, button, pot, event_counts = table[:, :5].T.copy()
    bots, stacks, payouts, scores = np.hsplit(table[:, 5:], [seats, 2 * seats, 3 * seats])
    matchup = np.repeat(played.batch.rows["matchup"], played.recorded)
    held = _groups(played.hands.held_cards).reshape((count, seats + 1))
    columns = {
        "hand": number * job.format.matchups + matchup,
        "block": np.repeat(played.batch.rows["block"], played.recorded),
        "matchup": matchup,
        "deal": deal,
        "button": button,
        "bots": pl.Series(list(job.bots)).gather(bots.ravel()).reshape((count, seats)),
        "stacks": stacks.copy(),
        "hole": held.arr.to_list().list.head(seats),
        "board": held.arr.last(),
        "pot": pot,
        "payouts": payouts.copy(),
        "scores": pl.Series(scores.reshape(count, seats, seats)) if scores.size else None,
        "events": _events(played, event_counts),
    }
    return pl.DataFrame(columns).cast(SCHEMA)


def kept_hands(job: Job, played: Played, is_kept: NDArray[np.bool_]) -> pl.DataFrame | None:
    """Those of the rows that are kept. None if they recorded no hand."""
    hands = recorded_frame(job, played) if played.recorded[is_kept].any() else None
    if hands is None or is_kept.all():
        return hands
    return hands.filter(is_kept.repeat(played.recorded))
