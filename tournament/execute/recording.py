"""From a worker's packed hands to a frame, a column at a time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine_ext.bindings.values import EVENT_KINDS, EVENT_LAYOUT, HAND_LAYOUT, SEAT_LAYOUT
from tournament.execute.job import Job
from tournament.execute.tasks import Played
from tournament.store.hands import EVENT, in_schema

_KINDS = pl.Series(EVENT_KINDS, dtype=pl.Enum(EVENT_KINDS))


def _groups(text: bytearray) -> pl.Series:
    return pl.Series([text[:-1].decode()]).str.split("|").explode()


def _lists(values: pl.Series, sizes: NDArray[np.int64]) -> pl.Series:
    """Cut into lists of these sizes, none of them 0."""
    if (sizes == sizes[0]).all() and not values.dtype.is_nested():
        return values.reshape((len(sizes), int(sizes[0]))).arr.to_list()
    owner = pl.Series(np.repeat(np.arange(len(sizes)), sizes)).set_sorted()
    frame = pl.DataFrame({"owner": owner, "values": values})
    return frame.group_by("owner", maintain_order=True).all()["values"]


def _columns(buffer: bytearray, layout: list[tuple[str, str]]) -> dict[str, pl.Series]:
    packed = np.frombuffer(buffer, layout)
    return {name: pl.Series(np.ascontiguousarray(packed[name])) for name, _ in layout}


def _events(played: Played) -> pl.Series:
    packed = _columns(played.hands.events, EVENT_LAYOUT)
    events = pl.DataFrame(packed).with_columns(
        kind=_KINDS.gather(packed["kind"].cast(pl.UInt32)),
        seat=pl.when(pl.col("seat") >= 0).then("seat"),
        cards=_groups(played.hands.event_cards),
    )
    return events.select(field.name for field in EVENT.fields).to_struct()


def recorded_frame(job: Job, played: Played) -> pl.DataFrame | None:
    """None if no hand was recorded."""
    if not played.recorded.any():
        return None
    hands = _columns(played.hands.hands, HAND_LAYOUT)
    seats, sizes = _columns(played.hands.seats, SEAT_LAYOUT), hands["seats"].to_numpy()
    matchup = pl.Series(np.repeat(played.batch.rows["matchup"], played.recorded))
    held, is_board = _groups(played.hands.held_cards), np.zeros(sizes.sum() + len(sizes), bool)
    is_board[(sizes + 1).cumsum() - 1] = True
    columns = {
        "hand": hands["number"] * job.format.matchups + matchup,
        "block": np.repeat(played.batch.rows["block"], played.recorded),
        "matchup": matchup,
        **{name: hands[name] for name in ("deal", "button", "pot")},
        "bots": _lists(pl.Series(list(job.bots)).gather(seats["bot"]), sizes),
        "stacks": _lists(seats["stack"], sizes),
        "hole": _lists(held.filter(pl.Series(~is_board)), sizes),
        "board": held.filter(pl.Series(is_board)),
        "payouts": _lists(seats["payout"], sizes),
        "events": _lists(_events(played), hands["events"].to_numpy()),
        "game": pl.Series(job.structure.names).gather(hands["game"]),
    }
    if played.hands.scores:
        scores = np.frombuffer(played.hands.scores, np.int64)
        columns["scores"] = pl.Series(scores.reshape(-1, sizes[0], sizes[0]))
    if job.rules:
        columns |= {f"{name}s": _lists(seats[name], sizes) for name in ("player", "chair")}
        columns["big_blind"] = hands["big_blind"].replace(-1, None)
    if job.terms.entrants:
        columns["event"] = hands["number"] // job.hand_numbers
        columns |= {"level": hands["level"] + 1, "table": hands["table"]}
    return in_schema(pl.DataFrame(columns))


def kept_hands(job: Job, played: Played, is_kept: NDArray[np.bool_]) -> pl.DataFrame | None:
    """Those of the rows that are kept. None if they recorded no hand."""
    hands = recorded_frame(job, played) if played.recorded[is_kept].any() else None
    if hands is None or is_kept.all():
        return hands
    return hands.filter(is_kept.repeat(played.recorded))
